// The second step: find the bucket of each item of a chunk, and count the items of each bucket.
#pragma once

#include "io/mover.cuh"
#include "passes/partition/level.cuh"

namespace segsort::partition {

template <class Job>
class Count {
  using Order = typename Job::Order;
  using RadixKey = typename Order::RadixKey;
  using Level = LevelView<Job>;
  static constexpr TileShape kShape = Level::kShape;
  static constexpr int kSlots = kShape.slots();
  static constexpr int kAtOnce = Job::kPolicy.partition.counted_at_once;

 public:
  // The splitters form a search tree. Depth d has nodes [2^d, 2^(d + 1)), in the order of their digits so far, so that
  // a step to the right adds a constant. The nodes of a depth lie in different banks.
  struct Storage {
    RadixKey tree[kMostBuckets];
    u32 counts[kMostBuckets];  // by digit
  };

  // With `continues`, this block has just counted the range's chunk before, and has its tree.
  static SEGSORT_DEVICE void run(const Level& level, const Team& team, Storage& storage,
                                 const typename Level::Chunk& chunk, bool continues) {
    const int bits = chunk.array.bucket_bits;
    const auto keys = level.source(chunk.array).keys();
    u32* digits = level.digits(chunk);
    i64 begin = chunk.array.part.begin + chunk.begin();
    int remaining = simt::uniform(int(chunk.end() - chunk.begin()));

    Mover(keys).template prefetch<kShape.items_per_thread>(team, begin, lesser(remaining, kSlots));
    if (const int bucket = team.thread(); bucket < 1 << bits) {
      if (!continues) storage.tree[node_of_splitter(bucket, bits)] = level.splitters(chunk.array)[bucket];
      storage.counts[digit_of_bucket(bucket, bits)] = 0;
    }
    team.sync();
    for (; remaining > 0; remaining -= kSlots, begin += kSlots, digits += kSlots / 4) {
      const Team anew = Team::of_block<kShape.threads>();  // or its lane would hold registers through the loop
#pragma unroll 1
      for (int item = 0; item < kShape.items_per_thread; item += kAtOnce)
        count_items(level.job.order(), anew, storage, keys, begin, lesser(remaining, kSlots), item, bits, digits);
    }
    team.sync();
    if (const int bucket = simt::thread_index(); bucket < 1 << bits) {
      const u32 empty_slots = bucket + 1 == 1 << bits ? u32(-remaining) : 0;
      level.count_tree(chunk.array, bucket)
          .add(chunk.index, storage.counts[digit_of_bucket(bucket, bits)] - empty_slots);
    }
  }

 private:
  static SEGSORT_DEVICE int node_of_splitter(int bucket, int bits) {
    const int depth = bits - 1 - lowest_bit(bucket + 1);
    if (depth < 0) return 0;  // the last splitter is not searched
    return (1 << depth) + int(digit_of_bucket(bucket, bits) & ((1U << depth) - 1));
  }

  // Counts kAtOnce of this thread's items of a tile, from `first_item` on.
  static SEGSORT_DEVICE void count_items(const Order& order, const Team& team, Storage& storage,
                                         const typename Job::Source::Keys& keys, i64 begin, int length, int first_item,
                                         int bits, u32* digits) {
    // The slots are renumbered as if threads had no other items.
    const int skipped = (team.warp * (kShape.items_per_thread - kAtOnce) + first_item) * kWarpSize;
    const Span<kAtOnce> span{{begin + skipped}, length - skipped};
    const auto cells = order.load(team, span, keys);
    Stripe<RadixKey, kAtOnce> radix_keys;
    Stripe<u32, kAtOnce> offsets{};  // the digits so far, in bytes of the tree
    for_each_slot<kAtOnce>(team, [&](Slot slot) {
      radix_keys[slot.item] = Order::Encoding::encode(order.scalar_of(cells[slot.item], holds(span, slot)));
    });

#pragma unroll
    for (int depth = 0; depth < kMostBucketBits; ++depth) {
      if (depth > 1 && depth == bits) break;
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const char* node = reinterpret_cast<const char*>(storage.tree + (1 << depth)) + offsets[i];
        simt::add_if<u32>(*reinterpret_cast<const RadixKey*>(node) < radix_keys[i], offsets[i],
                          sizeof(RadixKey) << depth);
      }
    }

    // Empty slots follow all items in the last bucket, so they displace none.
    if (length < kSlots) {
      for_each_slot<kAtOnce>(team, [&](Slot slot) {
        if (!holds(span, slot)) offsets[slot.item] = (sizeof(RadixKey) << bits) - sizeof(RadixKey);
      });
    }
#pragma unroll
    for (int i = 0; i < kAtOnce; i += 4) {
      u32 four_digits = 0;
#pragma unroll
      for (int byte = 0; byte < 4; ++byte) {
        const u32 digit = offsets[i + byte] / sizeof(RadixKey);
        simt::atomic_add(&storage.counts[digit], 1U);
        four_digits += digit << 8 * byte;
      }
      const int word = (first_item + i) / 4;
      simt::store_if(Level::has_digit_word(team, word, length), digits + Level::digit_word_index(team, word),
                     four_digits);
    }
  }
};

}  // namespace segsort::partition
