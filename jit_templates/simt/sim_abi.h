// How a kernel compiled for the CPU talks to the simulator that runs it (src/backend/sim).
#pragma once

#include "basics.h"
#include "simt/paths.h"

namespace segsort::sim {

// Lanes that meet at different operations have diverged.
enum class WarpOperation { kSync, kBallot, kShuffle, kReduce };

// One thread of a kernel.
class Thread {
 public:
  int index = 0;
  u32 block_index = 0;
  u32 block_count = 0;
  int cluster_size = 1;
  void* shared_memory = nullptr;

  // Waits for the whole warp. Returns every lane's value, valid until the next call.
  virtual const u32* meet_warp(WarpOperation operation, u32 value) = 0;
  // Waits for that many threads at the barrier. Returns how many of their predicates hold.
  virtual int meet_barrier(int id, int threads, bool predicate) = 0;
  // Waits for all threads of the cluster.
  virtual void meet_cluster() = 0;
  virtual void* shared_memory_of(int rank) = 0;
  // Lets other blocks run.
  virtual void pause() = 0;
  virtual void copy_async(void* target, const void* source, int size) = 0;
  virtual void wait_for_copies() = 0;
  virtual void trace(Path path) = 0;
  // Ends the launch with an error, once this thread next waits.
  virtual void fail(const char* complaint, i64 index) = 0;

 protected:
  ~Thread() = default;
};

struct Kernel {
  void (*run)(Thread& thread, const void* argument);
  int shared_bytes;
};

}  // namespace segsort::sim
