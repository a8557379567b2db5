// Bad operators and bad code get a message that says what to fix, and nothing is printed. No GPU is needed.
#include <functional>

#include "support/dispatch.h"

namespace test {
namespace {

using Desc = segsort_build_desc;

constexpr segsort_status kInvalid = SEGSORT_ERROR_INVALID_ARGUMENT;
const segsort_code kGood =
    source(R"(extern "C" __device__ void my_less(const int* a, const int* b, bool* r) { *r = *a < *b; })");

segsort_status try_build(
    const std::vector<segsort_code>& code, const std::function<void(Desc&)>& spoil = [](Desc&) {}) {
  const Config config{.arch = 80};
  Desc desc = config.desc();
  desc.less.name = "my_less";
  desc.code = code.empty() ? nullptr : code.data();
  desc.num_code = code.size();
  spoil(desc);
  segsort_handle* handle = nullptr;
  testing::internal::CaptureStderr();
  const segsort_status status = segsort_build(&desc, &handle);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  segsort_cleanup(handle);
  return status;
}

testing::AssertionResult refused(std::string_view words, const std::function<void(Desc&)>& spoil) {
  return fails_with(try_build({kGood}, spoil), kInvalid, words);
}

TEST(OperatorErrors, ANameMustBeAnIdentifier) {
  for (const char* name : {"", "1st", "a b", "a::b", "f(); int g", "na\xc3\xafve", "int", "class"}) {
    EXPECT_TRUE(refused("less.name", [&](Desc& d) { d.less.name = name; })) << name;
  }
}

TEST(OperatorErrors, Fields) {
  EXPECT_TRUE(refused("less.call", [](Desc& d) { d.less.call = 2; }));
  EXPECT_TRUE(refused("less.state_alignment", [](Desc& d) { d.less.state_alignment = 4; }));
  EXPECT_TRUE(refused("less.state_alignment", [](Desc& d) { d.less = {"my_less", 0, 12, 8}; }));
  EXPECT_TRUE(fails_with(try_build({kGood},
                                   [](Desc& d) {
                                     d.less = {"my_less", 0, 257, 1};
                                   }),
                         SEGSORT_ERROR_UNSUPPORTED, "less.state_size"));
  EXPECT_TRUE(refused("cannot pass f16", [](Desc& d) {
    d.less.call = SEGSORT_CALL_BY_VALUE;
    d.keys.type.kind = SEGSORT_F16;
  }));
  EXPECT_TRUE(refused("nan_order", [](Desc& d) { d.nan_order = SEGSORT_NAN_LAST; }));
  EXPECT_TRUE(refused("values.read", [](Desc& d) { d.values.read.name = "my_read"; }));
  EXPECT_TRUE(refused("projected", [](Desc& d) { std::swap(d.less, d.project); }));
  EXPECT_TRUE(refused("less and project", [](Desc& d) {
    d.project = d.less;
    d.projected.kind = SEGSORT_F32;
  }));
  EXPECT_TRUE(refused("no operator", [](Desc& d) { d.less = {}; }));
  EXPECT_TRUE(refused("code is null", [](Desc& d) { d.code = nullptr; }));
}

TEST(OperatorErrors, ABadEntryIsNamed) {
  EXPECT_TRUE(fails_with(try_build({kGood, source("")}), kInvalid, "code[1] is empty"));
  EXPECT_TRUE(fails_with(try_build({kGood, {nullptr, 4, SEGSORT_CODE_LTOIR}}), kInvalid, "code[1].data"));
  EXPECT_TRUE(fails_with(try_build({{"x", 1, 2}}), kInvalid, "code[0].kind"));
  EXPECT_TRUE(fails_with(try_build({{kOperatorsLtoir.data, kOperatorsLtoir.size, SEGSORT_CODE_CPP}}), kInvalid,
                         "code[0] is not text"));
  EXPECT_TRUE(fails_with(try_build({kGood, kGood, {".version 9.0", 12, SEGSORT_CODE_LTOIR}}), SEGSORT_ERROR_LINK,
                         "code[2] is not LTO-IR"));
  if (on_simulator()) {
    EXPECT_TRUE(fails_with(try_build({kGood, kOperatorsLtoir}), SEGSORT_ERROR_UNSUPPORTED, "code[1] is LTO-IR"));
  } else {
    EXPECT_TRUE(fails_with(try_build({kGood, {kOperatorsLtoir.data, kOperatorsLtoir.size / 2, SEGSORT_CODE_LTOIR}}),
                           SEGSORT_ERROR_LINK, "code[1]"));
  }
}

TEST(OperatorErrors, ACompileErrorHasTheUsersLineNumber) {
  const segsort_status status = try_build({kGood, source("// one\n// two\nint three = no_such_thing;\n")});
  EXPECT_TRUE(fails_with(status, SEGSORT_ERROR_COMPILE, "no_such_thing"));
  EXPECT_TRUE(fails_with(status, SEGSORT_ERROR_COMPILE, on_simulator() ? "code[1]:3:" : "code[1](3)"));
}

TEST(OperatorErrors, SourceWithAnotherPrototypeIsRefused) {
  const auto compiled = [](std::string_view text, std::uint32_t call, std::uint32_t state = 0) {
    return try_build({source(text)}, [&](Desc& d) { d.less = {"my_less", call, state, state}; });
  };
  constexpr std::string_view kByValue = R"(extern "C" __device__ bool my_less(int a, int b) { return a < b; })";
  constexpr std::string_view kOfFloats = R"(extern "C" __device__ bool my_less(float a, float b) { return a < b; })";
  EXPECT_TRUE(fails_with(compiled(kByValue, SEGSORT_CALL_BY_POINTER), SEGSORT_ERROR_COMPILE,
                         "less.call is SEGSORT_CALL_BY_POINTER and less.state_size is 0, so its function must be "
                         "void my_less(pointer, pointer, pointer)"));
  EXPECT_TRUE(fails_with(compiled(kByValue, SEGSORT_CALL_BY_VALUE, 4), SEGSORT_ERROR_COMPILE, "(pointer, u32, u32)"));
  EXPECT_TRUE(fails_with(compiled(kOfFloats, SEGSORT_CALL_BY_VALUE), SEGSORT_ERROR_COMPILE, "bool my_less(u32, u32)"));
  EXPECT_EQ(compiled(R"(__device__ bool my_less(int a, int b) { return a < b; }
                        extern "C" __device__ void my_less(const int& a, const int* __restrict__ b, bool* r) { *r = my_less(a, *b); })",
                     SEGSORT_CALL_BY_POINTER),
            SEGSORT_OK);
}

TEST(OperatorErrors, TheCheckOfPrototypesIsBlindToTheCallersMacros) {
  const segsort_code code = source(R"(
    #define T unsigned
    #define Result bool
    #define expected 1
    extern "C" __device__ void my_less(const T* a, const T* b, Result* result) { *result = *a < *b; })");
  EXPECT_EQ(try_build({code}), SEGSORT_OK);
}

TEST(OperatorErrors, LtoirWithAnotherPrototypeIsRefused) {
  if (on_simulator()) {
    ASSERT_EQ(try_build({kOperatorsLtoir}), SEGSORT_ERROR_UNSUPPORTED);
    return;
  }
  for (const segsort_op op :
       {segsort_op{"less_byte"}, segsort_op{"less_int", SEGSORT_CALL_BY_VALUE}, segsort_op{"less_watched"}})
    EXPECT_TRUE(
        fails_with(try_build({kOperatorsLtoir}, [&](Desc& d) { d.less = op; }), SEGSORT_ERROR_LINK, "less.call"))
        << op.name;
}

TEST(OperatorErrors, AMissingSymbolIsNamed) {
  EXPECT_TRUE(
      fails_with(try_build({kGood}, [](Desc& d) { d.less.name = "misspelt"; }), SEGSORT_ERROR_LINK, "misspelt"));
}

TEST(OperatorErrors, ASymbolDefinedTwiceIsNamed) {
  const segsort_code again =
      source(R"(extern "C" __device__ void my_less(const int*, const int*, bool* r) { *r = false; })");
  EXPECT_TRUE(fails_with(try_build({kGood, again}), SEGSORT_ERROR_LINK, "my_less"));
}

}  // namespace
}  // namespace test
