// The third step: if the threshold let enough keys pass and not too many, copy those, and the nulls that are kept, to
// the spare copy in input order, and list them as further work.
#pragma once

#include "filter/mark.cuh"
#include "items/moved.cuh"
#include "plan/merge_lists.cuh"

namespace segsort {

constexpr int kCollectItems = kBlock.threads * kWarpSize;  // a thread has one word of marks

// Where the next item with some Mark goes, and how many more are taken.
struct alignas(16) Cursor {
  i64 target;
  i64 quota;
};

struct CollectStorage {
  Cursor cursors[kMarks];
  Sums<i64> counts[kMarks];  // of the chunks before this one, and of the segment
};

// How many items of each Mark a segment takes, the first ones, and where they go.
struct Quota {
  i64 taken[kMarks];
  i64 wanted;  // of the keys
  i64 keys_begin;
  i64 nulls_begin;

  SEGSORT_DEVICE Quota(const Part& segment, const Sums<i64>* counts, i64 spare_begin) {
    const i64 nulls = counts[kNull].total;
    taken[kNull] = kNullsFirst ? lesser(segment.kept, nulls) : greater<i64>(segment.kept - (segment.length - nulls), 0);
    wanted = segment.kept - taken[kNull];
    taken[kBelow] = wanted > 0 ? counts[kBelow].total : 0;
    taken[kEqual] = clamp<i64>(wanted - taken[kBelow], 0, counts[kEqual].total);
    keys_begin = spare_begin + (kNullsFirst ? taken[kNull] : 0);
    nulls_begin = spare_begin + (kNullsFirst ? 0 : candidates());
  }

  SEGSORT_DEVICE i64 candidates() const { return taken[kBelow] + taken[kEqual]; }
  SEGSORT_DEVICE i64 begin(int mark) const {
    return mark == kNull ? nulls_begin : keys_begin + (mark == kEqual ? taken[kBelow] : 0);
  }
};

// For one warp.
SEGSORT_DEVICE void list_collected(const Params& params, int lane, const Part& segment, const Quota& quota) {
  const Tables& tables = params.tables;
  const i64 nulls = quota.taken[kNull];
  const Part keys{quota.keys_begin, quota.candidates(), segment.target + (kNullsFirst ? nulls : 0), quota.wanted};
  Piece piece{};
  if (keys.length <= kLongestPiece) {
    if (lane == 0) piece = Piece::part(keys, kSpare, kOutput);
  } else if constexpr (Less::kExists) {
    add_merge_segment(tables, lane, keys, kSpare);
  } else if (lane == 0) {
    add_range(params, 1, keys);
  }
  if (kNullable && lane == 1)
    piece = add_full_copies(tables, {quota.nulls_begin, nulls, segment.target + (kNullsFirst ? 0 : keys.kept)}, kSpare);
  add_pieces(tables, lane, piece);
  if (lane == 0) simt::atomic_add(&tables.counters->settled, u64{1});
}

constexpr bool is_used(int mark) { return (mark != kNull || kNullable) && (mark != kEqual || kTopK); }

// A count for each Mark, packed so that one scan sums them all.
struct MarkCounts {
  using Bits = Unsigned<kTopK && kNullable ? 8 : 4>;
  Bits bits;

  static SEGSORT_DEVICE int shift(int mark) { return 16 * (kTopK ? mark : mark / kNull); }
  SEGSORT_DEVICE int operator[](int mark) const { return int(bits >> shift(mark) & 0xffff); }
};

// What a thread knows of a row of 32 items.
struct MarkedRow {
  Marks marks;
  MarkCounts before;  // in the tile

  SEGSORT_DEVICE MarkedRow of_lane(int lane) const {
    MarkedRow row{{}, {broadcast(before.bits, lane)}};
#pragma unroll
    for (int mark = 0; mark < kMarks; ++mark) row.marks[mark] = is_used(mark) ? simt::shuffle(marks[mark], lane) : 0;
    return row;
  }

  // The items whose marks have quota left.
  SEGSORT_DEVICE u32 wanted(const Cursor* cursors) const {
    u32 items = 0;
#pragma unroll
    for (int mark = 0; mark < kMarks; ++mark)
      items |= is_used(mark) && before[mark] < cursors[mark].quota ? marks[mark] : 0;
    return items;
  }

