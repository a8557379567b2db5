// The third step: move a chunk's items to their buckets, keeping their order. Each tile is first sorted by bucket on
// chip, so that neighbouring threads write to neighbouring places.
#pragma once

#include "passes/partition/list_buckets.cuh"
#include "tile/tile_io.cuh"

namespace segsort::partition {

// Consecutive items that go to their buckets. A tile's word is an item's digit above the slot that it came from.
template <int kItems>
struct ScatterLayout : Span<kItems> {
  static constexpr int kOriginBits = 16;
  static constexpr u32 kOriginMask = (1U << kOriginBits) - 1;

  const u32* words;
  const i64* slot_zero;  // by digit: where slot 0 would go, if the bucket reached that far

  template <class T>
  SEGSORT_DEVICE T* target(T* array, int first, int step) const {
    return simt::global(array + first) + slot_zero[words[first + step] >> kOriginBits] + step;
  }
};

template <class Job>
class Scatter {
  using Level = LevelView<Job>;
  static constexpr PartitionPolicy kPolicy = Job::kPolicy.partition;
  static constexpr TileShape kShape = Level::kShape;
  static constexpr int kItems = kShape.items_per_thread;
  static constexpr int kSlots = kShape.slots();
  static constexpr int kDigitWords = Digits<kItems>::kWords;
  using Layout = ScatterLayout<kItems>;
  using Tile = TileFor<Job, kShape>;

 public:
  struct Storage {
    typename Tile::Storage tile;
    DigitCounts starts[kShape.threads / kWarpSize];  // first each warp's counts, then the slots where its items start
    i64 slot_zero[kMostBuckets];
  };

  static SEGSORT_DEVICE void run(const Level& level, Team::Storage<kShape.threads>& team_storage, Storage& storage,
                                 const typename Level::Chunk& chunk) {
    const Team team = Team::of_block(&team_storage);
    const auto& range = chunk.array;
    const auto source = level.source(range);
    const auto sink = level.sink();
    const int bits = range.bucket_bits;
    const i64 range_begin = range.part.begin;
    const int length = int(chunk.end() - chunk.begin());
    const u32* digits = level.digits(chunk);
    prefetch_array<kDigitWords>(team, digits, lesser(length, kSlots) / 4);

    // Thread b looks after bucket b.
    const auto counts = level.count_tree(range, team.thread());
    const bool has_bucket = team.thread() < 1 << bits;
    const u64 bucket_length = has_bucket ? counts.total() : 0;
    const u64 in_earlier_chunks = has_bucket ? counts.before(chunk.index) : 0;
    const i64 bucket_begin = range.part.begin + i64(team.exclusive_sum(bucket_length));
    if (simt::uniform(chunk.index) == 0) list_buckets(level, team, range, bucket_begin, i64(bucket_length));

    i64 cursor = bucket_begin + i64(in_earlier_chunks);
    bool sparse = false;
    if constexpr (Job::Window::kMaySkip) {
      // A tiny bucket may be sorted together with a neighbour that is wanted.
      const bool is_tiny = bucket_length <= kPolicy.tiny_bucket;
      const bool is_wanted = !is_tiny && level.wants(range, bucket_begin, i64(bucket_length));
      sparse = simt::uniform(kPolicy.sparse_below * team.count(is_wanted) <= 1 << bits ? 1 : 0) != 0;
      if (sparse && !is_tiny && !is_wanted) cursor = kNowhere;
    }
    i64 begin = chunk.begin();
    for (int remaining = simt::uniform(length); remaining > 0; remaining -= kSlots) {
      const Tile tile(Team::of_block(&team_storage), storage.tile);
      const Layout layout{{{range_begin + begin, begin}, lesser(remaining, kSlots)}, tile.words, storage.slot_zero};
      prefetch_array<kDigitWords>(tile.team, digits + kSlots / 4, lesser(remaining - kSlots, kSlots) / 4);
      scatter_tile({tile, layout, source, sink, sparse}, storage, bits, digits, cursor);
      begin += kSlots;
      digits += kSlots / 4;
    }
  }

 private:
  static constexpr i64 kNowhere = -2 * kMostItems;

  static SEGSORT_DEVICE void scatter_tile(const TileIo<Job, Tile, Layout>& io, Storage& storage, int bits,
                                          const u32* stored_digits, i64& cursor) {
    const Team& team = io.tile.team;
    Digits<kItems> digits;
#pragma unroll
    for (int i = 0; i < kDigitWords; ++i) {
      digits.words[i] = Level::has_digit_word(team, i, io.layout.length)
                            ? stored_digits[Level::digit_word_index(team, i)]
                            : ((1U << bits) - 1) * 0x01010101U;
    }
    if (!io.sparse) io.fetch_keys();
    io.fetch_values_early();

    DigitCounts& starts = storage.starts[team.warp];
    Stripe<u32, kItems> ranks = rank_digits(digits, bits, starts, team.lane);
    team.sync();
    const int wanted = place_buckets(team, storage, bits, cursor);
    team.sync();
#pragma unroll
    for (int i = 0; i < kItems; ++i) ranks[i] += starts.of[digits[i]];
    for_each_slot<kItems>(team, [&](Slot slot) {
      io.tile.words[ranks[slot.item] - 1] = (digits[slot.item] << Layout::kOriginBits) + slot;
    });
    simt::wait_for_copies();
    team.sync();
    if (io.sparse) {
      move_wanted(io, wanted);
    } else {
      io.write_keys(Layout::kOriginMask);
      io.write_values(Layout::kOriginMask);
    }
    team.sync();
  }

  // So few items are wanted that they go straight from the source to the sink.
  static SEGSORT_DEVICE void move_wanted(const TileIo<Job, Tile, Layout>& io, int wanted) {
    simt::trace(Path::kPartitionOnlyWantedBuckets);
#pragma unroll 1
    for (int slot = io.tile.team.thread(); slot < wanted; slot += kShape.threads) {
      const u32 word = io.tile.words[slot];
      const int origin = int(word & Layout::kOriginMask);
      const i64 target = io.layout.slot_zero[word >> Layout::kOriginBits] + slot;
      move_items(io.source, io.sink, io.layout, {{origin < io.layout.length, origin, target}});
    }
  }

  // Thread b turns the counts of bucket b into slots, and advances its cursor past this tile's items. The wanted
  // buckets come first, and it returns how many slots they have.
  static SEGSORT_DEVICE int place_buckets(const Team& team, Storage& storage, int bits, i64& cursor) {
    const bool has_bucket = team.thread() < 1 << bits;
    const u32 digit = digit_of_bucket(team.thread(), bits);
    u32 total = 0;
    if (has_bucket) {
#pragma unroll
      for (const DigitCounts& counts : storage.starts) total += counts.of[digit];
    }
    u32 start = 0;
    u32 wanted = kSlots;
    if constexpr (Job::Window::kMaySkip) {
      const int half = cursor < 0 ? 16 : 0;
      const Sums<u32> sums = team.sums(total << half);
      wanted = u16(sums.total);
      start = u16(sums.before >> half) + (cursor < 0 ? wanted : 0);
    } else {
      start = team.exclusive_sum(total);
    }
    if (!has_bucket) return int(wanted);
    storage.slot_zero[digit] = cursor - start;
    cursor += total;
#pragma unroll
    for (DigitCounts& counts : storage.starts) {
      const u32 count = counts.of[digit];
      counts.of[digit] = u16(start);
      start += count;
    }
    return int(wanted);
  }
};

}  // namespace segsort::partition
