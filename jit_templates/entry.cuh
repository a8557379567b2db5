// Makes a pass's Kernel into the program's entry point. A Kernel is a template over the Job, and has:
//   kThreads           of a block
//   kResidentThreads   of all the blocks that a multiprocessor should hold
//   Storage            a block's shared memory
//   run(job, storage)
#pragma once

#include "config.cuh"
#include "window/fill.cuh"

namespace segsort {

template <class Kernel>
struct Entry {
  using Argument = config::Argument;
  using Storage = typename Kernel::Storage;

  static constexpr Chip kChip = config::Job::kPolicy.chip;
  static constexpr bool kIsAlone = 2 * Kernel::kThreads > kChip.threads;
  static_assert(sizeof(Storage) <= (kIsAlone ? kChip.lone_block_shared_bytes : kChip.block_shared_bytes),
                "the policy's tile must leave room for the rest");

  // The driver keeps 1 KiB of shared memory for each block.
  static constexpr int kThreads = Kernel::kThreads;
  static constexpr int kResidentBlocks =
      clamp<int>(kChip.shared_bytes / (sizeof(Storage) + kKiB), 1, greater(Kernel::kResidentThreads / kThreads, 1));

  static SEGSORT_DEVICE void run(const Argument& argument, Storage& storage) {
    const config::Job job{argument.params};
    Kernel::run(job, storage);
    if constexpr (config::Window::kMayDrop) {
      if (job.args().top_k.fills) fill_unused<kThreads>(job);
    }
  }
};

}  // namespace segsort

// The last line of a program.
#define SEGSORT_KERNEL(pass)                                                     \
  using ThisEntry = segsort::Entry<segsort::pass::Kernel<segsort::config::Job>>; \
  SEGSORT_ENTRY(segsort_##pass, ThisEntry)
