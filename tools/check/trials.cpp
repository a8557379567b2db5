#include "check/trials.h"

#include <fmt/ostream.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <random>

#include "check/problem.h"

namespace segsort::command {
namespace {

constexpr int kSort = 0;  // as a k

segsort_build_desc largest_first(int k) {
  return {.algorithm = std::uint32_t{k == kSort ? SEGSORT_SORT : SEGSORT_TOP_K},
          .index = SEGSORT_INDEX_IN_SEGMENT,
          .order = SEGSORT_DESCENDING};
}

segsort_build_desc by_comparator() {
  static const segsort_code code{kTrialComparator.data(), kTrialComparator.size(), SEGSORT_CODE_CPP};
  segsort_build_desc desc = largest_first(kSort);
  desc.less.name = "less";
  desc.code = &code;
  desc.num_code = 1;
  return desc;
}

std::vector<float> normal_keys(int count) {
  std::mt19937 random(count);
  std::vector<float> keys(count);
  std::normal_distribution<float> normal;
  std::ranges::generate(keys, [&] { return normal(random); });
  return keys;
}

// Smooth keys and many ties, in a small dispatch and in one that reaches every pass.
void test(const segsort_build_desc& desc, int k) {
  const TrialSorter sorter(desc);
  for (const int longest : {20'000, 200'000}) {
    std::vector<int> lengths{0};
    int items = 0;
    for (int length = longest; length > 0; length /= 3) items += lengths.emplace_back(length);
    std::vector<float> keys = normal_keys(items);
    std::for_each(keys.begin() + longest / 2, keys.end() - longest / 8, [](float& key) { key = std::round(4 * key); });
    const Problem problem(sorter, keys, lengths, k);
    problem.dispatch();
    problem.verify();
  }
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  gpu::wait();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double least_milliseconds(const std::function<void()>& work) {
  double least = INFINITY;
  for (int run = 0; run < 8; ++run) least = std::min(least, 1000 * seconds_for(work));
  return least;
}

}  // namespace

int run_tests(std::ostream& out) {
  int failures = 0;
  const auto run = [&](std::string_view name, segsort_build_desc desc, int k) {
    fmt::print(out, "  {:<22}", name);
    out.flush();
    desc.flags = SEGSORT_BUILD_NO_CACHE;
    try {
      fmt::print(out, "passed in {:.1f} s\n", seconds_for([&] { test(desc, k); }));
    } catch (const std::runtime_error& error) {
      fmt::print(out, "FAILED: {}\n", error.what());
      ++failures;
    }
  };
  run("argsort", largest_first(kSort), kSort);
  run("top 50", largest_first(50), 50);
  run("with a comparator", by_comparator(), kSort);
  return failures;
}

void run_benchmark(std::ostream& out, int items) {
  const std::size_t bytes = items * (sizeof(float) + sizeof(int));
  const gpu::Memory source = gpu::allocate(bytes);
  const gpu::Memory target = gpu::allocate(bytes);
  fmt::print(out, "  {:<30}{:8.3f} ms\n", "a copy of keys and positions",
             least_milliseconds([&] { gpu::copy(target.get(), source.get(), bytes); }));

  const std::vector<float> keys = normal_keys(items);
  for (const int k : {kSort, 50}) {
    const TrialSorter sorter(largest_first(k));
    for (int length = 128; length <= items; length *= 32) {
      const Problem problem(sorter, keys, std::vector(items / length, length), k);
      fmt::print(out, "  {:<30}{:8.3f} ms\n", fmt::format("{} of {} items", k == kSort ? "argsort" : "top 50", length),
                 least_milliseconds([&] { problem.dispatch(); }));
    }
  }
}

}  // namespace segsort::command
