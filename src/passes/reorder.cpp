// Top-k by position, with a comparator or a large k: the passes before this one rank, and this one moves the items.
#include <utility>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace reorder;

int threads(const Traits& traits, const Policy& policy) { return traits.by_position ? policy.reorder.threads : 0; }

bool take(Work& work) { return work.reorders(); }

i64 outputs(const Work& work) { return work.problem.segments * work.problem.k; }
i64 block_elements(const Work& work) {
  return i64{work.policy.reorder.threads} * work.policy.reorder.counts_per_thread;
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.reorder.ranked = arena.take<i64>(outputs(work));
}

void carve_workspace(const Work& work, Arena& arena, Params& params) {
  Tables& tables = params.reorder;
  const i64 words = work.problem.items / 32 + 1;
  tables.marks = arena.take<u32>(words);
  for (i64 count = words;; count = ceil_div(count, block_elements(work))) {
    tables.levels[tables.level_count++] = {arena.take<u64>(count), count};
    if (count <= block_elements(work)) break;
  }
}

void prepare(const Work& /*work*/, Params& params) {
  params.reorder.values_out = std::exchange(params.args.values[kOutput], params.reorder.ranked);
  params.reorder.mask_out = std::exchange(params.args.validity.mask_out, nullptr);
}

void launch(const Work& work, Params& params, Launcher& launcher) {
  Tables& tables = params.reorder;
  params.args.values[kOutput] = tables.values_out;
  params.args.validity.mask_out = tables.mask_out;
  const auto launch_step = [&](Step step, i64 elements, i64 per_block) {
    tables.step = step;
    launcher.launch(elements / per_block + 1);
  };
  const int threads = work.policy.reorder.threads;
  launch_step(Step::kClear, tables.levels[0].count, threads);
  launch_step(Step::kMark, outputs(work), threads);
  for (tables.level = 0; tables.level < tables.level_count; ++tables.level)
    launch_step(Step::kSum, tables.levels[tables.level].count, block_elements(work));
  launch_step(Step::kMove, outputs(work), threads);
}

}  // namespace

const Pass kReorderPass{.name = "reorder",
                        .threads = threads,
                        .take = take,
                        .carve_lists = carve_lists,
                        .carve_workspace = carve_workspace,
                        .prepare = prepare,
                        .launch = launch,
                        .keeps_input_order = true};

}  // namespace segsort
