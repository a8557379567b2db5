// Handles for other GPUs than the one at hand, or with none.
#include "support/dispatch.h"

namespace test {
namespace {

TEST(SeveralTargets, AreDescribedAndLoadOnlyWhereOneFits) {
  const std::uint32_t archs[] = {120, 75, 120};
  segsort_build_desc desc = kKeysOnly.desc();
  desc.archs = archs;
  desc.num_archs = 3;
  const Handle handle = build(desc);
  const std::string description = segsort_describe(handle.get());
  EXPECT_EQ(
      description.find(R"({"backend": "cuda", "archs": [75, 120], "algorithm": "sort", "keys": {"type": "u32", )"), 0)
      << description;

  const segsort_status status = segsort_load(handle.get(), nullptr);
  if (!has_device()) {
    EXPECT_TRUE(fails_with(status, SEGSORT_ERROR_NO_DEVICE, "driver"));
  } else if (status != SEGSORT_OK) {
    EXPECT_TRUE(fails_with(status, SEGSORT_ERROR_INCOMPATIBLE, "sm_75, sm_120, and the device is sm_"));
  }
}

TEST(NoDevice, ABuildForTheCurrentOneSaysWhatToDo) {
  if (has_device()) GTEST_SKIP() << "there is a GPU";
  const segsort_build_desc desc = kKeysOnly.desc();
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_NO_DEVICE, "set archs"));
}

}  // namespace
}  // namespace test
