// Zeroes the counters in scratch. Unlike a memset, a kernel lets the next one start as its programmatic dependent.
#pragma once

#include "passes/clear/zero.cuh"

namespace segsort::clear {

template <class Job>
struct Kernel {
  static constexpr int kThreads = kWarpSize;
  static constexpr int kResidentThreads = kThreads;
  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) { zero_counters<kThreads>(job.params.clear); }
};

}  // namespace segsort::clear
