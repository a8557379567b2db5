// Zeroes the counters that the planner lists with, unless its lone lister does that.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& /*policy*/) { return kWarpSize; }

bool take(Work& work) { return work.has_lists(); }

void carve_lists(const Work& /*work*/, Arena& arena, Params& params) {
  params.clear.all_counters = static_cast<u64*>(arena.all_counters());
}

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  if (!work.has_lone_lister()) launcher.launch(1);
}

}  // namespace

const Pass kClearPass{.name = "clear",
                      .threads = threads,
                      .take = take,
                      .carve_lists = carve_lists,
                      .launch = launch,
                      .only_prepares = true};

}  // namespace segsort
