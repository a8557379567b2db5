// No kernel of the benchmark's main builds spills registers on the architecture that it is tuned for.
#include <gtest/gtest.h>

#include <future>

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

using Kernels = testing::TestWithParam<Build>;

TEST_P(Kernels, DoNotSpill) {
  constexpr Arch kTuned = 90;
  const Spec spec{.key = parse_type({GetParam().key}, ""),
                  .value = parse_type({GetParam().value}, ""),
                  .offset = parse_type({GetParam().offset}, ""),
                  .top_k = GetParam().top_k,
                  .null_order = GetParam().null_order,
                  .index = GetParam().index};
  const Binary binary = empty_binary(spec, kTuned);
  const auto compilers = backend::choose_compilers({}, {&kTuned, 1}, backend::RunsOn::kAnyMachine);
  std::vector<std::future<backend::Compiled>> jobs;
  jobs.reserve(binary.kernels.size());
  for (const backend::KernelBinary& kernel : binary.kernels) {
    const backend::Program program{program_text(spec, binary, kernel.pass), templates()};
    jobs.push_back(std::async(&backend::Compilers::compile_alone, compilers.get(), program, kTuned));
  }
  for (auto& job : jobs) {
    const std::string report = job.get().report;
    EXPECT_NE(report.find(" 0 bytes stack frame, 0 bytes spill stores"), std::string::npos) << report;
  }
}

INSTANTIATE_TEST_SUITE_P(, Kernels,
                         testing::Values(Build{SEGSORT_U32}, Build{SEGSORT_F32, SEGSORT_U32}, Build{SEGSORT_U64},
                                         Build{SEGSORT_F64, SEGSORT_U64}, Build{SEGSORT_F16}, Build{SEGSORT_BF16},
                                         Build{SEGSORT_U8}, Build{SEGSORT_F32, SEGSORT_I32, SEGSORT_INDEX_IN_ARRAY},
                                         Build{SEGSORT_F32, SEGSORT_I64, SEGSORT_INDEX_IN_ARRAY},
                                         Build{.key = SEGSORT_U32, .null_order = SEGSORT_NULLS_LAST},
                                         Build{SEGSORT_F32, SEGSORT_U32, SEGSORT_NO_INDEX, SEGSORT_NULLS_LAST},
                                         Build{SEGSORT_F32, SEGSORT_I64, SEGSORT_INDEX_IN_SEGMENT, 0, true},
                                         Build{SEGSORT_BF16, SEGSORT_I32, SEGSORT_INDEX_IN_SEGMENT, 0, true,
                                               SEGSORT_NONE}));

}  // namespace
}  // namespace segsort
