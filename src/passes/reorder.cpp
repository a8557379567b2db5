// Top-k by position, with a comparator or a large k: the passes before this one rank, and this one moves the items.
#include "passes/passes.h"

namespace segsort {
namespace {

using namespace reorder;

int threads(const Traits& traits, const Policy& policy) { return traits.by_position ? policy.reorder.threads : 0; }

i64 outputs(const Route& route) { return route.problem.segments * route.problem.k; }
i64 block_elements(const Route& route) {
  return i64{route.policy.reorder.threads} * route.policy.reorder.counts_per_thread;
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.reorder.ranked = arena.take<i64>(outputs(route));
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  Tables& tables = params.reorder;
  const i64 words = route.problem.items / 32 + 1;
  tables.marks = arena.take<u32>(words);
  for (i64 count = words;; count = ceil_div(count, block_elements(route))) {
    tables.levels[tables.level_count++] = {arena.take<u64>(count), count};
    if (count <= block_elements(route)) break;
  }
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  Tables& tables = params.reorder;
  const auto launch_step = [&](Step step, i64 elements, i64 per_block) {
    tables.step = step;
    launcher.launch(elements / per_block + 1);
  };
  const int threads = route.policy.reorder.threads;
  launch_step(Step::kClear, tables.levels[0].count, threads);
  launch_step(Step::kMark, outputs(route), threads);
  for (tables.level = 0; tables.level < tables.level_count; ++tables.level)
    launch_step(Step::kSum, tables.levels[tables.level].count, block_elements(route));
  launch_step(Step::kMove, outputs(route), threads);
}

}  // namespace

const Pass kReorderPass{.name = "reorder",
                        .threads = threads,
                        .carve_lists = carve_lists,
                        .carve_workspace = carve_workspace,
                        .launch = launch,
                        .keeps_input_order = true,
                        .serves = Serves::kLongSorts};

}  // namespace segsort
