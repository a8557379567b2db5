// A bad description gets its status and a message that names the field.
#include <functional>
#include <thread>

#include "support/dispatch.h"

namespace test {
namespace {

using Desc = segsort_build_desc;

constexpr segsort_status kInvalid = SEGSORT_ERROR_INVALID_ARGUMENT;
constexpr segsort_status kUnsupported = SEGSORT_ERROR_UNSUPPORTED;

testing::AssertionResult refused(segsort_status expected, std::string_view field,
                                 const std::function<void(Desc&)>& spoil) {
  Desc desc = kKeysOnly.desc();
  spoil(desc);
  auto* handle = reinterpret_cast<segsort_handle*>(&desc);
  const segsort_status status = segsort_build(&desc, &handle);
  return handle != nullptr ? testing::AssertionFailure() << "the handle is not null"
                           : fails_with(status, expected, field);
}

TEST(BuildErrors, Types) {
  EXPECT_TRUE(refused(kInvalid, "keys.type.kind", [](Desc& d) { d.keys.type.kind = SEGSORT_NONE; }));
  EXPECT_TRUE(refused(kInvalid, "keys.type.kind", [](Desc& d) { d.keys.type.kind = SEGSORT_TIME + 1; }));
  EXPECT_TRUE(refused(kInvalid, "keys.type.size", [](Desc& d) { d.keys.type.size = 4; }));
  EXPECT_TRUE(refused(kInvalid, "keys.type.alignment", [](Desc& d) { d.keys.type.alignment = 4; }));
  EXPECT_TRUE(refused(kInvalid, "keys.type.reserved", [](Desc& d) { d.keys.type.reserved = 1; }));
  EXPECT_TRUE(refused(kInvalid, "less or project", [](Desc& d) { d.keys.type = {SEGSORT_BYTES, 8, 4, 0}; }));
  EXPECT_TRUE(refused(kInvalid, "values.type.size", [](Desc& d) { d.values.type = {SEGSORT_BYTES, 0, 1, 0}; }));
  EXPECT_TRUE(refused(kInvalid, "values.type.size", [](Desc& d) { d.values.type = {SEGSORT_BYTES, 6, 4, 0}; }));
  EXPECT_TRUE(refused(kInvalid, "values.type.alignment", [](Desc& d) { d.values.type = {SEGSORT_BYTES, 6, 3, 0}; }));
  EXPECT_TRUE(refused(kInvalid, "values.type.alignment", [](Desc& d) { d.values.type = {SEGSORT_BYTES, 6, 0, 0}; }));
  EXPECT_TRUE(refused(kUnsupported, "values.type.size", [](Desc& d) { d.values.type = {SEGSORT_BYTES, 257, 1, 0}; }));
  EXPECT_TRUE(refused(kInvalid, "offsets.type", [](Desc& d) { d.offsets.type.kind = SEGSORT_I16; }));
  EXPECT_TRUE(refused(kInvalid, "offsets.type", [](Desc& d) { d.offsets.type.kind = SEGSORT_F32; }));
}

TEST(BuildErrors, Choices) {
  EXPECT_TRUE(refused(kInvalid, "algorithm", [](Desc& d) { d.algorithm = 99; }));
  EXPECT_TRUE(refused(kInvalid, "flags", [](Desc& d) { d.flags = 8; }));
  EXPECT_TRUE(refused(kInvalid, "order", [](Desc& d) { d.order = 2; }));
  EXPECT_TRUE(refused(kInvalid, "nan_order", [](Desc& d) { d.nan_order = 4; }));
  EXPECT_TRUE(refused(kInvalid, "null_order", [](Desc& d) { d.null_order = 3; }));
  EXPECT_TRUE(refused(kInvalid, "cache_dir", [](Desc& d) { d.cache_dir = ""; }));
  EXPECT_TRUE(refused(kInvalid, "index", [](Desc& d) { d.index = 3; }));
}

TEST(BuildErrors, FieldsThatDoNotApply) {
  EXPECT_TRUE(refused(kInvalid, "values.type", [](Desc& d) { d.index = SEGSORT_INDEX_IN_ARRAY; }));
  EXPECT_TRUE(refused(kInvalid, "NO_KEYS_OUT", [](Desc& d) { d.flags = SEGSORT_BUILD_NO_KEYS_OUT; }));
  EXPECT_TRUE(refused(kInvalid, "end_bit", [](Desc& d) { d.end_bit = 8; }));
  EXPECT_TRUE(refused(kInvalid, "projected", [](Desc& d) { d.projected.kind = SEGSORT_F32; }));
  EXPECT_TRUE(refused(kInvalid, "k_per_segment", [](Desc& d) { d.k_per_segment.type.kind = SEGSORT_I32; }));
  EXPECT_TRUE(refused(kInvalid, "less", [](Desc& d) { d.less.state_size = 4; }));
  EXPECT_TRUE(refused(kInvalid, "values.read", [](Desc& d) { d.values.read.reserved = 1; }));
}

TEST(BuildErrors, BitRanges) {
  const auto range = [](std::uint32_t kind, std::uint32_t begin, std::uint32_t end) {
    return [=](Desc& d) {
      d = Config{.key = {kind}, .flags = SEGSORT_BUILD_BIT_RANGE, .begin_bit = begin, .end_bit = end}.desc();
    };
  };
  EXPECT_TRUE(refused(kInvalid, "end_bit is 33", range(SEGSORT_U32, 0, 33)));
  EXPECT_TRUE(refused(kInvalid, "begin_bit, 5, is above", range(SEGSORT_U32, 5, 4)));
  EXPECT_TRUE(refused(kInvalid, "not to f32", range(SEGSORT_F32, 0, 8)));
  EXPECT_TRUE(refused(kInvalid, "with less",
                      [](Desc& d) { d = Config{.flags = SEGSORT_BUILD_BIT_RANGE, .ordering = &kLessInt}.desc(); }));
}

TEST(BuildErrors, EachSegmentsKIsAnInteger) {
  EXPECT_TRUE(refused(kInvalid, "k_per_segment.type", [](Desc& d) {
    d.algorithm = SEGSORT_TOP_K;
    d.k_per_segment.type.kind = SEGSORT_F32;
  }));
}

TEST(BuildErrors, Architectures) {
  static constexpr std::uint32_t kOld[] = {90, 70};
  EXPECT_TRUE(refused(kInvalid, "archs", [](Desc& d) { d.num_archs = 1; }));
  EXPECT_TRUE(refused(kInvalid, "num_archs", [](Desc& d) { d.archs = kOld; }));
  EXPECT_TRUE(refused(kUnsupported, "archs[1] is 70", [](Desc& d) {
    d.archs = kOld;
    d.num_archs = 2;
  }));
}

TEST(BuildErrors, StructSize) {
  EXPECT_TRUE(refused(kInvalid, "struct_size", [](Desc& d) { d.struct_size = 0; }));
  EXPECT_TRUE(refused(kInvalid, "struct_size", [](Desc& d) { d.struct_size += 4; }));
  struct {
    Desc desc = kKeysOnly.desc();
    std::uint64_t newer = 1;
  } grown;
  grown.desc.struct_size = sizeof(grown);
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&grown.desc, &handle), kUnsupported, "newer"));
}

