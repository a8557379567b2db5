// Writes the caller's fill over the keys of the nulls that a top-k has kept. A thread has one output.
#pragma once

#include "grid/indices.cuh"
#include "io/cell.cuh"
#include "io/segments.cuh"
#include "io/validity.cuh"
#include "policy.h"

namespace segsort::fill_nulls {

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.masks.threads;
  static constexpr int kResidentThreads = Job::kPolicy.answer.resident_threads;

  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    const i64 k = job.args().top_k.k;
    for_each_index<kThreads>(job.args().segments.count * k, [&](i64 output) {
      const auto is_kept_null = [&](u32* mask_out) {
        return mask_out != nullptr && !OutputBits::of(job.args(), mask_out).is_set(output) &&
               output % k < read_segment(job, output / k).kept;
      };
      if constexpr (Job::Columns::kExists) {
        Job::Columns::for_each(job.args(), [&](auto column) {
          store_cell_if(is_kept_null(column.args.mask_out), column.output() + output, column.fill());
        });
      } else if (is_kept_null(job.args().validity.mask_out)) {
        job.sink(kOutput).keys()[output] = job.fill();
      }
    });
  }
};

}  // namespace segsort::fill_nulls
