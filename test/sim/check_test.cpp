// The trials of `segsort check`, with the host's memory as the GPU's.
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <regex>
#include <sstream>

#include "check/problem.h"
#include "check/trials.h"

namespace segsort::command {

gpu::Memory gpu::allocate(std::size_t bytes) { return {std::calloc(bytes + 1, 1), std::free}; }
void gpu::copy(void* target, const void* source, std::size_t bytes) { std::memcpy(target, source, bytes); }
void gpu::wait() {}

namespace {

TEST(Check, ItsTestsPass) {
  std::ostringstream out;
  EXPECT_EQ(run_tests(out), 0) << out.str();
  EXPECT_TRUE(std::regex_match(out.str(), std::regex("(.* passed in .* s\n){3}"))) << out.str();
}

TEST(Check, ItsBenchmarkHasALineForEachCase) {
  std::ostringstream out;
  run_benchmark(out, 4096);
  EXPECT_TRUE(std::regex_match(out.str(), std::regex("  a copy.* ms\n(  argsort.* ms\n){2}(  top 50.* ms\n){2}")))
      << out.str();
}

TEST(Check, NamesAWrongItem) {
  const TrialSorter sorter({.index = SEGSORT_INDEX_IN_SEGMENT, .order = SEGSORT_DESCENDING});
  const Problem never_run(sorter, {1, 3, 2}, {0, 3}, 0);
  try {
    never_run.verify();
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "rank 0 of segment 1, of 3 items, has 0 from -1, and not 3 from 1");
  }
}

}  // namespace
}  // namespace segsort::command
