// Blobs with real kernels. test/on_fake/ has the damaged ones.
#include <algorithm>

#include "format_1_blob.h"
#include "format_2_blob.h"
#include "support/dispatch.h"

namespace test {
namespace {

using Blobs = DeviceTest;

// The fixtures are for sm_90. Any other failure to load is the test's.
bool lacks_device_for(const segsort_handle* handle) {
  const segsort_status status = segsort_load(handle, nullptr);
  return !on_simulator() && (status == SEGSORT_ERROR_NO_DEVICE || status == SEGSORT_ERROR_INCOMPATIBLE);
}

TEST_F(Blobs, ACopySortsAndNoUseChangesTheBytes) {
  const Handle original = build(kPairs.desc());
  const std::string blob = blob_of(original.get());
  const Handle copy = from_blob(blob);
  EXPECT_STREQ(segsort_describe(copy.get()), segsort_describe(original.get()));

  const Input input = make_input(kPairs, {9, 900, 9000}, Keys::kSmooth);
  for (const segsort_handle* handle : {original.get(), copy.get()}) {
    const Dispatch dispatch(kPairs, input, handle);
    check(dispatch.run());
    EXPECT_TRUE(matches_reference(kPairs, input, dispatch.output()));
    EXPECT_TRUE(blob_of(handle) == blob);
  }
}

TEST(BlobBytes, AreTheSameWhenAHandlesDescIsCompiledAgain) {
  const segsort_code code = source(R"(
    static __device__ int twice(int key) { return 2 * key; }
    extern "C" __device__ bool my_less(int a, int b) { return twice(a) < twice(b); })");
  const Config config{.flags = SEGSORT_BUILD_NO_CACHE, .arch = 90};
  segsort_build_desc desc = config.desc();
  desc.less = {"my_less", SEGSORT_CALL_BY_VALUE};
  desc.code = &code;
  desc.num_code = 1;
  const Handle first = build(desc);
  SEGSORT_INIT(desc);
  check(segsort_get_desc(first.get(), &desc));
  desc.flags |= SEGSORT_BUILD_NO_CACHE;
  EXPECT_TRUE(blob_of(build(desc).get()) == blob_of(first.get()));
  EXPECT_TRUE(fails_with(segsort_get_desc(nullptr, &desc), SEGSORT_ERROR_INVALID_ARGUMENT, "handle"));
  desc.struct_size = 0;
  EXPECT_TRUE(fails_with(segsort_get_desc(first.get(), &desc), SEGSORT_ERROR_INVALID_ARGUMENT, "struct_size"));
}

// The fixture must never change: it stands for every blob that format 1 was ever written in. It is for sm_90, with
// i32 keys and offsets and u32 values, descending by the C++ projection key % *divisor. Its kernels are no release's.
TEST(BlobOfFormat1, OpensAndSorts) {
  const Handle handle = from_blob({reinterpret_cast<const char*>(format_1_blob), sizeof(format_1_blob)});
  EXPECT_NE(std::string(segsort_describe(handle.get())).find(R"("archs": [90])"), std::string::npos);
  if (lacks_device_for(handle.get())) GTEST_SKIP() << segsort_last_error();

  const int divisor = 10;
  Dispatch dispatch(kPairs, input_of(kPairs, bytes_of<int>({21, 9, 31, 15, 4, 7}), {{0, 4}, {4, 6}}), handle.get());
  dispatch.args.op_state = &divisor;
  check(dispatch.run());
  EXPECT_EQ(elements_of<int>(dispatch.output().keys), (std::vector{9, 15, 21, 31, 7, 4}));
  EXPECT_EQ(elements_of<int>(dispatch.output().values), (std::vector{1, 3, 0, 2, 5, 4}));
}

// Likewise: the largest i32 keys by position, with i32 positions, of rows whose lengths a reader gives as 4 - 3 * row.
TEST(BlobOfFormat2, OpensAndSelects) {
  const Handle handle = from_blob({reinterpret_cast<const char*>(format_2_blob), sizeof(format_2_blob)});
  if (lacks_device_for(handle.get())) GTEST_SKIP() << segsort_last_error();

  const Config config{
      .algorithm = SEGSORT_TOP_K, .value = {SEGSORT_I32}, .offset = SEGSORT_NONE, .index = SEGSORT_INDEX_IN_SEGMENT};
  Input input = input_of(config, bytes_of<int>({5, 1, 7, 3, 2, 9, 9, 9}), {{0, 4}, {4, 8}});
  input.k = 2;
  input.fill = bytes_of<int>({-7});
  const Dispatch dispatch(config, input, handle.get());
  check(dispatch.run());
  EXPECT_EQ(elements_of<int>(dispatch.output().keys), (std::vector{5, 7, 2, -7}));
  EXPECT_EQ(elements_of<int>(dispatch.output().values), (std::vector{0, 2, 0, -1}));
}

}  // namespace
}  // namespace test
