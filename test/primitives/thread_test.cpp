// jit_templates/thread/
#include "primitives/launch.h"
#include "thread/network.cuh"
#include "thread/sample.h"
#include "thread/search.cuh"

namespace segsort {
namespace {

TEST(Bits, AreCountedAndMasked) {
  EXPECT_EQ(bit_width(0U), 0);
  EXPECT_EQ(bit_width(u64{1} << 32), 33);
  EXPECT_EQ(bit_width(~u128{0}), 128);
  EXPECT_EQ(low_bits(0), 0);
  EXPECT_EQ(low_bits(32), ~0U);
  EXPECT_EQ(lowest_bit(0), -1);
  EXPECT_EQ(lowest_bit(0x80000100), 8);
}

TEST(Bits, AreSwappedInEveryRegisterOrInNone) {
  u64 a = 1;
  u64 b = u64{2} << 32;
  swap_if(false, a, b);
  EXPECT_EQ(a, 1);
  swap_if(true, a, b);
  EXPECT_EQ(std::pair(a, b), std::pair(u64{2} << 32, u64{1}));
}

TEST(Rows, AreAlignedOnlyWhereEveryRowCanBe) {
  EXPECT_EQ(alignof(Row<u32, 8>), 16);
  EXPECT_EQ(alignof(Row<u32, 17>), 4);
  EXPECT_EQ(sizeof(Row<u32, 5>), 20);
  u32 words[] = {1, 2, 3, 0, 0, 0, 9};
  Row<u32, 3>::load(words).store(words + 3);
  EXPECT_EQ(std::vector(words + 3, words + 7), (std::vector<u32>{1, 2, 3, 9}));
}

// A network that sorts all its inputs of zeros and ones sorts all others too. Bit i is on wire i.
bool sorts(const Network& network, int wires, u32 bits) {
  for (int i = 0; i < network.size; ++i) {
    const auto [lower, upper] = network.steps[i];
    if ((bits >> lower & 1) > (bits >> upper & 1)) bits ^= 1U << lower | 1U << upper;
  }
  return bits == (low_bits(wires) & ~low_bits(wires - simt::popcount(bits)));
}

TEST(Networks, SortAnyInput) {
  for (const int wires : {1, 2, 3, 5, 8, 9, 17}) {
    const Network network = Network::sorting(wires);
    for (u32 bits = 0; bits < 1U << wires; ++bits) ASSERT_TRUE(sorts(network, wires, bits)) << wires;
  }
}

TEST(Networks, ThatAreStableJoinOnlyNeighbours) {
  const Network network = Network::stable(9);
  for (u32 bits = 0; bits < 1U << 9; ++bits) ASSERT_TRUE(sorts(network, 9, bits));
  for (int i = 0; i < network.size; ++i) EXPECT_EQ(network.steps[i].lower + 1, network.steps[i].upper);
}

TEST(Networks, FinishBitonicAndMergedInputs) {
  for (const int wires : {5, 8, 17}) {
    for (int begin = 0; begin <= wires; ++begin) {
      for (int end = begin; end <= wires; ++end) {
        const u32 ones = low_bits(end) & ~low_bits(begin);
        ASSERT_TRUE(sorts(Network::bitonic(wires), wires, ones));
        ASSERT_TRUE(sorts(Network::bitonic(wires), wires, low_bits(wires) ^ ones));
        for (int rest = end; rest <= wires; ++rest)
          ASSERT_TRUE(sorts(Network::merging(end, wires - end), wires, ones | (low_bits(wires) & ~low_bits(rest))));
      }
    }
  }
}

TEST(Networks, SortWordsOfAnyWidth) {
  const auto numbers = random_numbers<u64>(17, ~u64{0});
  auto words = Row<u64, 17>::load(numbers.data());
  sort_words(words);
  EXPECT_EQ(std::vector(words.at, words.at + 17), sorted(numbers));
}

TEST(Search, FindsTheFirstTrueOrTheEnd) {
  for (int first = 0; first <= 12; ++first)
    EXPECT_EQ(first_true(3, 10, [&](int i) { return i >= first; }), std::clamp(first, 3, 10));
}

TEST(Samples, StayInTheirStrides) {
  for (const i64 stride : {i64{1}, i64{7}, i64{1} << 30}) {
    for (u32 sample = 0; sample < 1000; ++sample) {
      ASSERT_EQ(sample_position(sample, stride) / stride, sample);
      ASSERT_EQ(clustered_sample_position(sample, stride, 4) / (4 * stride), sample / 4);
    }
  }
}

}  // namespace
}  // namespace segsort
