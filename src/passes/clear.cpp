// Zeroes the counters that the planner lists with, unless its lone lister does that.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& /*traits*/, const Policy& /*policy*/) { return kWarpSize; }

void carve_lists(const Route& /*route*/, Arena& arena, Params& params) {
  params.clear.all_counters = static_cast<u64*>(arena.all_counters());
}

void launch(const Route& /*route*/, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(1);
}

}  // namespace

const Pass kClearPass{.name = "clear", .threads = threads, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
