// The blob format. The fake's kernels are a few bytes each, so every byte can be tried.
#include <cstring>

#include "blob/blob.h"
#include "blob/digest.h"
#include "fake_cuda.h"
#include "format_1_blob.h"
#include "format_2_blob.h"
#include "support/environment.h"
#include "support/operator_configs.h"
#include "support/status.h"

namespace test {
namespace {

segsort_status try_blob(std::string_view blob) {
  const std::vector<char> exact(blob.begin(), blob.end());
  segsort_handle* handle = nullptr;
  const segsort_status status = segsort_deserialize(exact.data(), exact.size(), &handle);
  segsort_cleanup(handle);
  return status;
}

std::string resealed(std::string blob) {
  blob.resize(blob.size() - segsort::kDigestSize);
  return blob + segsort::digest_of(blob);
}

class BlobFormat : public testing::Test {
 protected:
  const ScopedVariable no_cache_{"SEGSORT_CACHE_MAX_BYTES", "0"};
  const Handle handle_ = build(kPairs.desc());
  std::string blob_ = blob_of(handle_.get());
};

TEST_F(BlobFormat, EveryTruncationAndEveryChangedBitIsBad) {
  for (std::size_t size = 0; size < blob_.size(); ++size)
    ASSERT_EQ(try_blob(blob_.substr(0, size)), SEGSORT_ERROR_BAD_BLOB) << size;
  EXPECT_EQ(try_blob(blob_ + '\0'), SEGSORT_ERROR_BAD_BLOB);
  for (std::size_t bit = 0; bit < 8 * blob_.size(); ++bit) {
    std::string changed = blob_;
    changed[bit / 8] ^= static_cast<char>(1 << bit % 8);
    ASSERT_EQ(try_blob(changed), SEGSORT_ERROR_BAD_BLOB) << bit;
  }
}

TEST_F(BlobFormat, ANewerFormatIsIncompatible) {
  ++blob_[8];
  EXPECT_TRUE(fails_with(try_blob(resealed(blob_)), SEGSORT_ERROR_INCOMPATIBLE, "format 3"));
}

TEST_F(BlobFormat, HugeLengthsPastTheChecksumAreNotTrusted) {
  for (std::size_t at = 20; at + 8 + segsort::kDigestSize <= blob_.size(); ++at) {
    const segsort_status status = try_blob(resealed(std::string(blob_).replace(at, 8, 8, '\xff')));
    ASSERT_TRUE(status == SEGSORT_OK || status == SEGSORT_ERROR_BAD_BLOB || status == SEGSORT_ERROR_UNSUPPORTED) << at;
  }
}

TEST_F(BlobFormat, OurKernelsAreNotCompiledAgainAndOthersAre) {
  const auto compiles_for = [&](const std::string& blob) {
    const int before = fake_cuda::state().compiles;
    EXPECT_TRUE(blob_of(from_blob(blob).get()) == blob_);
    return fake_cuda::state().compiles - before;
  };
  EXPECT_EQ(compiles_for(blob_), 0);
  const segsort::Blob ours = segsort::read_blob(blob_);
  const segsort::Maker& maker = ours.maker;
  for (const segsort::Maker& other : {segsort::Maker{"simulator", maker.version, maker.kernels_digest},
                                      segsort::Maker{maker.backend, maker.version + 1, maker.kernels_digest},
                                      segsort::Maker{maker.backend, maker.version, "another digest"}}) {
    const std::string foreign = segsort::write_blob({ours.recipe, other, {"anything"}});
    EXPECT_GT(compiles_for(foreign), 0);
    fake_cuda::state().calls_until_failure = 0;
    EXPECT_EQ(try_blob(foreign), SEGSORT_ERROR_COMPILE);
  }
}

TEST_F(BlobFormat, HoldsEveryDescriptionForSeveralArchitectures) {
  const std::uint32_t archs[] = {75, 90, 120};
  for (const Config& config : kOperatorConfigs) {
    segsort_build_desc desc = config.desc();
    desc.archs = archs;
    desc.num_archs = std::size(archs);
    const Handle original = build(desc);
    const Handle copy = from_blob(blob_of(original.get()));
    EXPECT_STREQ(segsort_describe(copy.get()), segsort_describe(original.get()));
    EXPECT_TRUE(blob_of(copy.get()) == blob_of(original.get()));
  }
}

TEST_F(BlobFormat, IsStillWrittenAsTheFixtureWas) {
  const std::string fixture(reinterpret_cast<const char*>(format_2_blob), sizeof(format_2_blob));
  EXPECT_TRUE(segsort::write_blob(segsort::read_blob(fixture)) == fixture);
}

TEST_F(BlobFormat, Format1LosesNothingWhenWrittenAgain) {
  const std::string fixture(reinterpret_cast<const char*>(format_1_blob), sizeof(format_1_blob));
  // Format 2 has an empty type and an empty operator more, and then no method, result or columns.
  std::string expected = std::string(fixture).insert(0x16b, 12, '\0').insert(0xf4, 20, '\0').insert(0x70, 12, '\0');
  expected[8] = 2;
  const std::uint64_t size = expected.size();
  std::memcpy(&expected[12], &size, sizeof(size));
  EXPECT_TRUE(segsort::write_blob(segsort::read_blob(fixture)) == resealed(expected));
}

TEST_F(BlobFormat, HoldsMethodsResultsAndColumns) {
  const auto ends_with = [](const Config& config, const std::vector<std::uint32_t>& numbers) {
    const Handle original = build(config.desc());
    const std::string blob = blob_of(original.get());
    EXPECT_STREQ(segsort_describe(from_blob(blob).get()), segsort_describe(original.get()));
    segsort_build_desc desc{sizeof(desc)};
    check(segsort_get_desc(original.get(), &desc));
    EXPECT_TRUE(blob_of(build(desc).get()) == blob);
    return segsort::recipe_bytes(segsort::read_blob(blob).recipe)
        .ends_with({reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size()});
  };
  EXPECT_TRUE(ends_with(kQuantiles, {90, 4, 14, 0}));
  EXPECT_TRUE(ends_with(kAverageRanks, {90, 4, 15, 0}));
  EXPECT_TRUE(ends_with(kTwoColumns, {90, 0, 0, 2, 3, 1, 0, 2, 14, 0, 0, 0}));
}

// In 0.2, the default for quantiles was that NaNs are the greatest keys.
TEST_F(BlobFormat, QuantilesOfAnOldBlobStillCountNansAsKeys) {
  const auto nan_order_after = [](bool descending, std::uint32_t stored) {
    segsort::Blob blob = segsort::read_blob(blob_of(build(kQuantiles.desc()).get()));
    blob.recipe.spec.descending = descending;
    blob.recipe.spec.nan_order = stored;
    blob.maker.version = 200;
    segsort_build_desc desc{sizeof(desc)};
    check(segsort_get_desc(from_blob(segsort::write_blob(blob)).get(), &desc));
    return desc.nan_order;
  };
  EXPECT_EQ(nan_order_after(false, SEGSORT_NAN_GREATEST), SEGSORT_NAN_LAST);
  EXPECT_EQ(nan_order_after(true, SEGSORT_NAN_GREATEST), SEGSORT_NAN_FIRST);
  EXPECT_EQ(nan_order_after(false, SEGSORT_NAN_PROPAGATE), SEGSORT_NAN_PROPAGATE);
}

TEST_F(BlobFormat, ASmallBufferIsLeftAloneAndTheSizeGiven) {
  std::string buffer(blob_.size() - 1, 'x');
  std::size_t size = 0;
  EXPECT_TRUE(fails_with(segsort_serialize(handle_.get(), buffer.data(), buffer.size(), &size), SEGSORT_ERROR_TOO_SMALL,
                         "capacity"));
  EXPECT_EQ(size, blob_.size());
  EXPECT_EQ(buffer, std::string(buffer.size(), 'x'));
  EXPECT_TRUE(
      fails_with(segsort_serialize(handle_.get(), nullptr, 0, nullptr), SEGSORT_ERROR_INVALID_ARGUMENT, "size"));
}

}  // namespace
}  // namespace test
