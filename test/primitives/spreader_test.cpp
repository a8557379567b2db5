// tile/spreader.cuh and block/crowds.cuh
#include "tile/spreader.cuh"

#include <map>

#include "policy.h"
#include "primitives/launch.h"

namespace segsort {
namespace {

constexpr int kThreads = 128;
constexpr int kItems = 17;
constexpr int kKeys = 2100;

// Keys with no even scale to speak of: all are in one bucket, or the two outer ones.
template <class EncodingType>
struct GivenKeys {
  using Encoding = EncodingType;
  using Key = typename Encoding::RadixKey;
  static constexpr int kItems = segsort::kItems;

  const std::vector<Key>& keys;

  static Encoding encoding() { return {}; }
  static int count() { return kKeys; }
  static KeysInFirstSlots occupancy() { return {kKeys}; }
  Key key_in(Slot slot) const { return slot < kKeys ? keys[slot] : Encoding::kGreatest; }
  Key scalar_in(Slot slot) const { return encoding().decode(key_in(slot)); }
  Key sample() const { return keys[lane_index() * 61]; }
  void take_again() {}

  bool with_even_scale(int /*scalars*/, Bounds<Key> /*bounds*/, auto use) const {
    use([&](Slot slot) { return u32(key_in(slot) >> (Encoding::kBits - 8)) << 8; }, 0xffff, false);
    return true;
  }
};

// Returns the step that has left no bucket with more than `most` keys. Every step must keep the keys' order.
template <class Encoding>
int step_that_spreads(const std::vector<typename Encoding::RadixKey>& keys, u32 worth, u32 most) {
  struct Storage {
    alignas(16) u32 words[kThreads * kItems];
    Team::Storage<kThreads> team;
  };
  const Bounds<typename Encoding::RadixKey> bounds{sorted(keys).front(), sorted(keys).back()};
  std::map<int, std::vector<u32>> positions;
  int served = -1;
  launch<Storage>(1, kThreads, [&](Storage& storage) {
    const Team team = Team::of_block(&storage.team);
    GivenKeys<Encoding> given{keys};
    Spreader<PiecesPolicy{}.spread, kItems, GivenKeys<Encoding>> spread(given, team, storage.words);
    spread.histogram().reset();
    served = spread.run(
        0, [&] { return bounds; }, worth,
        [&](const CountedRow<kItems>& own, int step) {
          positions[step].resize(kThreads * kItems);
          for_each_slot<kItems>(team, [&](Slot slot) { positions[step][slot] = spread.positions[slot.item]; });
          spread.histogram().turn_into_starts(own);
          return !team.any(own.fullest > most);
        });
  });
  for (const auto& [step, of_slots] : positions) {
    std::vector<u32> in_order;
    for (const u32 slot : stable_order(keys)) in_order.push_back(of_slots[slot]);
    EXPECT_TRUE(std::ranges::is_sorted(in_order)) << "at step " << step;
  }
  return served;
}

template <class Encoding>
class SpreadKeys : public testing::Test {};
using Rising = FixedSense<0, false>;
using Encodings =
    testing::Types<IntegerEncoding<4, Rising>, IntegerEncoding<8, FixedSense<Sense::of(8, true, true).flip, false>>,
                   IntegerEncoding<16, Rising>, TotalOrderEncoding<FloatFormat<4, 23, Rising>>>;
TYPED_TEST_SUITE(SpreadKeys, Encodings);

TYPED_TEST(SpreadKeys, OfManyTightClustersTakeOneZoom) {
  using Key = typename TypeParam::RadixKey;
  auto keys = random_numbers<Key>(kKeys, 1000);
  for (int i = 0; i < kKeys; ++i) keys[i] = (i % 5 == 0 ? 7 : keys[i]) + TypeParam::kGreatest / 23 * (i % 19 + 2);
  EXPECT_EQ(step_that_spreads<TypeParam>(keys, 1 << kZoom, 64), kZoom);
  EXPECT_EQ(step_that_spreads<TypeParam>(keys, 1 << kEven, 32), -1);
}

TYPED_TEST(SpreadKeys, OfClustersWithinClustersTakeTwo) {
  using Key = typename TypeParam::RadixKey;
  auto keys = random_numbers<Key>(kKeys, 16);
  for (int i = 0; i < kKeys; ++i)
    keys[i] += TypeParam::kGreatest / 7 * (i % 3 + 2) + (TypeParam::kGreatest >> 12) * (i % 7);
  EXPECT_EQ(step_that_spreads<TypeParam>(keys, 1 << kZoom, 40), kZoom + 1);
}

TYPED_TEST(SpreadKeys, KeepTheirOrderAtEveryStep) {
  using Key = typename TypeParam::RadixKey;
  auto keys = random_numbers<Key>(kKeys, 100000);
  for (int i = 0; i < kKeys; ++i) {
    const Key tail = (keys[i] % 1024 + 1024) << i / 4 % (TypeParam::kBits - 11);
    keys[i] = i % 4 == 0 ? 7 : i % 4 == 1 ? tail : i % 4 == 2 ? TypeParam::kSignBit - 50000 + keys[i] : ~tail;
  }
  keys[0] = 0;
  keys[1] = TypeParam::kGreatest;
  EXPECT_EQ(step_that_spreads<TypeParam>(keys, low_bits(kNoStep), 0), -1);
}

}  // namespace
}  // namespace segsort
