// A counting sort, with a round for each byte of the keys from the lowest up. Once all chunks are counted, a block
// orders each tile of one by its digits on chip, and appends the items of each digit to the earlier ones.
#pragma once

#include "block/deal.cuh"
#include "grid/count_tree.cuh"
#include "passes/tally/count.cuh"
#include "tile/tile_io.cuh"

namespace segsort::tally {

template <class Job>
class Scatter {
  static constexpr TileShape kShape = Job::kPolicy.tally.tile;
  static constexpr int kItems = kShape.items_per_thread;
  static constexpr int kRounds = Job::kTraits.scalar_size;
  static constexpr int kTileItems = kShape.threads * (kItems - 1);  // so that whole tiles make a chunk
  static constexpr int kBuckets = kDigits + kWarpSize;              // each lane has one for its empty slots

  using Tile = TileFor<Job, kShape>;
  using Dealer = Deal<kShape.threads / kWarpSize, kItems, 2, true, Job::kPolicy.long_sort.crowd>;

 public:
  static constexpr int kThreads = kShape.threads;
  static constexpr int kPhases = 1 + 2 * kRounds;  // the first zeroes the counts

  struct Storage {
    typename Tile::Storage tile;
    i64 next[kDigits];     // where each digit's next item goes
    i64 shifts[kBuckets];  // from a slot of the ordered tile to that place
    u32 starts[kBuckets];
  };

  static SEGSORT_DEVICE void run(const Job& job, const Team& team, Storage& storage, int phase,
                                 const Chunk<Tally>& chunk) {
    const Tables& tables = job.params.tally;
    const Chunks chunks = chunk.array.chunks;
    u64* const rows = simt::global(tables.counts) + u64{chunks.first} * kRounds * kDigits;
    if (phase == 0) return zero_counts(team, rows + chunk.index * kRounds * kDigits, kRounds * kDigits);

    const int round = (phase - 1) / 2;
    const Place from = round == 0 ? kInput : tables.middle;
    const bool has_digit = team.thread() < kDigits;
    const CountTree<Job::kPolicy.chunks.tree_reads_in_flight> tree(rows + round * kDigits + team.thread(), chunks.count,
                                                                   kDigitBits + kRounds - 1, 0);
    if (phase % 2 == 1) {
      const u32 count = count_digits(job, team, storage.starts, chunk, from, round);
      if (count > 0) tree.add(chunk.index, count);
      return;
    }

    simt::trace(Path::kTallyScatter);
    const u64 before = has_digit ? tree.before(chunk.index) : 0;
    const u64 lower = team.exclusive_sum(has_digit ? tree.total() : 0);
    if (has_digit) storage.next[team.thread()] = chunk.array.begin + i64(lower + before);
    if (team.thread() < kWarpSize) storage.shifts[kDigits + team.thread()] = 0;
    for (i64 offset = chunk.begin(); offset < chunk.end(); offset += kTileItems) {
      const Span<kItems> span{{chunk.array.begin + offset, offset}, int(lesser<i64>(chunk.end() - offset, kTileItems))};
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

  static SEGSORT_DEVICE void move(const Job& job, const Tile& tile, Storage& storage, const Span<kItems>& span,
                                  Place from, int round) {
    const Team& team = tile.team;
    const auto source = job.source_around(from, span.begin);
    const auto sink = job.sink(round + 1 == kRounds ? kOutput : job.params.tally.middle);
    const Scattered layout{span, tile.words, storage.shifts};
    const TileIo<Job, Tile, Scattered> io{tile, layout, source, sink};
    const Dealer dealer(team, tile.words, kBuckets);
    const auto cells = job.order().load(team, span, source.keys());
    team.sync();  // the tile before this one is written
    io.fetch_values_early();
    dealer.clear();
    typename Dealer::Words places;
    for_each_slot<kItems>(team, [&](Slot slot) {
      tile.keys[slot] = cells[slot.item];
      const u32 digit = digit_of(job, cells[slot.item], holds(span, slot), round);
      places[slot.item] = holds(span, slot) ? digit : kDigits + team.lane;
    });
    team.sync();
    dealer.place(places, [&](int bucket, u32 start, u32 next_start) {
      storage.starts[bucket] = start;
      storage.starts[bucket + 1] = next_start;
    });
    if (const int digit = team.thread(); digit < kDigits) {
      storage.shifts[digit] = storage.next[digit] - storage.starts[digit];
      storage.next[digit] += storage.starts[digit + 1] - storage.starts[digit];
    }
    dealer.template list_origins<Job::kPolicy.merge_sort>(places);
    io.write_keys(0xffff);
    io.write_values(0xffff);
  }
};

}  // namespace segsort::tally
