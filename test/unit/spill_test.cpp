// No kernel of the benchmark's main builds spills registers on the architecture that it is tuned for. On others a few
// may spill, where the alternative is to halve the threads of a multiprocessor.
#include <gtest/gtest.h>

#include <future>
#include <regex>

#include "backend/backend.h"
#include "jit/program.h"
#include "jit/templates.h"

namespace segsort {
namespace {

struct Build {
  std::uint32_t key;
  std::uint32_t value = SEGSORT_NONE;
  std::uint32_t index = SEGSORT_NO_INDEX;
  std::uint32_t null_order = SEGSORT_NOT_NULLABLE;
  bool top_k = false;
  std::uint32_t offset = SEGSORT_I32;
};

using Kernels = testing::TestWithParam<std::tuple<Arch, Build>>;

TEST_P(Kernels, DoNotSpill) {
  const Arch arch = std::get<Arch>(GetParam());
  const auto& build = std::get<Build>(GetParam());
  const int allowed_bytes = arch == 90 ? 0 : 48;
  const Spec spec{.key = parse_type({build.key}, ""),
                  .value = parse_type({build.value}, ""),
                  .offset = parse_type({build.offset}, ""),
                  .top_k = build.top_k,
                  .null_order = build.null_order,
                  .index = build.index};
  const Binary binary = empty_binary(spec, arch);
  const auto compilers = backend::choose_compilers({}, {&arch, 1}, backend::RunsOn::kAnyMachine);
  std::vector<std::future<backend::Compiled>> jobs;
  jobs.reserve(binary.kernels.size());
  for (const backend::KernelBinary& kernel : binary.kernels) {
    const backend::Program program{program_text(spec, binary, kernel.pass), templates()};
    jobs.push_back(std::async(&backend::Compilers::compile_alone, compilers.get(), program, arch));
  }
  for (auto& job : jobs) {
    const std::string report = job.get().report;
    std::smatch found;
    ASSERT_TRUE(std::regex_search(report, found, std::regex(R"((\d+) bytes stack frame[^]*used (\d+) barriers)")));
    EXPECT_LE(std::stoi(found[1]), allowed_bytes) << report;
    if (arch == 89 || arch == 120) {
      EXPECT_LE(2 * std::stoi(found[2]), 24) << "two blocks must share 24 barriers\n" << report;
    }
  }
}

const Build kKeys{SEGSORT_U32};
const Build kPairs{SEGSORT_F32, SEGSORT_U32};
const Build kWidePairs{SEGSORT_F64, SEGSORT_U64};
const Build kNullablePairs{SEGSORT_F32, SEGSORT_U32, SEGSORT_NO_INDEX, SEGSORT_NULLS_LAST};
const Build kTopK{SEGSORT_F32, SEGSORT_I64, SEGSORT_INDEX_IN_SEGMENT, 0, true};

INSTANTIATE_TEST_SUITE_P(Everywhere, Kernels,
                         testing::Combine(testing::Values(80, 89, 90, 100, 120),
                                          testing::Values(kKeys, kPairs, kWidePairs, kNullablePairs, kTopK)));

INSTANTIATE_TEST_SUITE_P(Tuned, Kernels,
                         testing::Combine(testing::Values(90),
                                          testing::Values(Build{SEGSORT_U64}, Build{SEGSORT_F16}, Build{SEGSORT_BF16},
                                                          Build{SEGSORT_U8},
                                                          Build{SEGSORT_F32, SEGSORT_I32, SEGSORT_INDEX_IN_ARRAY},
                                                          Build{SEGSORT_F32, SEGSORT_I64, SEGSORT_INDEX_IN_ARRAY},
                                                          Build{.key = SEGSORT_U32, .null_order = SEGSORT_NULLS_LAST},
                                                          Build{SEGSORT_BF16, SEGSORT_I32, SEGSORT_INDEX_IN_SEGMENT, 0,
                                                                true, SEGSORT_NONE})));

}  // namespace
}  // namespace segsort
