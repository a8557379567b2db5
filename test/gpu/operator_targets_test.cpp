// Operators that only the GPU's compilers take. Linking them needs no GPU.
#include "newer_ltoir.h"
#include "support/dispatch.h"
#include "support/operator_configs.h"

namespace test {
namespace {

class OperatorTargets : public testing::TestWithParam<std::size_t> {};

TEST_P(OperatorTargets, LinkLtoir) {
  constexpr std::uint32_t kArchs[] = {90, 75, 86, 100, 120};
  Config config = kOperatorConfigs[GetParam()];
  config.arch = kArchs[GetParam() % std::size(kArchs)];
  EXPECT_NO_THROW(build(config.desc()));
}

INSTANTIATE_TEST_SUITE_P(Main, OperatorTargets, testing::Values(0));
INSTANTIATE_TEST_SUITE_P(Exhaustive, OperatorTargets, testing::Range<std::size_t>(1, kOperatorConfigs.size()));

TEST(Ltoir, ForANewerArchitectureIsNamed) {
  const segsort_code code[] = {source("// nothing"), {newer_ltoir, sizeof(newer_ltoir), SEGSORT_CODE_LTOIR, 0}};
  Config config = kLessPairs;
  config.arch = 80;
  segsort_build_desc desc = config.desc();
  desc.code = code;
  desc.num_code = 2;
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_LINK,
                         "code[1] is LTO-IR for a newer architecture than sm_80"));
}

TEST(Source, MayIncludeTheToolkitsHeaders) {
  const segsort_code code = source(R"(
    #include <cuda_fp16.h>
    #include <math.h>
    #include <stdint.h>
    #include <cuda/std/tuple>
    #include <cub/util_type.cuh>
    extern "C" __device__ void by_halves(const __half2* a, const __half2* b, bool* result) {
      static_assert(cub::Log2<sizeof(cuda::std::int64_t)>::VALUE == 3 && INT32_MAX < UINT64_C(1) << 31);
      static_assert(sizeof(INFINITY) == 4);
      *result = cuda::std::make_tuple(float(a->x), float(a->y)) < cuda::std::make_tuple(float(b->x), float(b->y));
    })");
  const Config config{.arch = has_device() ? 0U : 90U};
  segsort_build_desc desc = config.desc();
  desc.less.name = "by_halves";
  desc.code = &code;
  desc.num_code = 1;
  const Handle handle = build(desc);
  if (!has_device()) return;

  using Words = std::vector<std::uint32_t>;  // x is the lower half: 0x3c00 is 1, 0xc000 is -2
  const Dispatch dispatch(config, input_of(config, bytes_of(Words{0x3c003c00, 0xc0003c00, 0x3c00c000})), handle.get());
  check(dispatch.run());
  EXPECT_EQ(elements_of<std::uint32_t>(dispatch.output().keys), (Words{0x3c00c000, 0xc0003c00, 0x3c003c00}));
}

TEST(Source, MayNestDeeply) {
  std::string text = R"(extern "C" __device__ int rank_of(int key) { return )";
  for (int i = 0; i < 3000; ++i) text += "key == " + std::to_string(i) + " ? " + std::to_string(i % 7) + " : ";
  text += "0; }\nconstexpr bool kDeep = " + std::string(50000, '(') + "true" + std::string(50000, ')') + ";";
  text += "\nnot C++";
  const segsort_code code = source(text);
  const Config config{.arch = 90};
  segsort_build_desc desc = config.desc();
  desc.project = {"rank_of", SEGSORT_CALL_BY_VALUE};
  desc.projected.kind = SEGSORT_I32;
  desc.code = &code;
  desc.num_code = 1;
  segsort_handle* handle = nullptr;
  EXPECT_TRUE(fails_with(segsort_build(&desc, &handle), SEGSORT_ERROR_COMPILE, "code[0](3)"));
}

}  // namespace
}  // namespace test
