// Bad arguments get their status and a message that names the field, and nothing is written.
#include <functional>

#include "support/dispatch.h"

namespace test {
namespace {

using Args = segsort_dispatch_args;
using DispatchErrors = DeviceTest;

constexpr segsort_status kInvalid = SEGSORT_ERROR_INVALID_ARGUMENT;

const Config kRows{.key = {SEGSORT_BF16},
                   .value = {SEGSORT_U32},
                   .offset = SEGSORT_NONE,
                   .index = SEGSORT_INDEX_IN_SEGMENT,
                   .order = SEGSORT_DESCENDING,
                   .flags = SEGSORT_BUILD_NO_KEYS_OUT};

testing::AssertionResult refused(segsort_status expected, std::string_view field,
                                 const std::function<void(Args&)>& spoil, const Config& config = kPairs) {
  const Input input = make_input(config, {10000, 10000}, Keys::kEqual);
  Dispatch dispatch(config, input);
  spoil(dispatch.args);
  const segsort_status status = dispatch.run();
  const Output output = dispatch.output();
  if (output != unwritten_output(config, input)) return testing::AssertionFailure() << "the output was written";
  return fails_with(status, expected, field);
}

void* moved(const void* pointer, int bytes) { return const_cast<char*>(static_cast<const char*>(pointer)) + bytes; }

TEST_F(DispatchErrors, TopK) {
  const auto top_k_refused = [](segsort_status expected, std::string_view text,
                                const std::function<void(Args&)>& spoil) {
    return refused(expected, text, spoil, kLargestWithIndices);
  };
  EXPECT_TRUE(top_k_refused(kInvalid, "k is -1", [](Args& a) { a.k = -1; }));
  EXPECT_TRUE(top_k_refused(SEGSORT_ERROR_UNSUPPORTED, "times k", [](Args& a) { a.k = std::int64_t{1} << 40; }));
  EXPECT_TRUE(top_k_refused(kInvalid, "k_per_segment is null", [](Args& a) { a.k_per_segment = nullptr; }));
  EXPECT_TRUE(top_k_refused(kInvalid, "keys_out overlaps keys_in", [](Args& a) { a.keys_out = moved(a.keys_in, 0); }));
  EXPECT_TRUE(top_k_refused(kInvalid, "overlaps k_per_segment", [](Args& a) { a.k_per_segment = a.values_out; }));
}

TEST_F(DispatchErrors, StridesLengthsAndTheFill) {
  EXPECT_TRUE(refused(kInvalid, "keys_stride must not be set", [](Args& a) { a.keys_stride = 9; }));
  EXPECT_TRUE(refused(kInvalid, "lengths must not be set", [](Args& a) { a.lengths = a.keys_in; }));
  EXPECT_TRUE(refused(kInvalid, "fill must not be set", [](Args& a) { a.fill = &a; }));
  EXPECT_TRUE(refused(kInvalid, "flags has the unknown bits 0x10000", [](Args& a) { a.flags = 1 << 16; }));
  EXPECT_TRUE(refused(
      kInvalid, "SEGSORT_COPY_GAPS must not be set", [](Args& a) { a.flags = SEGSORT_COPY_GAPS; }, kRows));
  EXPECT_TRUE(refused(kInvalid, "reserved", [](Args& a) { a.reserved = 1; }));
  EXPECT_TRUE(refused(
      kInvalid, "values_stride must not be set", [](Args& a) { a.values_stride = 9; }, kRows));
  EXPECT_TRUE(refused(
      SEGSORT_ERROR_UNSUPPORTED, "keys_stride", [](Args& a) { a.keys_stride = INT64_MIN; }, kRows));
  const auto broadcast_with_stride = [](Args& a) {
    a.flags = SEGSORT_BROADCAST_KEYS;
    a.keys_stride = 9;
  };
  EXPECT_TRUE(refused(kInvalid, "keys_stride is 9", broadcast_with_stride, kRows));
  const auto second_row_in_output = [](Args& a) {
    a.keys_stride = -50000;
    a.keys_in = moved(a.values_out, 100000);
  };
  EXPECT_TRUE(refused(kInvalid, "values_out overlaps keys_in", second_row_in_output, kRows));
}

TEST_F(DispatchErrors, Masks) {
  const auto mask_refused = [](segsort_status expected, std::string_view text,
                               const std::function<void(Args&, segsort_mask&)>& spoil) {
    std::array<segsort_mask, SEGSORT_MAX_MASKS + 1> masks{};
    const auto with_two_masks = [&](Args& a) {
      masks.fill({a.keys_in, 0});
      a.masks = masks.data();
      a.num_masks = 2;
      spoil(a, masks[1]);
    };
    return refused(expected, text, with_two_masks, kNullablePairs);
  };
  using Mask = segsort_mask;
  EXPECT_TRUE(mask_refused(SEGSORT_ERROR_UNSUPPORTED, "num_masks is 9", [](Args& a, Mask&) { a.num_masks = 9; }));
  EXPECT_TRUE(mask_refused(kInvalid, "masks is null", [](Args& a, Mask&) { a.masks = nullptr; }));
  EXPECT_TRUE(mask_refused(kInvalid, "masks[1].bits is null", [](Args&, Mask& m) { m.bits = nullptr; }));
  EXPECT_TRUE(mask_refused(kInvalid, "masks[1].bit_offset", [](Args&, Mask& m) { m.bit_offset = -1; }));
  EXPECT_TRUE(mask_refused(kInvalid, "mask_out overlaps masks[1]", [](Args& a, Mask& m) { m.bits = a.mask_out; }));
  EXPECT_TRUE(mask_refused(kInvalid, "mask_out is not aligned",
                           [](Args& a, Mask&) { a.mask_out = static_cast<std::uint32_t*>(moved(a.mask_out, 2)); }));
  EXPECT_TRUE(mask_refused(kInvalid, "null_counts overlaps keys_out",
                           [](Args& a, Mask&) { a.null_counts = static_cast<std::int64_t*>(a.keys_out); }));
}

TEST_F(DispatchErrors, Counts) {
  EXPECT_TRUE(refused(kInvalid, "struct_size", [](Args& a) { a.struct_size = 8; }));
  EXPECT_TRUE(refused(kInvalid, "num_items", [](Args& a) { a.num_items = -1; }));
  EXPECT_TRUE(refused(kInvalid, "num_segments", [](Args& a) { a.num_segments = -1; }));
  EXPECT_TRUE(refused(kInvalid, "max_segment_length", [](Args& a) { a.max_segment_length = -1; }));
  EXPECT_TRUE(refused(SEGSORT_ERROR_UNSUPPORTED, "num_items", [](Args& a) { a.num_items = INT64_MAX; }));
  EXPECT_TRUE(refused(SEGSORT_ERROR_UNSUPPORTED, "num_segments", [](Args& a) { a.num_segments = INT64_MAX; }));
  EXPECT_TRUE(refused(
      kInvalid, "segment_length", [](Args& a) { a.segment_length = -1; }, kRows));
  EXPECT_TRUE(refused(
      kInvalid, "more than num_items", [](Args& a) { ++a.segment_length; }, kRows));
  EXPECT_TRUE(refused(
      kInvalid, "more than num_items", [](Args& a) { a.segment_length = INT64_MAX; }, kRows));
  EXPECT_TRUE(refused(
      kInvalid, "might not fit", [](Args& a) { a.num_items = 2 * (a.segment_length = (1LL << 32) + 1); }, kRows));
}

TEST_F(DispatchErrors, RowsNeedNumItemsUnlessTheyHaveNoItems) {
  EXPECT_TRUE(refused(
      kInvalid, "more than num_items, 0", [](Args& a) { a.num_items = 0; }, kRows));
  EXPECT_TRUE(refused(
      SEGSORT_OK, "", [](Args& a) { a.num_items = a.num_segments = 0; }, kRows));
  EXPECT_TRUE(refused(
      SEGSORT_OK, "", [](Args& a) { a.num_items = a.segment_length = 0; }, kRows));
}

TEST_F(DispatchErrors, MissingAndMisalignedArrays) {
  EXPECT_TRUE(refused(kInvalid, "keys_in is null", [](Args& a) { a.keys_in = nullptr; }));
  EXPECT_TRUE(refused(kInvalid, "keys_out is null", [](Args& a) { a.keys_out = nullptr; }));
  EXPECT_TRUE(refused(kInvalid, "values_in is null", [](Args& a) { a.values_in = nullptr; }));
  EXPECT_TRUE(refused(kInvalid, "values_out is null", [](Args& a) { a.values_out = nullptr; }));
  EXPECT_TRUE(refused(kInvalid, "begin_offsets is null", [](Args& a) { a.begin_offsets = nullptr; }));
  EXPECT_TRUE(refused(kInvalid, "end_offsets is null", [](Args& a) { a.end_offsets = nullptr; }));
  EXPECT_TRUE(refused(kInvalid, "keys_in is not aligned", [](Args& a) { a.keys_in = moved(a.keys_in, 2); }));
  EXPECT_TRUE(refused(kInvalid, "faults is not aligned",
                      [](Args& a) { a.faults = static_cast<std::uint32_t*>(moved(a.faults, 1)); }));
}

TEST_F(DispatchErrors, Overlaps) {
  EXPECT_TRUE(refused(kInvalid, "keys_out overlaps keys_in", [](Args& a) {
    a.num_items = 8;
    a.keys_in = moved(a.keys_out, 4);
  }));
  EXPECT_TRUE(refused(kInvalid, "keys_out overlaps values_in", [](Args& a) { a.values_in = a.keys_out; }));
  EXPECT_TRUE(refused(kInvalid, "values_out overlaps keys_out", [](Args& a) { a.values_out = a.keys_out; }));
  EXPECT_TRUE(
      refused(kInvalid, "values_out overlaps end_offsets", [](Args& a) { a.end_offsets = moved(a.values_out, 40); }));
  EXPECT_TRUE(refused(kInvalid, "scratch overlaps keys_in", [](Args& a) { a.keys_in = moved(a.scratch, 1); }));
  EXPECT_TRUE(refused(kInvalid, "faults overlaps keys_out",
                      [](Args& a) { a.faults = static_cast<std::uint32_t*>(a.keys_out); }));
}

TEST_F(DispatchErrors, Scratch) {
  EXPECT_TRUE(refused(SEGSORT_ERROR_TOO_SMALL, "scratch_size", [](Args& a) { --a.scratch_size; }));
  EXPECT_TRUE(refused(kInvalid, "scratch is null", [](Args& a) { a.scratch = nullptr; }));
}

TEST_F(DispatchErrors, FieldsThatDoNotApply) {
  static const segsort_mask kMask{};
  EXPECT_TRUE(refused(kInvalid, "segment_length", [](Args& a) { a.segment_length = 1; }));
  EXPECT_TRUE(refused(kInvalid, "k must", [](Args& a) { a.k = 1; }));
  EXPECT_TRUE(refused(kInvalid, "k_per_segment", [](Args& a) { a.k_per_segment = a.keys_in; }));
  EXPECT_TRUE(refused(kInvalid, "masks", [](Args& a) { a.masks = &kMask; }));
  EXPECT_TRUE(refused(kInvalid, "num_masks", [](Args& a) { a.num_masks = 1; }));
  EXPECT_TRUE(refused(kInvalid, "mask_out", [](Args& a) { a.mask_out = a.faults; }));
  EXPECT_TRUE(refused(kInvalid, "null_counts", [](Args& a) { a.null_counts = &a.k; }));
  EXPECT_TRUE(refused(kInvalid, "op_state", [](Args& a) { a.op_state = &kMask; }));
  EXPECT_TRUE(refused(
      kInvalid, "values_in", [](Args& a) { a.values_in = a.keys_in; }, kKeysOnly));
  EXPECT_TRUE(refused(
      kInvalid, "keys_out", [](Args& a) { a.keys_out = a.scratch; }, kRows));
  EXPECT_TRUE(refused(
      kInvalid, "begin_offsets", [](Args& a) { a.begin_offsets = a.keys_in; }, kRows));
  EXPECT_TRUE(refused(
      kInvalid, "max_segment_length", [](Args& a) { a.max_segment_length = 5; }, kRows));
}

TEST_F(DispatchErrors, ANewerStructWithNothingNewSetIsFine) {
  const Input input = make_input(kPairs, {100}, Keys::kSmooth);
  const Dispatch dispatch(kPairs, input);
  struct {
    Args args;
    std::uint64_t newer;
  } grown{dispatch.args, 0};
  grown.args.struct_size = sizeof(grown);
  check(segsort_dispatch(handle_for(kPairs), &grown.args, nullptr));
  EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output()));
}

}  // namespace
}  // namespace test
