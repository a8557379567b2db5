// The scout is the last warp of a block. It takes tickets, and plans the next task while the others do one, which hides
// a long chain of reads.
//
// Tickets go first to the chunks that need no ring. Each later one is for the tile of a fine chunk, and then for the
// piece of a chunk some way back. A piece waits for all tiles of its range, and a tile for the range that had its place
// in the ring. Both have earlier tickets, so a block only ever waits for blocks that are running.
#pragma once

#include "passes/long_sort/piece_planner.cuh"
#include "passes/long_sort/tile_planner.cuh"

namespace segsort::long_sort {

template <class Job>
class Scout {
  static constexpr Policy kPolicy = Job::kPolicy.long_sort;

 public:
  struct Storage {
    Task<kPolicy> tasks[2];
    typename PiecePlanner<Job>::Storage pieces;
  };

  static SEGSORT_DEVICE void run(const RoundView<Job>& round, Storage& storage) {
    const Ring ring = Ring::of(round);
    const auto others = u32(round.taken().other_chunks);
    Handover<kPolicy> handover(storage.tasks);
    const TilePlanner<Job> tiles{round, handover};
    PiecePlanner<Job> pieces(round, handover, storage.pieces);
    for (bool has_ended = false; !has_ended;) {
      const bool takes_ticket = !pieces.has_work() && lane_index() == 0;
      const u64 taken = takes_ticket ? simt::atomic_add(&round.taken().tickets, u64{1}) : 0;
      if (!pieces.has_work()) handover.report_finished();  // while the ticket is on its way
      Plan plan{};
      if (pieces.has_work()) {
        pieces.plan_next(plan, ring.tiles);
      } else if (const u32 ticket = broadcast(u32(taken), 0); ticket < others) {
        tiles.plan_other(plan, ticket);
      } else if (ticket - others < ring.chunks + ring.lag) {
        plan_fine(plan, ticket - others, ring, tiles, pieces);
      } else {
        handover.describe(plan, {Kind::kStop});
        has_ended = true;
      }
      if (plan.exists) handover.start(plan);
    }
    handover.report_finished();
  }

 private:
  static SEGSORT_DEVICE void plan_fine(Plan& plan, u32 number, const Ring& ring, const TilePlanner<Job>& tiles,
                                       PiecePlanner<Job>& pieces) {
    constexpr u32 kNone = ~0U;
    const RoundView<Job>& round = tiles.round;
    const auto range_of = [&](u32 chunk) {
      const bool exists = chunk < ring.chunks;
      return simt::load_if(exists, &round.tables().fine_chunks[exists ? chunk : 0].range, kNone);
    };
    const u32 of_tile = range_of(number);
    const u32 evicted = range_of(number - ring.tiles);
    const u32 of_piece = range_of(number - ring.lag);
    if (of_piece != kNone) pieces.take(number - ring.lag, round.range(of_piece));
    if (of_tile != kNone)
      tiles.plan_fine(plan, number, number % ring.tiles, round.range(of_tile),
                      evicted != kNone ? &round.range(evicted) : nullptr);
    if (plan.table.strips == 0) pieces.read_ahead();
  }
};

}  // namespace segsort::long_sort
