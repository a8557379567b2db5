// Kernels that come with the library. No compilers can be found, so a build that succeeds has taken those.
#include "blob/shipped.h"

#include "fake_cuda.h"
#include "support/environment.h"
#include "support/operator_configs.h"
#include "support/status.h"

namespace test {
namespace {

class Shipped : public testing::Test {
 protected:
  void TearDown() override { fake_cuda::state().driver_version = 13000; }

  // Each kernel's bytes say whose they are.
  void ship(const std::vector<Config>& configs, std::uint32_t generation = 12) {
    const ScopedVariable anywhere("SEGSORT_CUDA_PATH", nullptr);
    std::vector<segsort::Blob> blobs;
    for (Config config : configs) {
      const std::string name = name_of(config);
      config.flags |= SEGSORT_BUILD_NO_CACHE;
      segsort::Blob& blob = blobs.emplace_back(segsort::read_blob(blob_of(build(config.desc()).get())));
      std::ranges::fill(blob.kernels, name);
    }
    segsort::write_shipped(folder_.path(), blobs, generation);
  }

  static std::vector<std::string> kernels_of(const Handle& handle) {
    return segsort::read_blob(blob_of(handle.get())).kernels;
  }

  static testing::AssertionResult needs_compilers(const segsort_build_desc& desc) {
    segsort_handle* handle = nullptr;
    return fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_COMPILE, "found no NVRTC");
  }

  const ScopedFolder folder_;
  const ScopedVariable kernels_{"SEGSORT_KERNELS_DIR", folder_.path()};
  const ScopedVariable nowhere_{"SEGSORT_CUDA_PATH", (folder_ / "cuda").c_str()};
};

TEST_F(Shipped, EachDescriptionGetsItsOwn) {
  const std::vector<Config> configs{kKeysOnly, {.order = SEGSORT_DESCENDING}, kNullableKeys, kPairs, kUniqueKeys};
  ship(configs);
  EXPECT_EQ(folder_.files().size(), 3);
  for (const Config& config : configs) {
    for (const std::string& kernel : kernels_of(build(config.desc()))) EXPECT_EQ(kernel, name_of(config));
  }
  EXPECT_TRUE(needs_compilers(Config{.offset = SEGSORT_I64}.desc()));
  EXPECT_TRUE(needs_compilers(kWideArgsort.desc()));
}

TEST_F(Shipped, ValuesOfOneSizeShareThemAndKeepTheirDescription) {
  ship({kPairs});
  const Handle handle = build(Config{.key = {SEGSORT_F32}, .value = {SEGSORT_I32}}.desc());
  EXPECT_EQ(kernels_of(handle).front(), name_of(kPairs));
  EXPECT_EQ(segsort::read_blob(blob_of(handle.get())).recipe.spec.value.kind, SEGSORT_I32);
}

TEST_F(Shipped, ThoseForAnyKServeASmallOne) {
  Config top_k{.algorithm = SEGSORT_TOP_K};
  ship({top_k});
  const std::size_t all = kernels_of(build(top_k.desc())).size();
  top_k.flags = SEGSORT_BUILD_SMALL_K;
  EXPECT_LT(kernels_of(from_blob(blob_of(build(top_k.desc()).get()))).size(), all);
}

TEST_F(Shipped, AStandInServesOtherColumnsAndNeverCompiles) {
  Config config{.key = {}, .flags = SEGSORT_BUILD_STAND_IN, .columns = {{{SEGSORT_I32}}}};
  ship({config});
  config.columns = {{{SEGSORT_F64}, SEGSORT_DESCENDING}, {{SEGSORT_I8}}, {{SEGSORT_F16}}};
  EXPECT_NO_THROW(from_blob(blob_of(build(config.desc()).get())));

  const auto is_refused = [&](std::string_view words) {
    const segsort_build_desc desc = config.desc();
    segsort_handle* handle = nullptr;
    return fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_UNSUPPORTED, words);
  };
  config.offset = SEGSORT_I64;
  EXPECT_TRUE(is_refused("no stand-in is shipped"));
  config.columns.push_back({{SEGSORT_I64}});
  EXPECT_TRUE(is_refused("128 in all"));
}

TEST_F(Shipped, EveryArchitectureNeedsItsOwn) {
  const Config older{.arch = 80};
  const Config newer{.arch = 90};
  ship({older, newer});
  segsort_build_desc desc = kKeysOnly.desc();
  const std::array<std::uint32_t, 3> archs{90, 80, 86};
  desc.archs = archs.data();
  desc.num_archs = 2;
  const std::vector<std::string> kernels = kernels_of(build(desc));
  EXPECT_EQ(kernels.front(), name_of(older));
  EXPECT_EQ(kernels.back(), name_of(newer));
  desc.num_archs = 3;
  EXPECT_TRUE(needs_compilers(desc));
}

TEST_F(Shipped, NoneGoWhereADriverMayBeTooOld) {
  ship({kKeysOnly}, 13);
  EXPECT_NO_THROW(build(kKeysOnly.desc()));
  EXPECT_TRUE(needs_compilers(Config{.arch = 90}.desc()));
  ship({kPairs}, 12);
  fake_cuda::state().driver_version = 12040;
  EXPECT_TRUE(needs_compilers(kKeysOnly.desc()));
  EXPECT_NO_THROW(build(kPairs.desc()));
}

TEST_F(Shipped, OperatorsDumpsAndBuildsWithNoCacheCompile) {
  ship({kKeysOnly, kLessPairs});
  EXPECT_TRUE(needs_compilers(kLessPairs.desc()));
  EXPECT_TRUE(needs_compilers(Config{.flags = SEGSORT_BUILD_NO_CACHE}.desc()));
  const ScopedVariable dump("SEGSORT_DUMP_DIR", folder_.path());
  EXPECT_TRUE(needs_compilers(kKeysOnly.desc()));
}

TEST_F(Shipped, AnotherReleasesBlobTakesThem) {
  ship({kKeysOnly});
  segsort::Blob blob = segsort::read_blob(blob_of(build(kKeysOnly.desc()).get()));
  --blob.maker.version;
  blob.kernels.clear();
  EXPECT_EQ(kernels_of(from_blob(segsort::write_blob(blob))).front(), name_of(kKeysOnly));
}

TEST_F(Shipped, ADamagedArchiveIsAMiss) {
  ship({kKeysOnly});
  const std::filesystem::path archive = folder_.files().at(0);
  const std::string good = contents_of(archive);
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] ^= 1;
    for (const std::string& bad : {changed, good.substr(0, at)}) {
      std::ofstream(archive, std::ios::binary) << bad;
      EXPECT_TRUE(needs_compilers(kKeysOnly.desc())) << at;
    }
  }
}

}  // namespace
}  // namespace test
