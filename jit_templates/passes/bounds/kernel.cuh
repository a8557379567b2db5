// Runs before all other passes, for what they cannot do as they read a segment: it turns sizes, ids and the bounds of
// rows into offsets, searches for overlaps, checks an order, and makes the check that the host may wait for.
#pragma once

#include "grid/indices.cuh"
#include "grid/running_sums.cuh"
#include "io/faults.cuh"
#include "passes/bounds/overlaps.cuh"
#include "passes/pieces/intake.cuh"

namespace segsort::bounds {

template <class Job>
struct Kernel {
  static constexpr BoundsPolicy kPolicy = Job::kPolicy.bounds;
  static constexpr int kThreads = kPolicy.threads;
  static constexpr int kResidentThreads = kPolicy.resident_threads;

  using Starts = RunningSums<kThreads, kPolicy.sizes_per_thread>;
  using Storage = typename Starts::Storage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& storage) {
    const Tables& tables = job.params.bounds;
    if (tables.first_step < tables.last_step) simt::trace(Path::kBoundsInOneBlock);
#pragma unroll 1
    for (int step = tables.first_step; step <= tables.last_step; ++step) {
      if (step == kClear) clear(tables);
      if (step == kScan && Job::kTraits.has_offsets) scan(job, storage);
      if (step == kJudge) judge(job);
      if (step == kDescribe && simt::thread_index() == 0) describe(job);
      sync_block<kThreads>();
    }
  }

 private:
  static SEGSORT_DEVICE void clear(const Tables& tables) {
    for_each_index<kThreads>(tables.zeroed_words, [&](i64 i) { reinterpret_cast<u64*>(tables.state)[i] = 0; });
  }

  static SEGSORT_DEVICE void scan(const Job& job, Storage& storage) {
    const Tables& tables = job.params.bounds;
    const Given given(job);
    if (tables.named != nullptr) check_order(job);
    if (tables.form == Form::kSizes) {
      Starts::write(storage, Chain(tables.chain), tables.rows_with_bounds() * tables.per_row, tables.starts,
                    [&](i64 index) { return given.summand(index); });
    } else if (tables.form == Form::kIds) {
      check_ids(job);
      const i64 per_row = tables.per_row + 1;
      for_each_index<kThreads>(tables.rows_with_bounds() * per_row,
                               [&](i64 i) { tables.starts[i] = given.start_of_id(i / per_row, i % per_row); });
    } else if (tables.begins_at != nullptr) {
      simt::trace(Path::kBoundsOverlapSearch);
      const Overlaps overlaps(tables, job.args().num_items);
      for_each_index<kThreads>(job.args().segments.count, [&](i64 segment) { overlaps.note(given[segment]); });
    }
  }

