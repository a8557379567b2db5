// Nullable keys at their edges.
#include "support/dispatch.h"
#include "support/trace.h"

namespace test {
namespace {

using Words = std::vector<std::uint32_t>;
using Counts = std::vector<std::int64_t>;
using Nulls = DeviceTest;

TEST_F(Nulls, KeepTheirOrderAndBytesAndShareAWordOfTheMask) {
  Input input = input_of(kNullableKeys, bytes_of(Words{9, 7, 8, ~0U, 0, 5, 4, 3}), {{0, 4}, {4, 4}, {5, 8}, {7, 9}});
  input.masks = {{{0b1111'0111, 0b111}, 3}, {{0b1011'1011}, 0}};
  const Output output = sort(kNullableKeys, input);
  EXPECT_EQ(elements_of<std::uint32_t>(output.keys), (Words{7, ~0U, 9, 8, kGap, 3, 5, 4}));
  EXPECT_EQ(output.mask, (Bytes{0b0110'0011, kUnwritten, kUnwritten, kUnwritten}));
  Counts counts = elements_of<std::int64_t>(output.null_counts);
  EXPECT_EQ(counts, (Counts{2, 0, 1, 0}));
}

TEST_F(Nulls, AreCountedInEmptyInputs) {
  const Input input = input_of(kNullableKeys, {}, {{0, 0}, {0, 0}});
  EXPECT_EQ(elements_of<std::int64_t>(sort(kNullableKeys, input).null_counts), (Counts{0, 0}));
}

TEST_F(Nulls, InAnyShareAndInRuns) {
  Random random(9);
  for (const Config& config : {kNullableKeys, kNullablePairs}) {
    for (const Keys kind : {Keys::kSmooth, Keys::kEqual, Keys::kExtremes}) {
      Input input = make_input(config, {1, 7, 9, 31, 256, 257, 8704, 8705, 40000}, kind);
      for (const double share : {0.0, 0.1, 0.9, 0.9999, 1.0}) {
        input.masks = {make_mask(input.num_items, share, random() % 2 == 0 ? 1 : 300, random)};
        input.keys_in_place = input.values_in_place = random() % 2 == 0;
        EXPECT_TRUE(sorts_right(config, input)) << share << " of keys of kind " << static_cast<int>(kind);
      }
    }
  }
}

std::uint32_t first_word_of_mask(const Config& config, const Input& input, std::uint32_t before) {
  Dispatch dispatch(config, input);
  const DeviceBytes mask(bytes_of<std::uint32_t>({before}));
  dispatch.args.mask_out = reinterpret_cast<std::uint32_t*>(mask.data());
  check(dispatch.run());
  return elements_of<std::uint32_t>(mask.download()).at(0);
}

TEST_F(Nulls, TheMaskOfCopiedGapsIsTheInputs) {
  Input input = input_of(kNullableKeys, bytes_of<std::uint32_t>({6, 5, 4, 3, 2, 1}), {{2, 5}});
  input.copies_gaps = true;
  EXPECT_EQ(first_word_of_mask(kNullableKeys, input, 0), 0x3f);
  input.masks = {{{0b110110}}};
  EXPECT_EQ(first_word_of_mask(kNullableKeys, input, 0xff), 0b11101110);
  input.copies_gaps = false;
  input.flags = SEGSORT_WHOLE_MASK_OUT;
  EXPECT_EQ(first_word_of_mask(kNullableKeys, input, ~0U), 0b101110);
}

const Config kMaskedLargest{.algorithm = SEGSORT_TOP_K,
                            .key = {SEGSORT_F32},
                            .value = {SEGSORT_U16},
                            .order = SEGSORT_DESCENDING,
                            .null_order = SEGSORT_NULLS_LAST};

TEST_F(Nulls, FilledPlacesAreNotValid) {
  Input input = input_of(kMaskedLargest, bytes_of<float>({6, 5, 4, 3, 2, 1}), {{0, 5}, {5, 6}});
  input.k = 2;
  input.fill = bytes_of<float>({0});
  EXPECT_EQ(first_word_of_mask(kMaskedLargest, input, 0xf), 0x7);
}

TEST_F(Nulls, ThatATopKKeepsMayGetTheFill) {
  Input input = input_of(kMaskedLargest, bytes_of<float>({1, 9, 8}), {{0, 2}, {2, 3}});
  input.k = 2;
  input.masks = {{{0b101}}};
  input.fill = bytes_of<float>({-7});
  input.value_fill = {0xff, 0xff};
  input.flags = SEGSORT_FILL_NULLS;
  const Output output = sort(kMaskedLargest, input);
  EXPECT_EQ(elements_of<float>(output.keys), (std::vector<float>{1, -7, 8, -7}));
  EXPECT_EQ(elements_of<std::int16_t>(output.values), (std::vector<std::int16_t>{0, 1, 2, -1}));
  input.flags |= SEGSORT_KEEP_UNUSED;
  input.value_fill.clear();
  EXPECT_TRUE(sorts_right(kMaskedLargest, input));
}

TEST_F(Nulls, HideFloatsFromTheSurveyOfATopK) {
  Config halves = kMaskedLargest;
  halves.key = {SEGSORT_BF16};
  Random random(2);
  const Trace trace;
  for (const Config& config : {kMaskedLargest, halves}) {
    for (const Keys kind : {Keys::kSmooth, Keys::kExtremes, Keys::kRandomBits}) {
      Input input = make_input(config, {3, 80000}, kind);
      input.k = 40;
      for (const double nulls : {0.3, 0.9999}) {
        input.masks = {make_mask(input.num_items, nulls, 1, random), make_mask(input.num_items, 0.1, 1, random)};
        EXPECT_TRUE(sorts_right(config, input)) << nulls;
      }
    }
  }
  EXPECT_TRUE(trace.took({Path::kSelectSurveyed}));
}

TEST_F(Nulls, MasksOfBytesMayHaveAnyAlignment) {
  Random random(1);
  for (std::int64_t offset = 0; offset <= 16; ++offset) {
    Input input = make_input(kNullableKeys, {3 * offset, 70}, Keys::kSmooth);
    input.masks = {make_mask(input.num_items + 99, 0.4, 1, random), make_mask(input.num_items, 0.1, 1, random)};
    input.masks[0].bit_offset = offset;
    input.byte_masks = 1;
    input.flags = SEGSORT_BYTE_MASK_OUT;
    EXPECT_TRUE(sorts_right(kNullableKeys, input)) << offset;
  }
}

}  // namespace
}  // namespace test
