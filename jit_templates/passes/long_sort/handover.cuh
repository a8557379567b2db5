// How the scout gives tasks to the other warps of its block, and what it tells other blocks and awaits from them.
#pragma once

#include "passes/long_sort/task.cuh"

namespace segsort::long_sort {

// What other blocks are told once a task is done.
struct Report {
  u64* counter = nullptr;
  u32 amount = 0;
};

// What is left to do for the next task, once its work is described.
struct Plan {
  bool exists;
  bool is_slow;
  int slots;
  StripTable table;
  Report report;
};

// Two tasks take turns: one is running, and the next is being planned. All calls are for the whole scout.
template <Policy kPolicy>
class Handover {
 public:
  SEGSORT_DEVICE explicit Handover(Task<kPolicy>* tasks) : tasks_(tasks) {}

  SEGSORT_DEVICE void describe(Plan& plan, const Work& work) const {
    if (lane_index() == 0) static_cast<Work&>(tasks_[turn_]) = work;
    plan.exists = true;
    plan.slots = work.length;
  }

  // Waits for the running task. After a slow one the scout waits for that too, since its next ticket, and all that
  // depend on it, would be held up.
  SEGSORT_DEVICE void start(const Plan& plan) {
    if (plan.table.strips > 0) tasks_[turn_].map.make(plan.table, plan.slots);
    report_finished();
    swap(plan.report);
    if (plan.is_slow) finish_running();
  }

  SEGSORT_DEVICE void report_finished() {
    if (lane_index() == 0 && finished_.amount > 0) {
      simt::fence();
      simt::atomic_add(simt::global(finished_.counter), u64{finished_.amount});
    }
    finished_ = {};
  }

  // Other blocks may be waiting for this one's running task, so that is reported before any long wait.
  SEGSORT_DEVICE void await(const u64& counter, u64 due) {
    for (int looks = 1; simt::ballot(simt::load_acquire(simt::global(&counter)) != due) != 0; ++looks) {
      report_finished();
      if (looks >= kPolicy.looks && running_.amount > 0) finish_running();
      simt::pause();
    }
  }

 private:
  SEGSORT_DEVICE void swap(Report report) {
    meet_at_handover<kPolicy>();
    finished_ = running_;
    running_ = report;
    turn_ ^= 1;
  }

  SEGSORT_DEVICE void finish_running() {
    report_finished();
    if (lane_index() == 0) tasks_[turn_].kind = Kind::kNothing;
    swap({});
    report_finished();
  }

  Task<kPolicy>* tasks_;
  int turn_ = 0;
  Report running_;
  Report finished_;
};

}  // namespace segsort::long_sort
