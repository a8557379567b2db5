// Runs phases of tasks in one kernel, each phase after all tasks of the one before.
//
// Tasks are numbered through all phases, and a block takes the next number, its ticket, when it is free. So a block
// only ever waits for blocks that are running, however few of the grid fit on the GPU. Whoever finishes a phase opens
// the next. The state starts as zeros.
#pragma once

#include "block/team.cuh"
#include "grid/state.h"

namespace segsort {

struct Task {
  u64 phase;
  u64 index;
};

inline constexpr u64 kNoMorePhases = ~u64{0};

// Lives in shared memory, and is used by thread 0 of the block.
class Scheduler {
 public:
  SEGSORT_DEVICE void start(u64 first_tasks) {
    phase_ = 0;
    first_ticket_ = 0;
    last_ticket_ = first_tasks - 1;
    unreported_ = 0;
  }

  // Call after a barrier that ends the block's last task. open(phase) returns the phase's number of tasks, 0 to stop.
  template <class Open>
  SEGSORT_DEVICE Task next(PhaseState& state, Open open) {
    const u64 ticket = simt::atomic_add(&state.tickets_taken, u64{1});
    if (ticket > last_ticket_) {
      if (unreported_ > 0) report(state, open);
      while ((last_ticket_ = simt::load_relaxed(&state.last_ticket)) < ticket) simt::pause();
      simt::fence();
      // These cannot change now: the phase needs this ticket to end.
      phase_ = state.phase;
      first_ticket_ = state.first_ticket;
    }
    ++unreported_;
    return {phase_, ticket - first_ticket_};
  }

 private:
  template <class Open>
  SEGSORT_DEVICE void report(PhaseState& state, Open open) {
    simt::fence();
    const u64 done = simt::atomic_add(&state.tickets_done, unreported_) + unreported_;
    unreported_ = 0;
    if (done <= last_ticket_) return;
    simt::fence();
    const u64 tasks = open(phase_ + 1);
    state.phase = tasks > 0 ? phase_ + 1 : kNoMorePhases;
    state.first_ticket = done;
    simt::fence();
    simt::store_relaxed(&state.last_ticket, tasks > 0 ? last_ticket_ + tasks : ~u64{0});
  }

  u64 phase_;
  u64 first_ticket_;
  u64 last_ticket_;
  u64 unreported_;
};

template <int kThreads>
struct PhaseStorage {
  Team::Storage<kThreads> team;
  Scheduler scheduler;
  Task task;
};

// Runs rounds of kSteps phases with all blocks. The first phase has so many tasks, and at least one. For each later one
// a thread calls open(round, step), which returns their number, or 0 to stop. Some block calls
// run(team, round, step, index) for each.
template <int kSteps, int kThreads, class Open, class Run>
SEGSORT_DEVICE void run_phases(PhaseState& state, PhaseStorage<kThreads>& storage, u64 first_tasks, Open open,
                               Run run) {
  const auto round_of = [](u64 phase) { return int(phase) / kSteps; };
  const auto step_of = [](u64 phase) { return int(phase) % kSteps; };
  if (simt::thread_index() == 0) storage.scheduler.start(first_tasks);
  for (;;) {
    const Team team = Team::of_block(&storage.team);
    if (team.thread() == 0)
      storage.task = storage.scheduler.next(state, [&](u64 phase) { return open(round_of(phase), step_of(phase)); });
    team.sync();
    const Task task = storage.task;
    const int phase = simt::uniform(int(task.phase));
    if (phase == int(kNoMorePhases)) return;
    run(team, round_of(phase), step_of(phase), task.index);
    team.sync();
  }
}

}  // namespace segsort
