// Handles for other GPUs than the one at hand, or with none.
#include <algorithm>

#include "backend/cuda/compiler_libraries.h"
#include "support/dispatch.h"

namespace test {
namespace {

TEST(SeveralTargets, AreDescribedAndLoadOnlyWhereOneFits) {
  const std::uint32_t archs[] = {120, 75, 120};
  segsort_build_desc desc = Config{.key = {SEGSORT_U8}}.desc();
  desc.archs = archs;
  desc.num_archs = 3;
  const Handle handle = build(desc);
  const std::string description = segsort_describe(handle.get());
  EXPECT_EQ(description.find(R"({"backend": "cuda", "archs": [75, 120], "algorithm": "sort", "keys": {"type": "u8", )"),
            0)
      << description;

  const segsort_status status = segsort_load(handle.get(), nullptr);
  if (!has_device()) {
    EXPECT_TRUE(fails_with(status, SEGSORT_ERROR_NO_DEVICE, "driver"));
  } else if (status != SEGSORT_OK) {
    EXPECT_TRUE(fails_with(status, SEGSORT_ERROR_INCOMPATIBLE, "sm_75, sm_120, and the device is sm_"));
  }
}

TEST(Kernels, AreTheSameAfterSomeoneElsesDebugCompile) {
  const Config config{.key = {SEGSORT_U8}, .offset = SEGSORT_NONE, .flags = SEGSORT_BUILD_NO_CACHE, .arch = 75};
  const std::string before = blob_of(build(config.desc()).get());

  const auto places = segsort::backend::places_of("nvrtc");
  const auto& theirs = *segsort::backend::open_nvrtc(*std::ranges::find_if(places, segsort::backend::open_nvrtc));
  nvrtcProgram program = nullptr;
  const char* const option = "-G";
  theirs.nvrtcCreateProgram(&program, "__global__ void nothing() {}", "theirs", 0, nullptr, nullptr);
  ASSERT_EQ(theirs.nvrtcCompileProgram(program, 1, &option), NVRTC_SUCCESS);
  theirs.nvrtcDestroyProgram(&program);
  EXPECT_TRUE(blob_of(build(config.desc()).get()) == before);
}

TEST(NoDevice, ABuildForTheCurrentOneSaysWhatToDo) {
  if (has_device()) GTEST_SKIP() << "there is a GPU";
  const segsort_build_desc desc = kKeysOnly.desc();
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_NO_DEVICE, "set archs"));
}

}  // namespace
}  // namespace test
