// Compiling for the real targets, which needs no GPU.
#include "support/dispatch.h"

namespace test {
namespace {

// Each kernel asserts, as it compiles, that its storage is within the shared memory that the tuning gave it.
class Targets : public testing::TestWithParam<std::uint32_t> {};

TEST_P(Targets, Compile) {
  const std::vector<Config> configs{
      kKeysOnly,
      kPairs,
      kWideArgsort,
      {.algorithm = SEGSORT_TOP_K, .key = {SEGSORT_F32}, .value = {SEGSORT_U64}, .null_order = SEGSORT_NULLS_FIRST},
      {.key = {SEGSORT_I128}, .value = {SEGSORT_BYTES, 256, 8}},
      {.key = {SEGSORT_F16}, .value = {SEGSORT_U8}, .offset = SEGSORT_NONE}};
  Config config = configs[(GetParam() / 2 + 2) % configs.size()];
  config.arch = GetParam();
  const std::string description = segsort_describe(build(config.desc()).get());
  EXPECT_NE(description.find("\"archs\": [" + std::to_string(config.arch) + "]"), std::string::npos) << description;
}

INSTANTIATE_TEST_SUITE_P(, Targets, testing::Values(75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121),
                         testing::PrintToStringParamName());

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
