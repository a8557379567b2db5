// order/octaves.cuh and block/equalize.cuh
#include "order/octaves.cuh"

#include "block/equalize.cuh"
#include "primitives/launch.h"

namespace segsort {
namespace {

constexpr int kThreads = 64;
constexpr int kItems = 17;
constexpr int kSlots = kThreads * kItems;

// Any bits, which include NaNs; both ends of the range; the surroundings of zero and of infinity; and near `frequent`.
template <class Encoding, class Key = typename Encoding::RadixKey>
std::vector<Key> awkward_scalars(std::mt19937_64& random) {
  const auto any = [&] {
    return Key((Key(random()) << 31 << 1) * (Key{1} << 31 << 1) + random()) & Encoding::kGreatest;
  };
  const Key frequent = any() >> random() % Encoding::kBits;
  const u64 kinds = 5 + random() % 20;
  std::vector<Key> scalars(kSlots);
  for (Key& scalar : scalars) {
    const Key sign = random() % 2 * Encoding::kSignBit;
    const auto few = Key(random() % 4);
    Key edge = Encoding::kSignBit - 2;
    if constexpr (Encoding::kIsFloat) edge = Encoding::kInfinity - 2;
    const std::array<Key, 5> choices{any(), any() >> random() % Encoding::kBits, few | sign, (edge + few) ^ sign,
                                     frequent + (any() & low_bits(int(random() % 12)))};
    scalar = choices.at(std::min<u64>(random() % kinds, 4)) & Encoding::kGreatest;
  }
  return scalars;
}

template <class Encoding>
void expect_codes_in_order(bool is_signed, bool descending, NanOrder nans = {}) {
  const auto encoding = encoding_for<Encoding>(Sense::of(Encoding::kBits / 8, is_signed, descending, nans));
  using Key = typename Encoding::RadixKey;
  for (u32 seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    const auto scalars = awkward_scalars<Encoding>(random);
    std::vector<Key> keys(kSlots);
    std::ranges::transform(scalars, keys.begin(), [&](Key scalar) { return encoding.encode(scalar); });
    const auto order = stable_order(keys);
    std::vector<u32> codes(kSlots);
    launch_warp([&](int lane) {
      const Octaves<Encoding> code_of(encoding, keys[lane], {keys[order.front()], keys[order.back()]}, kSlots);
      for (int rank = lane; rank < kSlots; rank += kWarpSize)
        codes[rank] = code_of(scalars[order[rank]], keys[order[rank]], int(order[rank]));
    });
    ASSERT_TRUE(std::ranges::is_sorted(codes)) << __PRETTY_FUNCTION__ << ", seed " << seed;
  }
}

template <int kSize, int kMantissa, class Format = FloatFormat<kSize, kMantissa, GivenSense>>
void expect_codes_of_floats_in_order(bool descending) {
  expect_codes_in_order<TotalOrderEncoding<Format>>(false, descending);
  expect_codes_in_order<NumericEncoding<Format>>(false, descending, NanOrder::kLast);
  expect_codes_in_order<NumericEncoding<Format>>(false, descending, NanOrder::kFirst);
}

TEST(Octaves, NeverContradictAStableSort) {
  expect_codes_in_order<IntegerEncoding<1, GivenSense>>(true, false);
  expect_codes_in_order<IntegerEncoding<4, GivenSense>>(false, true);
  expect_codes_in_order<IntegerEncoding<4, GivenSense>>(true, false);
  expect_codes_in_order<IntegerEncoding<8, GivenSense>>(true, true);
  expect_codes_in_order<IntegerEncoding<16, GivenSense>>(true, false);
  expect_codes_of_floats_in_order<2, 10>(false);
  expect_codes_of_floats_in_order<2, 7>(true);
  expect_codes_of_floats_in_order<4, 23>(false);
  expect_codes_of_floats_in_order<4, 23>(true);
  expect_codes_of_floats_in_order<8, 52>(true);
}

TEST(Equalize, GivesEachCellItsShareAndLeavesTheTableZero) {
  constexpr int kCount = 1000;
  constexpr int kCellBits = 9;
  auto codes = random_numbers(kCount, 1U << (32 - kCellBits));
  for (int i = 0; i < kCount; ++i) codes[i] |= (i % 10 == 0 ? 511U : i % 10 == 1 ? 0U : 300U) << (32 - kCellBits);
  codes = sorted(codes);
  codes.resize(kSlots, ~0U);

  struct Storage {
    alignas(16) u32 table[kSlots];
    Team::Storage<kThreads> team;
  };
  std::vector<double> shares(kSlots);
  launch<Storage>(1, kThreads, [&](Storage& storage) {
    const Team team = Team::of_block(&storage.team);
    Histogram<kItems>{team, storage.table}.reset();
    Row<u32, kItems> mine;
    for_each_slot<kItems>(team, [&](Slot slot) { mine[slot.item] = codes[slot]; });
    const double largest = equalize<9>(team, storage.table, 1 << kCellBits, kCount, mine);
    for_each_slot<kItems>(team, [&](Slot slot) {
      shares[slot] = mine[slot.item] / largest;
      EXPECT_EQ(storage.table[slot], 0);
    });
  });
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_LE(shares.back(), 1);
  for (int rank = 0; rank < kCount; ++rank) ASSERT_NEAR(shares[rank], rank / double{kCount}, 0.04) << rank;
}

}  // namespace
}  // namespace segsort
