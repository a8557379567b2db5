// Compiles kernels for the real targets, which needs no GPU. Each asserts, as it compiles, that its storage fits the
// chip, and the compiler's report tells whether it spills registers.
#include <future>
#include <regex>

#include "backend/backend.h"
#include "jit/program.h"
#include "jit/templates.h"
#include "support/dispatch.h"

namespace test {
namespace {

using namespace segsort;

// On the architecture that they are tuned for, the benchmark's builds spill nothing. On others they may spill a little,
// where the alternative is to halve the threads of a multiprocessor. So may long_sort, whose scout and cuts have only
// the registers of its sorts. Before sm_90 its waits also cost it the uniform registers, as nulls cost the pieces.
// Pieces of bare keys keep up to two words on the stack while they spread hard keys.
constexpr int kNoSpill = 0;
constexpr int kTwoWords = 8;
constexpr int kSmallSpill = 48;
constexpr int kWithoutUniforms = 88;
constexpr int kAnySpill = INT_MAX;

struct Target {
  Arch arch;
  Config config;
  int stack_bytes = arch == 90 ? kNoSpill : kSmallSpill;
};

std::ostream& operator<<(std::ostream& out, const Target& target) {
  return out << "sm" << target.arch << '_' << target.config;
}

using Kernels = testing::TestWithParam<Target>;

TEST_P(Kernels, FitTheirTarget) {
  const Arch arch = GetParam().arch;
  const Spec spec = parse_spec(GetParam().config.desc());
  const Binary binary = empty_binary(spec, arch);
  const auto compilers = backend::choose_compilers({}, {&arch, 1}, backend::RunsOn::kAnyMachine);
  std::vector<std::future<backend::Compiled>> jobs;
  jobs.reserve(binary.kernels.size());
  for (const backend::KernelBinary& kernel : binary.kernels) {
    const backend::Program program{program_text(spec, binary, kernel.pass), templates()};
    jobs.push_back(std::async(&backend::Compilers::compile_alone, compilers.get(), program, arch));
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const auto [cubin, report] = jobs[i].get();
    const std::string_view pass = binary.kernels[i].pass;
    EXPECT_FALSE(GetParam().stack_bytes != kAnySpill && compilers->is_suspect(cubin))
        << pass << " would be compiled again, with slower reductions";
    const bool has_bare_pieces = pass.ends_with("pieces") && binary.traits.has_bare_narrow_keys();
    const int of_long_sort = arch < 90 ? kWithoutUniforms : kSmallSpill;
    const int least = pass == "long_sort" ? of_long_sort : has_bare_pieces ? kTwoWords : kNoSpill;
    std::smatch found;
    ASSERT_TRUE(std::regex_search(report, found, std::regex(R"((\d+) bytes stack frame[^]*used (\d+) barriers)")));
    EXPECT_LE(std::stoi(found[1]), std::max(least, GetParam().stack_bytes)) << report;
    if (arch == 89 || arch == 120) {
      EXPECT_LE(2 * std::stoi(found[2]), 24) << "two blocks must share 24 barriers\n" << report;
    }
  }
}

Config argsort_to(std::uint32_t position) {
  return {.key = {SEGSORT_F32}, .value = {position}, .index = SEGSORT_INDEX_IN_ARRAY};
}

Config top_k_of(std::uint32_t key, std::uint32_t position, std::uint32_t offset) {
  return {.algorithm = SEGSORT_TOP_K,
          .key = {key},
          .value = {position},
          .offset = offset,
          .index = SEGSORT_INDEX_IN_SEGMENT};
}

const Config kWidePairs{.key = {SEGSORT_F64}, .value = {SEGSORT_U64}};
const Config kMaskedPairs{.key = {SEGSORT_F32}, .value = {SEGSORT_U32}, .null_order = SEGSORT_NULLS_LAST};
const Config kTopK = top_k_of(SEGSORT_F32, SEGSORT_I64, SEGSORT_I32);
const Config kRanks{.algorithm = SEGSORT_RANK, .key = {SEGSORT_F32}, .result = SEGSORT_I32};
const Config kTopP{.algorithm = SEGSORT_TOP_P,
                   .key = {SEGSORT_F32},
                   .value = {SEGSORT_I64},
                   .offset = SEGSORT_NONE,
                   .index = SEGSORT_INDEX_IN_SEGMENT};
const Config kMaskedTopK{
    .algorithm = SEGSORT_TOP_K, .key = {SEGSORT_F32}, .value = {SEGSORT_U64}, .null_order = SEGSORT_NULLS_FIRST};
const Config kWidest{.key = {SEGSORT_I128}, .value = {SEGSORT_BYTES, 256, 8}};
const Config kNarrowRows{.key = {SEGSORT_F16}, .value = {SEGSORT_U8}, .offset = SEGSORT_NONE};

// The kernels of sorts, of top-k and of top-p, on the H100.
const std::vector<Target> kMain{{90, kPairs}, {90, kTopK}, {90, kTopP}};

std::vector<Target> all_others() {
  std::vector<Target> targets{{90, kQuantiles, kSmallSpill},
                              {90, kRanks},
                              {90, kUniqueKeys},
                              {90, kKeysOnly},
                              {90, kMaskedPairs},
                              {90, kWidePairs},
                              {90, {.key = {SEGSORT_U64}}},
                              {90, {.key = {SEGSORT_F16}}},
                              {90, {.key = {SEGSORT_BF16}}},
                              {90, {.key = {SEGSORT_U8}}},
                              {90, argsort_to(SEGSORT_I32)},
                              {90, argsort_to(SEGSORT_I64)},
                              {90, kNullableKeys},
                              {90, top_k_of(SEGSORT_BF16, SEGSORT_I32, SEGSORT_NONE), kTwoWords},
                              {80, kKeysOnly},
                              {80, kPairs}};
  for (const Arch arch : {89, 100, 120}) targets.insert(targets.end(), {{arch, kKeysOnly}, {arch, kPairs}});
  for (const Arch arch : {80, 89, 100, 120}) {
    const int with_nulls = arch == 80 ? kWithoutUniforms : kSmallSpill;
    targets.insert(targets.end(), {{arch, kWidePairs}, {arch, kMaskedPairs, with_nulls}, {arch, kTopK}});
  }
  for (const Target& target : std::vector<Target>{{75, kWidest},
                                                  {75, kMaskedTopK},
                                                  {86, kMaskedTopK},
                                                  {87, kWideArgsort},
                                                  {88, kWidest},
                                                  {89, kNarrowRows},
                                                  {90, kNarrowRows},
                                                  {100, kWidest},
                                                  {103, kNarrowRows},
                                                  {110, kMaskedTopK},
                                                  {120, kWideArgsort},
                                                  {121, kPairs},
                                                  {75, kQuantiles},
                                                  {75, kTopP},
                                                  {120, kTopP},
                                                  {80, kAverageRanks},
                                                  {90, kTwoColumns},
                                                  {120, kUniqueKeys}})
    targets.push_back({target.arch, target.config, kAnySpill});
  return targets;
}

INSTANTIATE_TEST_SUITE_P(Main, Kernels, testing::ValuesIn(kMain), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Exhaustive, Kernels, testing::ValuesIn(all_others()), testing::PrintToStringParamName());

}  // namespace
}  // namespace test
