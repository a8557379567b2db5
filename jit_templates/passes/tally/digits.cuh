// What a counting sort counts. Each type has:
//   kMost, count(job)                       how many digits there can be, and are
//   of(job, cell, is_key, round)            that of a key
//   kMovesKeys
//   may_write(job, block)                   asked by each block, before it writes anything
//   take_start(job, segment, digit, start)  told where in its segment each digit's items start
#pragma once

#include "io/faults.cuh"
#include "passes/tally/work.cuh"

namespace segsort::tally {

struct BytesOfKeys {
  static constexpr int kMost = kByteDigits;
  static constexpr bool kMovesKeys = true;

  static SEGSORT_DEVICE int count(const auto& /*job*/) { return kMost; }

  template <class Job>
  static SEGSORT_DEVICE u32 of(const Job& job, typename Job::Order::KeyCell cell, bool is_key, int round) {
    return job.order().encoding().encode(job.order().scalar_of(cell, is_key)) >> 8 * round & (kMost - 1);
  }

  static SEGSORT_DEVICE bool may_write(const auto& /*job*/, const Team& /*block*/) { return true; }
  static SEGSORT_DEVICE void take_start(const auto& /*job*/, u32 /*segment*/, int /*digit*/, u64 /*start*/) {}
};

// Their counts have all the answers: where each group starts, and by the last digit whether any id is too large.
struct WholeIds {
  static constexpr int kMost = kIdDigits;
  static constexpr bool kMovesKeys = false;

  static SEGSORT_DEVICE int count(const auto& job) { return int(job.args().top_k.k) + 2; }
  static SEGSORT_DEVICE u32 of(const auto& job, u32 id, bool /*is_key*/, int /*round*/) {
    return lesser<u32>(id, count(job) - 1);
  }

  // If the host waits for a check, a fault stops all blocks. Else the first reports it.
  template <class Job>
  static SEGSORT_DEVICE bool may_write(const Job& job, const Team& block) {
    const Tables& tables = job.params.tally;
    if (tables.has_faulty_ids == nullptr && simt::block_index() > 0) return true;
    const u32* const too_large = simt::global(tables.counts) + count(job) - 1;
    u32 faulty = ~0U;
    for (u32 chunk = block.thread(); chunk < Work<Job>::count(job); chunk += block.threads())
      faulty = lesser(faulty, too_large[chunk * kMost] > 0 ? chunk : ~0U);
    if (tables.has_faulty_ids == nullptr) {
      report_faulty_ids(job.args(), faulty != ~0U, Work<Job>::numbered(job, faulty).segment);
      return true;
    }
    const bool has_fault = block.any(faulty != ~0U);
    if (simt::block_index() == 0 && block.thread() == 0) *tables.has_faulty_ids = has_fault ? 1 : 0;
    return !has_fault;
  }

  template <class Job, class Offset = typename Job::Result>
  static SEGSORT_DEVICE void take_start(const Job& job, u32 row, int group, u64 start) {
    const i64 of_row = job.params.groups.offsets_of_row;
    if (group < of_row)
      simt::global(static_cast<Offset*>(job.args().answer.offsets))[row * of_row + group] = Offset(start);
  }
};

template <class Job>
using DigitsOf = Choose<Job::kTraits.answer == Answer::kGroups, WholeIds, BytesOfKeys>;

}  // namespace segsort::tally
