// Writes the ranks of long segments, which `ties` has listed by stretches of the output.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kRanks ? policy.place.threads : 0;
}

bool take(Work& work) { return work.answers(Answer::kRanks) && work.has_long(); }

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.place.stretches = ceil_div<i64>(work.problem.items, work.policy.place.stretch());
  params.place.counts = arena.take<u32>(params.place.stretches);
}

void carve_workspace(const Work& work, Arena& arena, Params& params) {
  params.place.entries = arena.take<u64>(params.place.stretches * work.policy.place.stretch());
}

void launch(const Work& /*work*/, Params& params, Launcher& launcher) { launcher.launch(params.place.stretches); }

}  // namespace

const Pass kPlacePass{.name = "place",
                      .threads = threads,
                      .take = take,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch,
                      .answers = true};

}  // namespace segsort