  // Faults are rare, so a thread first looks at several ids at once.
  static SEGSORT_DEVICE void check_ids(const Job& job) {
    const Tables& tables = job.params.bounds;
    const Given given(job);
    const i64 ids = tables.rows_with_bounds() * job.args().rows.length;
    constexpr int kAtOnce = kPolicy.ids_at_once;
    for_each_index_in_warps<kThreads>(ceil_div<i64>(ids, kAtOnce), [&](i64 run, bool /*exists*/) {
      const i64 first = run * kAtOnce;
      i64 numbers[1 + kAtOnce];
#pragma unroll
      for (int i = 0; i <= kAtOnce; ++i) numbers[i] = given.number(clamp<i64>(first + i - 1, 0, ids - 1));
      bool are_sound = numbers[0] >= 0 && numbers[kAtOnce] < tables.per_row;
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) are_sound = are_sound && numbers[i] <= numbers[i + 1];
      if (simt::ballot(!are_sound) == 0) return;
#pragma unroll 1
      for (i64 index = first; index < first + kAtOnce; ++index) {
        const u32 faults = !are_sound && index < ids ? given.faults_of_id(index) : 0;
        if ((faults & kFaultIdDecreases) != 0) simt::store_relaxed(&tables.state->spoils_all, 1);
        report(job, true, index, faults);
      }
    });
  }

  static SEGSORT_DEVICE void check_order(const Job& job) {
    const Tables& tables = job.params.bounds;
    const i64 length = job.args().rows.length;
    for_each_index_in_warps<kThreads>(tables.rows_with_bounds() * length, [&](i64 index, bool exists) {
      const bool is_faulty = exists && !name_once(tables, index, length);
      if (is_faulty) simt::store_relaxed(&tables.state->spoils_all, 1);
      report(job, true, index, is_faulty ? kFaultOrder : 0, "order must be a permutation of each row's positions");
    });
  }

  // Whether this entry of the order is a position in its row that no other has named so far.
  static SEGSORT_DEVICE bool name_once(const Tables& tables, i64 index, i64 length) {
    const u64 position = tables.order_is_wide ? static_cast<const u64*>(tables.order)[index]
                                              : static_cast<const u32*>(tables.order)[index];
    if (position >= u64(length)) return false;
    const u64 item = index - index % length + position;
    return (simt::atomic_or(tables.named + item / 32, 1U << item % 32) >> item % 32 & 1) == 0;
  }

  static SEGSORT_DEVICE void judge(const Job& job) {
    const Tables& tables = job.params.bounds;
    const Overlaps overlaps(tables, job.args().num_items);
    const bool skips_all = (tables.form == Form::kIds || tables.named != nullptr) && tables.state->spoils_all != 0;
    u64 windows_before = 0;
    for_each_index_in_warps<kThreads>(job.args().segments.count, [&](i64 index, bool exists) {
      const InRow segment = exists && !skips_all ? Given(job)[index] : InRow{};
      const u32 faults = segment.given.faults | (overlaps.holds_another(segment) ? kFaultOverlap : 0);
      report(job, false, index, faults);
      const bool is_skipped = skips_all || faults != 0;
      const u32 skipped = simt::ballot(is_skipped);
      if (tables.reported != nullptr && lane_index() == 0) tables.reported[index / 32] = skipped;
      if (exists) pass_on(job, index, is_skipped ? InRow{} : segment);
      if (tables.counts_windows) windows_before += count_windows(job, is_skipped ? 0 : i64(segment.given.length));
    });
    if (windows_before > 0) simt::atomic_add(tables.state->windows_before + lane_index(), windows_before);
  }

  static SEGSORT_DEVICE void pass_on(const Job& job, i64 index, const InRow& segment) {
    using Offset = typename Job::Segments::Offset;
    using K = typename Job::KNumber;
    const Tables& tables = job.params.bounds;
    if (tables.begins != nullptr) {
      static_cast<Offset*>(tables.begins)[index] = Offset(segment.begin());
      static_cast<Offset*>(tables.ends)[index] = Offset(segment.end());
    }
    if (tables.k_per_segment != nullptr)
      static_cast<K*>(tables.k_per_segment)[index] =
          static_cast<const K*>(job.args().top_k.k_per_segment)[index % tables.per_row];
  }

  // For a warp with a length in each lane. Lane w gets how many of those are pieces for up to w warps.
  static SEGSORT_DEVICE int count_windows(const Job& job, i64 length) {
    using Lists = pieces::Lists<Job>;
    const bool is_piece = job.params.classes.picked < length && length <= job.params.classes.pieced;
    const int warps = Lists::warps_for(is_piece ? int(length) : 0);
    int count = 0;
    for_each_lane_where(is_piece, [&](int owner) { count += broadcast(warps, owner) <= lane_index() ? 1 : 0; });
    return count;
  }

  // For a whole warp.
  static SEGSORT_DEVICE void report(const Job& job, bool is_of_id, i64 index, u32 faults,
                                    const char* complaint = nullptr) {
    const Tables& tables = job.params.bounds;
    if (!tables.checks) return report_faults(job.args(), faults, index, complaint);
    if (faults == 0) return;
    u64* first = &tables.state->report.first.number;
    const u64 code = FaultCode::of(is_of_id, index, faults).number;
    if (code > simt::load_relaxed(first)) simt::atomic_max(first, code);
  }

  static SEGSORT_DEVICE void describe(const Job& job) {
    Report& report = job.params.bounds.state->report;
    const i64 index = report.first.index();
    const Given given(job);
    const auto id_at = [&](i64 item) { return given.bits_at(job.args().segments.begins, greater<i64>(item, 0)); };
    report.numbers[0] = report.first.is_of_id() ? id_at(index - 1) : given[index].given.begin;
    report.numbers[1] = report.first.is_of_id() ? id_at(index) : given[index].given.end;
  }
};

}  // namespace segsort::bounds
