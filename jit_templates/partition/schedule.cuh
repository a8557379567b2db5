// Runs phases of tasks in one kernel, each phase after all tasks of the one before.
//
// Tasks are numbered through all phases, and a block takes the next number, its ticket, when it is free. So a block
// only ever waits for blocks that are running, however few of the grid fit on the GPU. Whoever finishes a phase opens
// the next. Zeroed state is phase 0 with one task.
#pragma once

#include "block/team.cuh"

namespace segsort {

struct Task {
  u64 phase;
  u64 index;
};

constexpr u64 kNoMorePhases = ~u64{0};

// Lives in shared memory, and is used by thread 0 of the block.
class Scheduler {
 public:
  SEGSORT_DEVICE void start() {
    phase_ = 0;
    first_ticket_ = 0;
    last_ticket_ = 0;
    unreported_ = 0;
  }

  // Call after a barrier that ends the block's last task. open(phase) returns the phase's number of tasks, 0 to stop.
  template <class Open>
  SEGSORT_DEVICE Task next(Schedule& schedule, Open open) {
    const u64 ticket = simt::atomic_add(&schedule.tickets_taken, u64{1});
    if (ticket > last_ticket_) {
      if (unreported_ > 0) report(schedule, open);
      while ((last_ticket_ = simt::load_relaxed(&schedule.last_ticket)) < ticket) simt::pause();
      simt::fence();
      // These cannot change now: the phase needs this ticket to end.
      phase_ = schedule.phase;
      first_ticket_ = schedule.first_ticket;
    }
    ++unreported_;
    return {phase_, ticket - first_ticket_};
  }

 private:
  template <class Open>
  SEGSORT_DEVICE void report(Schedule& schedule, Open open) {
    simt::fence();
    const u64 done = simt::atomic_add(&schedule.tickets_done, unreported_) + unreported_;
    unreported_ = 0;
    if (done <= last_ticket_) return;
    simt::fence();
    const u64 tasks = open(phase_ + 1);
    schedule.phase = tasks > 0 ? phase_ + 1 : kNoMorePhases;
    schedule.first_ticket = done;
    simt::fence();
    simt::store_relaxed(&schedule.last_ticket, tasks > 0 ? last_ticket_ + tasks : ~u64{0});
  }

  u64 phase_;
  u64 first_ticket_;
  u64 last_ticket_;
  u64 unreported_;
};

}  // namespace segsort
