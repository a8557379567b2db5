// Compiling for the real targets, which needs no GPU.
#include "support/dispatch.h"

namespace test {
namespace {

const Config kTopPairs{
    .algorithm = SEGSORT_TOP_K, .key = {SEGSORT_F32}, .value = {SEGSORT_U64}, .null_order = SEGSORT_NULLS_FIRST};
const Config kWidest{.key = {SEGSORT_I128}, .value = {SEGSORT_BYTES, 256, 8}};
const Config kNarrowRows{.key = {SEGSORT_F16}, .value = {SEGSORT_U8}, .offset = SEGSORT_NONE};

Config on(std::uint32_t arch, Config config) {
  config.arch = arch;
  return config;
}

// Each kernel asserts, as it compiles, that its storage fits the chip.
using Targets = testing::TestWithParam<Config>;

TEST_P(Targets, Compile) {
  const std::string description = segsort_describe(build(GetParam().desc()).get());
  EXPECT_NE(description.find("\"archs\": [" + std::to_string(GetParam().arch) + "]"), std::string::npos) << description;
}

INSTANTIATE_TEST_SUITE_P(, Targets,
                         testing::Values(on(75, kTopPairs), on(75, kWidest), on(80, kKeysOnly), on(86, kTopPairs),
                                         on(87, kWideArgsort), on(88, kWidest), on(89, kNarrowRows),
                                         on(90, kNarrowRows), on(100, kWidest), on(103, kNarrowRows),
                                         on(110, kTopPairs), on(120, kWideArgsort), on(121, kPairs), on(75, kQuantiles),
                                         on(80, kAverageRanks), on(90, kTwoColumns), on(120, kUniqueKeys)),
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
