// Copies the marked items of a tile from the input to the spare copy, in input order, as far as each mark's quota
// reaches. A thread has the marks of one row of 32 items.
#pragma once

#include "io/mover.cuh"
#include "passes/filter/tables.h"
#include "policy.h"

namespace segsort::filter {

// Where the next item with some Mark goes, and how many more are taken.
struct alignas(16) Cursor {
  i64 target;
  i64 quota;
};

template <class Job>
class Compact {
  static constexpr FilterPolicy kPolicy = Job::kPolicy.filter;
  static constexpr bool kHasQuotas = Job::Window::kMayDrop;
  static constexpr bool kHasNulls = Job::Order::Nulls::kExist;

 public:
  static constexpr int kTileItems = kPolicy.threads * kWarpSize;

  // For `count` items from the anchor. Advances the cursors, which a barrier must then publish.
  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Cursor* cursors, const MarkRow* stored,
                                 const Anchor& anchor, int count) {
    const MarkRow marks = team.thread() * kWarpSize < count ? stored[team.thread()] : MarkRow{};
    typename Counts::Bits counts = 0;
#pragma unroll
    for (int mark = 0; mark < kMarks; ++mark)
      counts += is_used(mark) ? typename Counts::Bits(simt::popcount(marks.of[mark])) << Counts::shift(mark) : 0;
    const auto sums = team.sums(counts);
    const Row mine{marks, {sums.before}};
    const u32 wanted = mine.wanted(cursors);

    // A thread moves a few items itself. For more, its warp visits the rows together.
    if (kHasQuotas && simt::ballot(simt::popcount(wanted) > kPolicy.few_in_row) == 0) {
      move_for_each_bit(
          job, anchor, team.thread() * kWarpSize, wanted, [](int item) { return item; },
          [&](int item) { return mine.target_of(cursors, item); });
    } else {
      move_for_each_bit(
          job, anchor, team.warp * kWarpSize * kWarpSize + team.lane, simt::ballot(wanted != 0),
          [](int row) { return row * kWarpSize; },
          [&](int row) { return mine.of_lane(row).target_of(cursors, team.lane); });
    }
    team.sync();
    if (const int mark = team.thread(); mark < kMarks && is_used(mark)) {
      cursors[mark].target += Counts{sums.total}[mark];
      cursors[mark].quota -= Counts{sums.total}[mark];
    }
  }

 private:
  static constexpr i64 kNowhere = -1;

  static constexpr bool is_used(int mark) { return (mark != kNull || kHasNulls) && (mark != kEqual || kHasQuotas); }

  // A count for each Mark that is used, packed so that one scan sums them all.
  struct Counts {
    using Bits = Unsigned<kHasQuotas && kHasNulls ? 8 : 4>;
    Bits bits;

    static SEGSORT_DEVICE int shift(int mark) { return 16 * (kHasQuotas ? mark : mark / kNull); }
    SEGSORT_DEVICE int operator[](int mark) const { return int(bits >> shift(mark) & 0xffff); }
  };

  struct Row {
    MarkRow marks;
    Counts before;  // in the tile

    SEGSORT_DEVICE Row of_lane(int lane) const {
      Row row{{}, {shuffle(before.bits, lane)}};
#pragma unroll
      for (int mark = 0; mark < kMarks; ++mark)
        row.marks.of[mark] = is_used(mark) ? simt::shuffle(marks.of[mark], lane) : 0;
      return row;
    }

    // The items whose marks have quota left.
    SEGSORT_DEVICE u32 wanted(const Cursor* cursors) const {
      u32 items = 0;
#pragma unroll
      for (int mark = 0; mark < kMarks; ++mark)
        items |= is_used(mark) && before[mark] < cursors[mark].quota ? marks.of[mark] : 0;
      return items;
    }

    SEGSORT_DEVICE i64 target_of(const Cursor* cursors, int item) const {
      int mark = kBelow;
      u32 peers = 0;
#pragma unroll
      for (int m = 0; m < kMarks; ++m) {
        const bool has_it = is_used(m) && (marks.of[m] >> item & 1) != 0;
        mark = has_it ? m : mark;
        peers = has_it ? marks.of[m] : peers;
      }
      const int rank = before[mark] + count_before(peers, item);
      const Cursor cursor = cursors[mark];
      return peers != 0 && (!kHasQuotas || rank < cursor.quota) ? cursor.target + rank : kNowhere;
    }
  };

  // Moves the item at `first + offset_of(bit)` to target_of(bit) for each of the bits, several at a time.
  template <class OffsetOf, class TargetOf>
  static SEGSORT_DEVICE void move_for_each_bit(const Job& job, const Anchor& anchor, int first, u32 bits,
                                               OffsetOf offset_of, TargetOf target_of) {
    while (bits != 0) {
      Move moves[kPolicy.moves_in_flight];
#pragma unroll
      for (Move& move : moves) {
        const int bit = greater(lowest_bit(bits), 0);
        const i64 found = target_of(bit);
        const i64 target = bits != 0 ? found : kNowhere;
        move = {target >= 0, offset_of(bit), target};
        bits &= bits - 1;
      }
      move_items(job.source_around(kInput, anchor.begin), job.sink(kSpare),
                 {anchor.begin + first, anchor.offset_in_segment + first}, moves);
    }
  }
};

}  // namespace segsort::filter
