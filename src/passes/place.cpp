// Writes the ranks of long segments, which `ties` has listed by stretches of the output.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kRanks ? policy.place.threads : 0;
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.place.stretches = ceil_div<i64>(route.problem.items, route.policy.place.stretch());
  params.place.counts = arena.take<u32>(params.place.stretches);
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  params.place.entries = arena.take<u64>(params.place.stretches * route.policy.place.stretch());
}

void launch(const Route& /*route*/, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  launcher.launch(params.place.stretches);
}

}  // namespace

const Pass kPlacePass{.name = "place",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch,
                      .answers = true};

}  // namespace segsort
