// The layer for programs that were written for CCCL's C library.
#include <cccl/c/segmented_sort.h>
#include <cccl/c/serialization.h>
#include <cccl/c/serialization_diagnostics.h>

#include <utility>

#include "common/device.h"
#include "support/dispatch.h"

namespace test {
namespace {

using Build = cccl_device_segmented_sort_build_result_t;

static_assert(offsetof(cccl_value_t, type) == 0 && offsetof(cccl_value_t, state) == sizeof(cccl_type_info));

cccl_iterator_t pointer(const void* address, cccl_type_enum type, std::size_t size) {
  return {.type = CCCL_POINTER, .value_type = {size, size, type}, .state = const_cast<void*>(address)};
}

// The arrays of a dispatch of kPairs, as CCCL's iterators.
class Cccl : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    arrays_ = std::make_unique<Dispatch>(kPairs, input_);
    const segsort_dispatch_args& args = arrays_->args;
    keys_ = {pointer(args.keys_in, CCCL_FLOAT32, 4), pointer(args.keys_out, CCCL_FLOAT32, 4)};
    values_ = {pointer(args.values_in, CCCL_UINT32, 4), pointer(args.values_out, CCCL_UINT32, 4)};
    offsets_ = {pointer(args.begin_offsets, CCCL_INT32, 4), pointer(args.end_offsets, CCCL_INT32, 4)};
  }

  void TearDown() override { EXPECT_EQ(cccl_device_segmented_sort_cleanup(&build_), CUDA_SUCCESS); }

  CUresult compile(cccl_sort_order_t order = CCCL_ASCENDING) {
    return cccl_device_segmented_sort_compile(&build_, order, keys_[0], values_[0], offsets_[0], offsets_[1],
                                              device_arch() / 10, device_arch() % 10, nullptr, nullptr, nullptr,
                                              nullptr, nullptr);
  }

  CUresult call(void* temp, std::size_t& bytes, int* selector, std::uint64_t segments = 4) const {
    return cccl_device_segmented_sort(build_, temp, &bytes, keys_[0], keys_[1], values_[0], values_[1],
                                      input_.num_items, segments, offsets_[0], offsets_[1], false, selector, nullptr);
  }

  Output run() const {
    std::size_t bytes = 0;
    int selector = -1;
    EXPECT_EQ(call(nullptr, bytes, &selector), CUDA_SUCCESS);
    EXPECT_EQ(selector, 0);
    const DeviceBytes temp(bytes + 1);
    EXPECT_EQ(call(temp.data() + 1, bytes, &selector), CUDA_SUCCESS) << cccl_serialization_last_error();
    EXPECT_EQ(selector, 1);
    return arrays_->output();
  }

  const Input input_ = make_input(kPairs, {5, 0, 700, 10000}, Keys::kFew);
  std::unique_ptr<Dispatch> arrays_;
  std::array<cccl_iterator_t, 2> keys_{}, values_{}, offsets_{};
  Build build_{};
};

TEST_F(Cccl, BlobsComeBackAndSortPairs) {
  ASSERT_EQ(compile(), CUDA_SUCCESS);
  void* blob = nullptr;
  std::size_t size = 0;
  ASSERT_EQ(cccl_device_segmented_sort_serialize(&build_, &blob, &size), CUDA_SUCCESS);
  EXPECT_EQ(cccl_device_segmented_sort_link_ltoir(&build_, nullptr, nullptr, 0), CUDA_ERROR_INVALID_VALUE);
  cccl_device_segmented_sort_cleanup(&build_);

  EXPECT_EQ(cccl_serialization_validate_blob(blob, size), CUDA_SUCCESS);
  EXPECT_EQ(cccl_serialization_validate_blob(blob, size - 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cccl_device_segmented_sort_deserialize(&build_, blob, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cccl_device_segmented_sort_deserialize(&build_, blob, size - 1), CUDA_ERROR_UNKNOWN);
  EXPECT_NE(std::string_view(cccl_serialization_last_error()).find("truncated"), std::string_view::npos);
  EXPECT_EQ(cccl_device_segmented_sort_load(&build_), CUDA_ERROR_INVALID_VALUE);

  ASSERT_EQ(cccl_device_segmented_sort_deserialize(&build_, blob, size), CUDA_SUCCESS);
  cccl_serialization_buffer_free(blob);
  EXPECT_EQ(build_.cc, device_arch());
  EXPECT_EQ(build_.payload_kind, CCCL_PAYLOAD_CUBIN);
  EXPECT_EQ(build_.payload_size, size);
  EXPECT_EQ(cccl_device_segmented_sort_load(&build_), CUDA_SUCCESS);
  EXPECT_TRUE(matches_reference(kPairs, input_, run()));
}

TEST_F(Cccl, NullValuesAtBuildMeanKeysOnlyAndOffsetsMayHaveAnyIntegerTypes) {
  const DeviceBytes begins(bytes_of<std::int16_t>({0, 5, 5, 705}));
  const DeviceBytes ends(bytes_of<std::uint64_t>({5, 5, 705, 10705}));
  offsets_ = {pointer(begins.data(), CCCL_INT16, 2), pointer(ends.data(), CCCL_UINT64, 8)};
  void* const values = std::exchange(values_[0].state, nullptr);
  ASSERT_EQ(compile(CCCL_DESCENDING), CUDA_SUCCESS);
  values_[0].state = values;
  Output output = run();
  EXPECT_EQ(std::exchange(output.values, {}), Bytes(input_.values.size(), kUnwritten));
  EXPECT_TRUE(matches_reference({.key = {SEGSORT_F32}, .order = SEGSORT_DESCENDING}, input_, output));
}

TEST_F(Cccl, BadArgumentsGiveCcclsCodes) {
  offsets_[1].type = CCCL_ITERATOR;
  EXPECT_EQ(compile(), CUDA_ERROR_UNKNOWN);
  EXPECT_STREQ(cccl_serialization_last_error(), "end_offsets must be a pointer");
  offsets_[1].type = CCCL_POINTER;
  EXPECT_EQ(cccl_device_segmented_sort_compile(&build_, CCCL_ASCENDING, keys_[0], values_[0], offsets_[0], offsets_[1],
                                               8, 10, nullptr, nullptr, nullptr, nullptr, nullptr),
            CUDA_ERROR_UNKNOWN);
  ASSERT_EQ(compile(), CUDA_SUCCESS);

  std::size_t bytes = 0;
  int selector = -1;
  EXPECT_EQ(call(nullptr, bytes, nullptr), CUDA_ERROR_UNKNOWN);
  EXPECT_EQ(call(nullptr, bytes, &selector, 0), CUDA_SUCCESS);
  EXPECT_EQ(bytes, 1);
  const DeviceBytes temp(bytes);
  EXPECT_EQ(call(temp.data(), bytes, &selector), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(call(temp.data(), bytes, &selector, 0), CUDA_SUCCESS);
  EXPECT_EQ(selector, 0);
  keys_[0].type = CCCL_ITERATOR;
  EXPECT_EQ(call(nullptr, bytes, &selector), CUDA_ERROR_UNKNOWN);
  const std::string top_k = blob_of(handle_for(kLargestWithIndices));
  EXPECT_EQ(cccl_serialization_validate_blob(top_k.data(), top_k.size()), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cccl_device_segmented_sort_deserialize(&build_, top_k.data(), top_k.size()), CUDA_ERROR_UNKNOWN);
  EXPECT_EQ(cccl_device_segmented_sort_cleanup(nullptr), CUDA_ERROR_INVALID_VALUE);
}

}  // namespace
}  // namespace test