  SEGSORT_DEVICE i64 target_of(const Cursor* cursors, int item) const {
    int mark = kBelow;
    u32 peers = 0;
#pragma unroll
    for (int m = 0; m < kMarks; ++m) {
      const bool has_it = is_used(m) && (marks[m] >> item & 1) != 0;
      mark = has_it ? m : mark;
      peers = has_it ? marks[m] : peers;
    }
    const int rank = before[mark] + count_before(peers, item);
    const Cursor cursor = cursors[mark];
    return peers != 0 && (!kTopK || rank < cursor.quota) ? cursor.target + rank : kNowhere;
  }
};

// Moves item offset_of(bit) to target_of(bit) for each of the bits, several at a time. Offsets count from `first` in
// the segment.
template <int kAtOnce, class OffsetOf, class TargetOf>
SEGSORT_DEVICE void move_for_each_bit(const Params& params, i64 segment_begin, i64 first, u32 bits, OffsetOf offset_of,
                                      TargetOf target_of) {
  while (bits != 0) {
    Moved<kAtOnce> items{segment_begin + first, kIndex == Index::kInArray ? segment_begin + first : first};
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i, bits &= bits - 1) {
      const int bit = greater(lowest_bit(bits), 0);
      const i64 target = target_of(bit);
      items.offsets[i] = offset_of(bit);
      items.targets[i] = bits != 0 ? target : kNowhere;
    }
    items.move({params, kInput, kSpare});
  }
}

// Copies the marked items among `count` from offset `begin` of the segment, as far as the quotas reach. A thread has
// the marks of one row. It moves a few items itself; for more, its warp visits the rows together.
SEGSORT_DEVICE void collect_tile(const Params& params, const Team& team, Cursor* cursors, const Marks* stored,
                                 i64 segment_begin, i64 begin, int count) {
  const Marks marks = team.thread() * kWarpSize < count ? stored[team.thread()] : Marks{};
  MarkCounts::Bits counts = 0;
#pragma unroll
  for (int mark = 0; mark < kMarks; ++mark)
    counts += is_used(mark) ? MarkCounts::Bits(simt::popcount(marks[mark])) << MarkCounts::shift(mark) : 0;
  const Sums<MarkCounts::Bits> sums = team.sums(counts);
  const MarkedRow mine{marks, {sums.before}};
  const u32 wanted = mine.wanted(cursors);

  constexpr int kFew = 8;
  if (kTopK && simt::ballot(simt::popcount(wanted) > kFew) == 0) {
    move_for_each_bit<kFew / 2>(
        params, segment_begin, begin + team.thread() * kWarpSize, wanted, [](int item) { return item; },
        [&](int item) { return mine.target_of(cursors, item); });
  } else {
    move_for_each_bit<kTopK        ? 4
                      : kHasValues ? 6
                                   : 8>(
        params, segment_begin, begin + team.warp * kWarpSize * kWarpSize + team.lane, simt::ballot(wanted != 0),
        [](int row) { return row * kWarpSize; },
        [&](int row) { return mine.of_lane(row).target_of(cursors, team.lane); });
  }
  team.sync();
  if (const int mark = team.thread(); mark < kMarks && is_used(mark)) {
    cursors[mark].target += MarkCounts{sums.total}[mark];
    cursors[mark].quota -= MarkCounts{sums.total}[mark];
  }
}

SEGSORT_DEVICE void collect_chunk(const Params& params, const Team& team, CollectStorage& storage, u64 number) {
  const Tables& tables = params.tables;
  const Chunk chunk(tables, 0, number);
  Selection<Threshold>& selection = selections_of(tables)[chunk.range_index];
  if (!selection.in_round) return;
  if (team.warp < 2 && team.lane < kMarks) {
    Sums<i64>& counts = storage.counts[team.lane];
    const CountTree tree(tables, chunk.range, team.lane);
    (team.warp == 0 ? counts.before : counts.total) =
        i64(tree.before(team.warp == 0 ? chunk.index : chunk.range.chunks));
  }
  const Part segment = chunk.range.part;
  team.sync();

  const Quota quota(segment, storage.counts, selection.spare_begin);
  const bool too_few = quota.candidates() < quota.wanted;
  const bool too_many = quota.candidates() + quota.taken[kNull] > room_for(segment);
  const bool leads = chunk.index == 0 && team.thread() == 0;
  if (too_few || too_many) {
    Range<Image>& range = ranges_of(tables, 0)[chunk.range_index];
    if (leads && too_few) range.low = Image(selection.threshold) + 1;
    if (leads && too_many) range.high = Image(selection.threshold) - 1;
    return;
  }

  if (leads) selection.settled = true;
  if (chunk.index == 0 && team.warp == kBlock.threads / kWarpSize - 1)
    list_collected(params, team.lane, segment, quota);
  if constexpr (kNullable) {
    SortedValidity<i64>{selection.segment, segment.target, segment.kept, segment.length, storage.counts[kNull].total}
        .write(params, chunk.index * kBlock.threads + team.thread(), chunk.range.chunks * kBlock.threads);
  }
#pragma unroll
  for (int mark = 0; mark < kMarks; ++mark) {
    const i64 before = storage.counts[mark].before;
    if (team.thread() == 0) storage.cursors[mark] = {quota.begin(mark) + before, quota.taken[mark] - before};
  }
  const Marks* marks = marks_of(tables, chunk);
  for (i64 begin = chunk.begin(), end = chunk.end(); begin < end; begin += kCollectItems, marks += kBlock.threads)
    collect_tile(params, team, storage.cursors, marks, segment.begin, begin,
                 int(lesser<i64>(end - begin, kCollectItems)));
}

}  // namespace segsort