TEST(BuildErrors, NullPointers) {
  const Desc desc = kKeysOnly.desc();
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(nullptr, &handle), kInvalid, "desc"));
  EXPECT_TRUE(fails_with(segsort_build(&desc, nullptr), kInvalid, "handle"));
  EXPECT_TRUE(fails_with(segsort_load(nullptr, nullptr), kInvalid, "handle"));
  EXPECT_TRUE(fails_with(segsort_dispatch(nullptr, nullptr, nullptr), kInvalid, "handle"));
  EXPECT_STREQ(segsort_describe(nullptr), "null");
  segsort_cleanup(nullptr);
}

TEST(Status, LastErrorBelongsToItsThread) {
  segsort_load(nullptr, nullptr);
  std::thread([] {
    EXPECT_STREQ(segsort_last_error(), "");
    segsort_build(nullptr, nullptr);
  }).join();
  EXPECT_STREQ(segsort_last_error(), "handle is null");
}

TEST(Status, NamesAndVersion) {
  EXPECT_STREQ(segsort_status_name(SEGSORT_OK), "SEGSORT_OK");
  EXPECT_STREQ(segsort_status_name(SEGSORT_ERROR_INTERNAL), "SEGSORT_ERROR_INTERNAL");
  EXPECT_STREQ(segsort_status_name(-1), "unknown status");
  EXPECT_GE(segsort_version(), 100);
}

}  // namespace
}  // namespace test
