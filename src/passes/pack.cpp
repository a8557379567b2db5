// Lays the segments end to end, so that later passes can divide their items evenly among blocks.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace pack;

// A top-k has k places for each segment, and needs no such help. Only a dispatch tells it from a sort in rounds.
bool is_needed_for(const Traits& traits) {
  return traits.answer != Answer::kNone && traits.answer != Answer::kQuantiles && !traits.top_k;
}

int threads(const Traits& traits, const Policy& policy) { return is_needed_for(traits) ? policy.answer.threads : 0; }

bool take(Work& work) { return is_needed_for(work.traits) && work.problem.k == 0 && work.answers(work.traits.answer); }

bool has_tables(const Work& work) { return work.traits.has_offsets || work.problem.has_lengths; }

// Both have room for the end of the last segment.
i64 batches(const Work& work) { return work.problem.segments / work.policy.answer.batch_segments() + 1; }
i64 tiles(const Work& work) { return work.problem.items / work.policy.answer.tile_items() + 1; }

void carve_lists(const Work& work, Arena& arena, Params& params) {
  Tables& tables = params.pack;
  tables.tiles = tiles(work);
  tables.skipped = work.traits.ranks_on_chip() ? work.classes.pieced : 0;
  tables.chain = arena.take<u64>(1 + std::max(tiles(work), has_tables(work) ? batches(work) : 0));
  if (!has_tables(work)) return;
  tables.starts = arena.take<u64>(work.problem.segments + 1);
  tables.first_segments = arena.take<i64>(tiles(work) + 1);
}

void launch(const Work& work, Params& params, Launcher& launcher) {
  const auto launch_step = [&](Step step, i64 blocks) {
    params.pack.step = step;
    launcher.launch(blocks);
  };
  const int threads = work.policy.answer.threads;
  if (has_tables(work)) {
    launch_step(Step::kClear, batches(work) / threads + 1);
    launch_step(Step::kSumLengths, batches(work));
  }
  launch_step(Step::kFindTiles, tiles(work) / threads + 1);
}

}  // namespace

const Pass kPackPass{
    .name = "pack", .threads = threads, .take = take, .carve_lists = carve_lists, .launch = launch, .answers = true};

}  // namespace segsort
