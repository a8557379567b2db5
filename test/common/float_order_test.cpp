// The order of zeros, infinities and NaNs, against literal results.
#include <bit>

#include "support/dispatch.h"
#include "support/trace.h"

namespace test {
namespace {

struct Format {
  std::uint32_t kind;
  std::uint64_t one;
  std::uint64_t infinity;

  [[nodiscard]] std::uint64_t sign() const { return std::uint64_t{1} << (8 * size_of(kind) - 1); }

  [[nodiscard]] Bytes pack(const std::vector<std::uint64_t>& keys) const {
    Bytes bytes(keys.size() * size_of(kind));
    for (std::size_t i = 0; i < keys.size(); ++i) std::memcpy(&bytes[i * size_of(kind)], &keys[i], size_of(kind));
    return bytes;
  }
};

constexpr Format kF16{SEGSORT_F16, 0x3c00, 0x7c00};
constexpr Format kBf16{SEGSORT_BF16, 0x3f80, 0x7f80};
constexpr Format kF32{SEGSORT_F32, 0x3f800000, 0x7f800000};
constexpr Format kF64{SEGSORT_F64, 0x3ff0000000000000, 0x7ff0000000000000};

struct Case {
  Format format;
  std::uint32_t nan_order;
  std::uint32_t order;
  std::vector<std::uint32_t> expected;  // indices into the keys below
};

// Keys: 0 a positive NaN, 1 one, 2 a negative NaN, 3 -inf, 4 +inf, 5 +0, 6 -0, 7 minus one, 8 +0.
const std::vector<Case> kCases{
    {kF32, SEGSORT_NAN_GREATEST, SEGSORT_ASCENDING, {3, 7, 5, 6, 8, 1, 4, 0, 2}},
    {kF16, SEGSORT_NAN_GREATEST, SEGSORT_DESCENDING, {0, 2, 4, 1, 5, 6, 8, 7, 3}},
    {kBf16, SEGSORT_NAN_LAST, SEGSORT_ASCENDING, {3, 7, 5, 6, 8, 1, 4, 0, 2}},
    {kF64, SEGSORT_NAN_LAST, SEGSORT_DESCENDING, {4, 1, 5, 6, 8, 7, 3, 0, 2}},
    {kF64, SEGSORT_NAN_FIRST, SEGSORT_ASCENDING, {0, 2, 3, 7, 5, 6, 8, 1, 4}},
    {kBf16, SEGSORT_NAN_FIRST, SEGSORT_DESCENDING, {0, 2, 4, 1, 5, 6, 8, 7, 3}},
    {kF16, SEGSORT_NAN_TOTAL_ORDER, SEGSORT_ASCENDING, {2, 3, 7, 6, 5, 8, 1, 4, 0}},
    {kF32, SEGSORT_NAN_TOTAL_ORDER, SEGSORT_DESCENDING, {0, 4, 1, 5, 8, 6, 7, 3, 2}},
};

class FloatOrder : public DeviceTest, public testing::WithParamInterface<std::size_t> {};

TEST_P(FloatOrder, PlacesSpecialValuesAndKeepsTheirBits) {
  const Case& c = kCases[GetParam()];
  const Format& f = c.format;
  const std::vector<std::uint64_t> keys{
      f.infinity + 1,   f.one, f.sign() + f.infinity + 2, f.sign() + f.infinity, f.infinity, 0, f.sign(),
      f.sign() + f.one, 0};
  std::vector<std::uint64_t> sorted_keys;
  sorted_keys.reserve(keys.size());
  for (const std::uint32_t index : c.expected) sorted_keys.push_back(keys[index]);

  const Config config{.key = {f.kind}, .value = {SEGSORT_U32}, .order = c.order, .nan_order = c.nan_order};
  const Output output = sort(config, input_of(config, f.pack(keys)));
  EXPECT_EQ(elements_of<std::uint32_t>(output.values), c.expected);
  EXPECT_EQ(output.keys, f.pack(sorted_keys));
  for (const Keys kind : {Keys::kExtremes, Keys::kSmooth})
    EXPECT_TRUE(sorts_right(config, make_input(config, {9, 200, 2000, 10000}, kind)));
}

INSTANTIATE_TEST_SUITE_P(, FloatOrder, testing::Range<std::size_t>(0, kCases.size()));

// They are sorted with no positions beside them.
class BareFloats : public DeviceTest, public testing::WithParamInterface<Config> {};

TEST_P(BareFloats, KeepTheOrderOfTheirZerosAndOfTheirNans) {
  const Lengths lengths{3, 9, 30, 200, 256, 257, 544, 545, 2000, 8704, 250000};
  Trace trace;
  EXPECT_TRUE(sorts_right(GetParam(), make_input(GetParam(), {200, 2000}, Keys::kEqual)));
  for (const Keys kind : {Keys::kExtremes, Keys::kOutliers, Keys::kRandomBits, Keys::kSmooth}) {
    Input input = make_input(GetParam(), lengths, kind);
    input.keys_in_place = kind == Keys::kOutliers;
    EXPECT_TRUE(sorts_right(GetParam(), input)) << "keys of kind " << static_cast<int>(kind);
  }
  EXPECT_TRUE(trace.took({Path::kTwinsSetAside}));
  EXPECT_TRUE(GetParam().key_size() == 2 || trace.took({Path::kTwinsPutBack}));

  // Only zeros, and only NaNs, are all equal.
  const std::size_t size = GetParam().key_size();
  for (const std::uint8_t fill : {0, 0xff}) {
    Input input = make_input(GetParam(), {100, 1000}, Keys::kRandomBits);
    for (std::size_t i = 0; i < input.keys.size(); ++i)
      input.keys[i] = i % size + 1 < size ? fill : (input.keys[i] & 0x80) | (fill & 0x7f);
    EXPECT_TRUE(sorts_right(GetParam(), input));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , BareFloats,
    testing::Values(Config{.key = {SEGSORT_F32}},
                    Config{.key = {SEGSORT_BF16}, .order = SEGSORT_DESCENDING, .nan_order = SEGSORT_NAN_LAST},
                    Config{.key = {SEGSORT_F16}, .nan_order = SEGSORT_NAN_FIRST}),
    testing::PrintToStringParamName());

using Floats = DeviceTest;

TEST_F(Floats, LengthDoesNotMoveANan) {
  const auto negative_nan = std::bit_cast<float>(0xffc00002U);
  for (const int length : {2, 32, 33, 128, 129, 5000, 200000}) {
    std::vector<float> keys{negative_nan};
    std::vector<float> expected;
    for (int i = 1; i < length; ++i) {
      keys.push_back(static_cast<float>(length - i));
      expected.push_back(static_cast<float>(i));
    }
    expected.push_back(negative_nan);
    EXPECT_TRUE(sort(kPairs, input_of(kPairs, bytes_of(keys))).keys == bytes_of(expected)) << length;
  }
}

// Spreading by value must give way when the range overflows or its reciprocal does.
TEST_F(Floats, RangesOfEveryMagnitude) {
  Random random(5);
  for (const float scale : {3.4e38F, 1e37F, 1e33F, 1e-30F, 1e-36F, 1e-42F}) {
    std::vector<float> keys(3000);
    for (float& key : keys) key = scale * std::uniform_real_distribution<float>(-1, 1)(random);
    EXPECT_TRUE(sorts_right(kPairs, input_of(kPairs, bytes_of(keys)))) << scale;
  }
}

}  // namespace
}  // namespace test
