#include "measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "cub_sorts.h"

namespace bench {
namespace {

double time_copy(const Items& from, const Items& to) {
  return median_milliseconds([&] {
    to.keys.copy_from(from.keys);
    to.values.copy_from(from.values);
  });
}

// The fastest of the calls. The first leaves its result in `output`, and the others must agree, if they can.
std::pair<double, CubCall> time_cub(const std::vector<CubCall>& calls, const Workload& workload, const Items& output) {
  std::pair fastest{median_milliseconds(prepare_cub(calls.front(), workload, output)), calls.front()};
  for (const CubCall call : std::span(calls).subspan(1)) {
    const Items other(workload.types, workload.items);
    other.spoil();
    fastest = std::min(fastest, {median_milliseconds(prepare_cub(call, workload, other)), call});
    if (!workload.has_nans && other != output) throw std::runtime_error("CUB's calls disagree");
  }
  return fastest;
}

}  // namespace

void print_header() {
  fmt::print("shape,types,keys,variant,items,segments,segsort_ms,copy_ms,cub_ms,cub_call,check\n");
}

bool measure(std::string_view shape, std::string_view keys, const Workload& workload,
             const std::vector<Sorter>& sorters, bool quick) {
  const Items ours(workload.types, workload.items);
  const Items theirs(workload.types, workload.items);
  const double copy = time_copy(workload.input, ours);
  std::vector<CubCall> calls = cub_calls_for(workload);
  // With a block for each of so many segments, the other call takes seconds.
  if (quick || workload.segments >= 12'000'000) calls.resize(1);
  const auto fastest = time_cub(calls, workload, theirs);

  bool all_right = true;
  for (const Sorter& sorter : sorters) {
    const bool has_own_peer = sorter.variant() == Variant::kLess && workload.segments == 1;
    const auto [cub, call] = has_own_peer ? time_cub({CubCall::kMergeSort}, workload, ours) : fastest;
    ours.spoil();
    const double segsort = median_milliseconds(sorter.prepare(workload, ours));
    const bool right = ours == theirs;
    fmt::print("{},{},{},{},{},{},{:.4f},{:.4f},{:.4f},{},{}\n", shape, workload.types.name, keys,
               kVariantNames.at(static_cast<std::size_t>(sorter.variant())), workload.items, workload.segments, segsort,
               copy, cub, kCubCallNames.at(static_cast<std::size_t>(call)), right ? "ok" : "WRONG");
    std::fflush(stdout);
    all_right = all_right && right;
  }
  return all_right;
}

void print_header_beside(const std::vector<std::string>& others) {
  fmt::print("shape,types,keys,variant,segsort_ms,{},ratio,check\n", fmt::join(others, ","));
}

bool measure_beside(std::string_view shape, std::string_view keys, const Workload& workload,
                    const std::vector<Sorter>& sorters) {
  constexpr int kTurns = 2;
  constexpr double kNoise = 1.02;
  const Items first(workload.types, workload.items);
  const Items output(workload.types, workload.items);
  sorters.front().prepare(workload, first)();
  std::vector times(sorters.size(), HUGE_VAL);
  bool agree = true;
  for (std::size_t turn = 0; turn < kTurns * sorters.size(); ++turn) {
    const std::size_t i = turn % sorters.size();
    output.spoil();
    times[i] = std::min(times[i], median_milliseconds(sorters[i].prepare(workload, output)));
    agree = agree && output == first;
  }
  const double ratio = times.front() / std::ranges::min(std::span(times).subspan(1));
  fmt::print("{},{},{},{},{:.4f},{:.3f},{}\n", shape, workload.types.name, keys,
             kVariantNames.at(static_cast<std::size_t>(sorters.front().variant())), fmt::join(times, ","), ratio,
             !agree           ? "WRONG"
             : ratio > kNoise ? "SLOWER"
                              : "ok");
  std::fflush(stdout);
  return agree;
}

}  // namespace bench
