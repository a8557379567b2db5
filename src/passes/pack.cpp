// Lays the segments end to end, so that later passes can divide their items evenly among blocks.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace pack;

int threads(const Traits& traits, const Policy& policy) { return traits.packs() ? policy.answer.threads : 0; }

bool has_tables(const Route& route) { return route.traits.has_offsets || route.problem.has_lengths; }

// With room for the end of the last segment.
i64 batches(const Route& route) { return route.problem.segments / route.policy.answer.batch_segments() + 1; }

void carve_lists(const Route& route, Arena& arena, Params& params) {
  Tables& tables = params.pack;
  tables.tiles = route.answer_tiles();
  tables.skipped = route.traits.ranks_on_chip() ? route.classes.pieced : 0;
  tables.chain = arena.take<u64>(1 + std::max(route.answer_tiles(), has_tables(route) ? batches(route) : 0));
  if (!has_tables(route)) return;
  tables.starts = arena.take<u64>(route.problem.segments + 1);
  tables.first_segments = arena.take<i64>(route.answer_tiles() + 1);
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const auto launch_step = [&](Step step, i64 blocks) {
    params.pack.step = step;
    launcher.launch(blocks);
  };
  const int threads = route.policy.answer.threads;
  if (has_tables(route)) {
    launch_step(Step::kClear, batches(route) / threads + 1);
    launch_step(Step::kSumLengths, batches(route));
  }
  launch_step(Step::kFindTiles, route.answer_tiles() / threads + 1);
}

}  // namespace

const Pass kPackPass{.name = "pack", .threads = threads, .carve_lists = carve_lists, .launch = launch, .answers = true};

}  // namespace segsort
