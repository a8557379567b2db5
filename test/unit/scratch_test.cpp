// The promises on scratch and shared memory, for every size of item and every architecture.
#include <gtest/gtest.h>

#include "dispatch/scratch.h"

namespace segsort {
namespace {

std::vector<Spec> all_item_sizes() {
  std::vector<Spec> specs;
  for (const std::uint32_t key : {SEGSORT_U8, SEGSORT_F16, SEGSORT_U32, SEGSORT_F32, SEGSORT_U64, SEGSORT_U128}) {
    for (const std::uint32_t size : {0, 1, 2, 3, 4, 8, 12, 16, 24, 32, 255, 256}) {
      for (const int variant : {0, 1, 2}) {
        const segsort_type value = size == 0 ? segsort_type{} : segsort_type{SEGSORT_BYTES, size, size & -size};
        specs.push_back({.key = parse_type({key}, ""),
                         .value = parse_type(value, ""),
                         .offset = parse_type({SEGSORT_I64}, ""),
                         .null_order = variant == 2 ? SEGSORT_NULLS_LAST : SEGSORT_NOT_NULLABLE,
                         .writes_keys = variant != 1});
      }
    }
  }
  return specs;
}

i64 scratch_size(const Spec& spec, Arch arch, Problem problem) {
  problem.has_offsets = spec.offset.exists();
  const Binary binary = empty_binary(spec, arch);
  return static_cast<i64>(scratch_size(binary, problem));
}

constexpr i64 kRingBytes = 128 << 20;

TEST(Scratch, IsWithinItsBoundAndGrowsWithTheItems) {
  for (const Spec& spec : all_item_sizes()) {
    for (const Arch arch : {75, 80, 90}) {
      i64 previous = 0;
      for (i64 items = 1; items <= kMostItems; items += items / 3 + 1) {
        const i64 copies = items * ((spec.writes_keys ? 1 : 2) * spec.key.size + spec.value.size);
        const i64 size = scratch_size(spec, arch, {items, 1, items});
        const i64 item_bytes = spec.key.size + spec.value.size;
        const i64 ring = std::min(items * item_bytes * 17 / 10, kRingBytes / 16 * std::max<i64>(item_bytes, 16));
        ASSERT_LE(size,
                  copies + ring + (std::max<i64>(2, item_bytes / 2) + (spec.nullable() ? 1 : 0)) * items + (1 << 20))
            << spec.key.name << " " << spec.value.size << " " << arch << " " << items;
        ASSERT_GE(size, previous);
        ASSERT_GE(scratch_size(spec, arch, {items, items, items}), size);
        previous = size;
      }
    }
  }
}

TEST(Scratch, GrowsWhereRangesBeginToTakeACoarseRound) {
  for (const Spec& spec : all_item_sizes()) {
    const long_sort::Policy policy = empty_binary(spec, 90).policy.long_sort;
    for (const i64 limit : {policy.longest_fine(), policy.longest_fine_of_few()}) {
      for (const i64 rows : {1, 2, 100})
        EXPECT_LE(scratch_size(spec, 90, {rows * limit, rows, limit}),
                  scratch_size(spec, 90, {rows * (limit + 1), rows, limit + 1}));
    }
  }
}

TEST(Scratch, OfRowsThatFitTheRingIsNoCopyOfThem) {
  for (Spec spec : all_item_sizes()) {
    if (!spec.writes_keys || spec.nullable() || spec.key.size > 8 || spec.value.size > 8 || spec.value.size == 3)
      continue;
    spec.offset = {};
    for (const i64 length : {20000, 1 << 19})
      EXPECT_LE(scratch_size(spec, 90, {length << 12, 1 << 12, length}), (96 << 20) + (length << 12)) << length;
  }
}

TEST(Scratch, OfTopKIsEnoughForFewerItemsAndSegments) {
  const Spec spec{
      .algorithm = Algorithm::kTopK, .key = parse_type({SEGSORT_F32}, ""), .offset = parse_type({SEGSORT_I64}, "")};
  for (const i64 k : {1, 3000, 100000}) {
    for (i64 segments = 1; segments < 100000; segments *= 7) {
      i64 previous = 0;
      for (i64 items = 1; items <= kMostItems; items += items / 3 + 1) {
        const i64 size = scratch_size(spec, 90, {items, segments, items, k});
        ASSERT_GE(size, previous) << items << " items, k = " << k;
        ASSERT_GE(scratch_size(spec, 90, {items, segments + 1, items, k}), size);
        previous = size;
      }
    }
  }
}

TEST(Scratch, OfRowsWithLengthsIsEnoughForShorterOnes) {
  Spec spec{.key = parse_type({SEGSORT_F32}, "")};
  spec.length = parse_type({SEGSORT_I32}, "");
  for (const i64 k : {0, 8, 64, 2048, 3000}) {
    spec.algorithm = k > 0 ? Algorithm::kTopK : Algorithm::kSort;
    i64 previous = 0;
    for (i64 length = 1; length < 1 << 22; length += length / 5 + 1) {
      const i64 size = scratch_size(spec, 90, {1000 * length, 1000, length, k, false, true});
      ASSERT_GE(size, previous) << "rows of " << length << ", k = " << k;
      previous = size;
    }
  }
}

// Whatever the rest of the buffer holds, and enough for fewer segments and for shorter ones.
TEST(Scratch, OfASelectionIsASixteenthOfTheKeysAndTwiceTheOutput) {
  for (Spec spec : all_item_sizes()) {
    if (spec.value.size > 4 || (!spec.writes_keys && spec.value.size < 4)) continue;
    spec.algorithm = Algorithm::kTopK;
    for (const int variant : {0, 1, 2, 3}) {
      spec.by_position = variant % 2 == 1;
      spec.offset = variant < 2 ? Type{} : parse_type({SEGSORT_I64}, "");
      const Binary binary = empty_binary(spec, 90);
      for (const i64 k : {1, 32, 33, 300, 1023, 1024, 2048}) {
        const auto size_for = [&](i64 segments, i64 length) {
          const Problem problem{variant < 2 ? segments * length : kMostItems, segments, length, k, variant >= 2};
          return static_cast<i64>(scratch_size(binary, problem));
        };
        const i64 output = k * (spec.value.size + (spec.writes_keys ? spec.key.size : 0));
        for (i64 segments = 1; segments < 20000; segments *= 7) {
          for (i64 length = 200; length < 1 << 24; length *= 3) {
            const i64 size = size_for(segments, length);
            ASSERT_TRUE(size <= segments * (length * spec.key.size / 16 + 2 * output) + 8 * kKiB &&
                        size <= size_for(7 * segments, length) && size <= size_for(segments, 3 * length) &&
                        (size == 0 || length > (variant < 2 ? 8704 : 256)))
                << size << " for " << segments << " of " << length << " " << spec.key.name << ", k " << k
                << ", variant " << variant << (spec.nullable() ? " with nulls" : "");
          }
        }
      }
    }
  }
}

TEST(Scratch, HoldsNoItemsWhenEverySegmentFitsOnChip) {
  constexpr i64 kItems = 1 << 30;
  for (Spec spec : all_item_sizes()) {
    EXPECT_EQ(scratch_size(spec, 90, {kItems, kItems, Policy{}.plan.longest()}), 0);
    EXPECT_LT(scratch_size(spec, 75, {kItems, kItems, 2176}), kItems / (spec.nullable() ? 5 : 10));
    spec.offset = {};
    EXPECT_EQ(scratch_size(spec, 75, {kItems, kItems / 2048, 2048}), 0);
  }
}

// Each kernel asserts, as it compiles, that its storage fits the chip.
TEST(Chips, FitEveryDeviceThatCanRunTheirKernels) {
  for (const ArchTraits& compiled : known_archs()) {
    for (const ArchTraits& device : known_archs()) {
      if (!runs_on(compiled.arch, device.arch)) continue;
      EXPECT_LE(chip_for(compiled.arch).block_shared_bytes, device.block_shared_bytes)
          << compiled.arch << " on " << device.arch;
      EXPECT_LE(chip_for(compiled.arch).lone_block_shared_bytes, device.block_shared_bytes);
    }
  }
}

TEST(Tiles, LeaveRoomForTheRestOfTheirKernelsStorage) {
  for (const Spec& spec : all_item_sizes()) {
    for (const ArchTraits& compiled : known_archs()) {
      const Policy policy = empty_binary(spec, compiled.arch).policy;
      EXPECT_LE(policy.pieces.tile.bytes() + 2 * kKiB, policy.chip.block_shared_bytes);
      for (const TileShape& tile : {policy.plan.tile, policy.long_sort.tile})
        EXPECT_LE(tile.bytes() + 3 * kKiB + 18 * tile.threads, policy.chip.block_shared_bytes) << compiled.arch;
    }
  }
}

}  // namespace
}  // namespace segsort
