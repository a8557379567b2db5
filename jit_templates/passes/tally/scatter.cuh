// A counting sort, with a round for each digit of the keys from the lowest up. Once all chunks are counted, a block
// orders each tile of one by its digits on chip, and appends the items of each digit to the earlier ones.
#pragma once

#include "block/deal.cuh"
#include "passes/tally/chunk_counts.cuh"
#include "passes/tally/count.cuh"
#include "tile/tile_io.cuh"

namespace segsort::tally {

template <class Job>
class Scatter {
  using Digits = DigitsOf<Job>;
  static constexpr TileShape kShape = Job::kPolicy.tally.tile;
  static constexpr int kItems = kShape.items_per_thread;
  static constexpr int kRounds = Job::kTraits.tally_rounds();
  static constexpr int kTileItems = kShape.threads * (kItems - 1);  // so that whole tiles make a chunk
  static constexpr int kRow = Digits::kMost;

  using Tile = TileFor<Job, kShape>;
  using Dealer =
      Deal<kShape.threads / kWarpSize, kItems, greater(kRow / kShape.threads, 2), true, Job::kPolicy.long_sort.crowd>;

 public:
  static constexpr int kThreads = kShape.threads;

  struct Storage {
    typename Tile::Storage tile;
    i64 next[kRow];    // where each digit's next item goes
    i64 shifts[kRow];  // from a slot of the ordered tile to that place
    u32 starts[kRow];
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Storage& storage, Step step, const Work<Job>& work) {
    const int round = kRounds > 1 ? job.params.tally.round : 0;
    const Place from = round == 0 ? kInput : job.params.tally.middle;
    const ChunkCounts<kRow, Job::kPolicy.tally.counts_in_flight> counts(job.params.tally, work);
    if (step == Step::kCount)
      return count_digits(job, team, storage.starts, work, from, round,
                          [&](int digit, u32 count) { counts.set(digit, count); });
    if (step == Step::kSum) {
      for (int digit = team.thread(); digit < Digits::count(job); digit += kThreads) counts.sum(digit);
      return;
    }

    simt::trace(Path::kTallyScatter);
    prefetch(job, team, work, 0, from);
    u64 lower = 0;
#pragma unroll 1
    for (int first = 0; first < Digits::count(job); first += kThreads) {
      const int digit = first + team.thread();
      const bool exists = digit < Digits::count(job);
      const Sums<u64> of_chunks = exists ? counts.of_chunks(digit) : Sums<u64>{};
      const Sums<u64> of_digits = team.sums(of_chunks.total);
      if (exists && work.index == 0) Digits::take_start(job, work.segment, digit, lower + of_digits.before);
      if (exists) storage.next[digit] = work.segment_begin + i64(lower + of_digits.before + of_chunks.before);
      lower += of_digits.total;
      if (kRow > kThreads) team.sync();
    }
    for (int done = 0; done < work.length; done += kTileItems) {
      const i64 offset = work.offset + done;
      const Span<kItems> span{{work.segment_begin + offset, offset}, lesser(work.length - done, kTileItems)};
      prefetch(job, team, work, done + kTileItems, from);
      move(job, Tile(team, storage.tile), storage, span, from, round);
    }
  }

 private:
  // The layout (io/layout.cuh) of a tile whose words are in order.
  struct Scattered : Span<kItems> {
    const u32* words;
    const i64* shifts;

    template <class T>
    SEGSORT_DEVICE T* target(T* array, int first, int step) const {
      return simt::global(array + first) + shifts[words[first + step] >> 16] + step;
    }
  };

  // The tile that starts so far into the chunk, if any does.
  static SEGSORT_DEVICE void prefetch(const Job& job, const Team& team, const Work<Job>& work, int done, Place from) {
    const auto source = job.source_around(from, work.segment_begin);
    const i64 begin = work.segment_begin + work.offset + done;
    const int count = lesser(work.length - done, kTileItems);
    Mover(source.keys()).template prefetch<kItems>(team, begin, count);
    if (source.reads_values()) Mover(source.values()).template prefetch<kItems>(team, begin, count);
  }

  static SEGSORT_DEVICE void move(const Job& job, const Tile& tile, Storage& storage, const Span<kItems>& span,
                                  Place from, int round) {
    const Team& team = tile.team;
    const auto source = job.source_around(from, span.begin);
    const auto sink = job.sink(round + 1 == kRounds ? kOutput : job.params.tally.middle);
    const Scattered layout{span, tile.words, storage.shifts};
    const TileIo<Job, Tile, Scattered> io{tile, layout, source, sink};
    const int last = Digits::count(job) - 1;
    const Dealer dealer(team, tile.words, last + 1);
    const auto cells = job.order().load(team, span, source.keys());
    team.sync();  // the tile before this one is written
    io.fetch_values_early();
    dealer.clear();
    typename Dealer::Words places;
    for_each_slot<kItems>(team, [&](Slot slot) {
      if constexpr (Digits::kMovesKeys) tile.keys[slot] = cells[slot.item];
      const u32 digit = Digits::of(job, cells[slot.item], holds(span, slot), round);
      places[slot.item] = holds(span, slot) ? digit : last;  // where empty slots stay last
    });
    team.sync();
    dealer.place(places, [&](int bucket, u32 start, u32 next_start) {
      storage.starts[bucket] = start;
      storage.starts[bucket + 1] = next_start;
    });
    for (int digit = team.thread(); digit <= last; digit += kThreads) {
      storage.shifts[digit] = storage.next[digit] - storage.starts[digit];
      storage.next[digit] += (digit < last ? storage.starts[digit + 1] : span.length) - storage.starts[digit];
    }
    dealer.template list_origins<Job::kPolicy.merge_sort>(places);
    if constexpr (Digits::kMovesKeys) io.write_keys(0xffff);
    io.write_values(0xffff);
  }
};

}  // namespace segsort::tally
