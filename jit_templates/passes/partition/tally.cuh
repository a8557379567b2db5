// The steps for a range of bare keys with few radix keys: count each, then write so many of it. No key is moved.
#pragma once

#include "io/mover.cuh"
#include "passes/partition/level.cuh"
#include "thread/search.cuh"

namespace segsort::partition {

template <class Job>
class Tally {
  using Encoding = typename Job::Order::Encoding;
  using RadixKey = typename Job::Order::RadixKey;
  using Level = LevelView<Job>;
  static constexpr int kItems = Level::kShape.items_per_thread;
  static constexpr int kSlots = Level::kShape.slots();

 public:
  // By a radix key's distance from the range's least.
  struct Storage {
    u32 counts[kMostBuckets];
    i64 ends[kMostBuckets];  // of its items, in the range
  };

  static SEGSORT_DEVICE void count(const Level& level, const Team& team, Storage& storage,
                                   const typename Level::Chunk& chunk) {
    const auto keys = level.source(chunk.array).keys();
    const RadixKey low = chunk.array.low;
    if (team.thread() < kMostBuckets) storage.counts[team.thread()] = 0;
    team.sync();
    const i64 end = chunk.array.part.begin + chunk.end();
    for (i64 begin = chunk.array.part.begin + chunk.begin(); begin < end; begin += kSlots) {
      const Span<kItems> span{{begin}, int(lesser<i64>(end - begin, kSlots))};
      const auto cells = level.job.order().load(team, span, keys);
      // Empty slots count as the last radix key, whose items then seem to go on past the range. So do keys from
      // outside the bounds, which an overlapping segment may have left here.
      for_each_slot<kItems>(team, [&](Slot slot) {
        const RadixKey offset = Encoding::encode(RadixKey(cells[slot.item])) - low;
        simt::atomic_add(&storage.counts[lesser<u32>(holds(span, slot) ? offset : ~0U, kMostBuckets - 1)], 1U);
      });
    }
    team.sync();
    if (const int i = team.thread(); i < kMostBuckets && storage.counts[i] > 0)
      simt::atomic_add(level.counts(chunk.array) + i, u64{storage.counts[i]});
  }

  // Writes the chunk's places in the output, a slice for each warp.
  static SEGSORT_DEVICE void write(const Level& level, const Team& team, Storage& storage,
                                   const typename Level::Chunk& chunk) {
    simt::trace(Path::kPartitionTally);
    const auto& range = chunk.array;
    const u64 total = team.thread() < kMostBuckets ? level.counts(range)[team.thread()] : 0;
    const u64 before = team.exclusive_sum(total);
    if (team.thread() < kMostBuckets) storage.ends[team.thread()] = i64(before + total);
    team.sync();

    const i64 slice = (i64{1} << range.chunks.bits) / team.warps;
    i64 begin = chunk.begin() + team.warp * slice;
    const i64 end = lesser(begin + slice, chunk.end());
    for (int i = first_true(0, kMostBuckets - 1, [&](int j) { return storage.ends[j] > begin; }); begin < end; ++i) {
      const int count = int(lesser(storage.ends[i], end) - begin);
      for_each_mover_of_keys(level.source(range), level.job.sink(kOutput), [&](const auto& mover) {
        mover.fill(team.lane, range.part.begin + begin, count, Encoding::decode(range.low + i));
      });
      begin += count;
    }
  }
};

}  // namespace segsort::partition
