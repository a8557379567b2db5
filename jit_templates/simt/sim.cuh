// The simt layer on the simulator, where each thread is a fiber. simt/cuda.cuh says what the calls mean.
#pragma once

#include "simt/scalar.h"
#include "simt/sim_abi.h"
#include "simt/types.cuh"

#define SEGSORT_ENTRY(name, Entry)                                              \
  extern "C" [[gnu::visibility("default")]] const segsort::sim::Kernel name = { \
      [](segsort::sim::Thread& thread, const void* argument) {                  \
        segsort::simt::running = &thread;                                       \
        Entry::run(*static_cast<const Entry::Argument*>(argument),              \
                   *static_cast<Entry::Storage*>(thread.shared_memory));        \
      },                                                                        \
      sizeof(Entry::Storage)};

namespace segsort::simt {

inline constinit thread_local sim::Thread* running = nullptr;

// Other fibers run while this one waits.
struct RestoreRunning {
  sim::Thread* thread = running;
  ~RestoreRunning() { running = thread; }
};

inline const u32* meet_warp(sim::WarpOperation operation, u32 value) {
  return RestoreRunning().thread->meet_warp(operation, value);
}

// ---- Places ----

inline int thread_index() { return running->index; }
inline int uniform(int value) {
  if (*meet_warp(sim::WarpOperation::kShuffle, value) != u32(value))
    running->fail("lanes differ in a uniform value", value);
  return value;
}
inline int surely_uniform(int value) { return uniform(value); }
inline int warp_index() { return uniform(running->index / kWarpSize); }
inline u32 block_index() { return running->block_index; }
inline u32 block_count() { return running->block_count; }

template <class T>
T* global(T* pointer) {
  return pointer;
}

template <class T>
T* shared(T* pointer) {
  return pointer;
}

template <class T>
T paired(T value) {
  return value;
}

using SharedAddress = int;
inline SharedAddress address_in_shared(const void* pointer) {
  return int(static_cast<const char*>(pointer) - static_cast<const char*>(running->shared_memory));
}

template <class T>
T& shared_at(SharedAddress address) {
  return *reinterpret_cast<T*>(static_cast<char*>(running->shared_memory) + address);
}

inline u32 anew(u32 value) { return value; }

template <class T>
T opaque(T value) {
  return value;
}

inline void trace(Path path) { running->trace(path); }

inline void fail(bool words_it, const char* complaint, i64 index) {
  if (words_it) running->fail(complaint, index);
}

// ---- Barriers ----

inline void sync_warp() { meet_warp(sim::WarpOperation::kSync, 0); }

inline int barrier_count(int id, int threads, bool predicate) {
  return RestoreRunning().thread->meet_barrier(id, threads, predicate);
}

inline void barrier(int id, int threads) { barrier_count(id, threads, false); }

template <int kId>
void barrier_anywhere(int threads) {
  barrier(kId, threads);
}

// ---- Across a cluster ----

inline int cluster_size() { return running->cluster_size; }
inline void sync_cluster() { RestoreRunning().thread->meet_cluster(); }

template <class T>
T* in_block(int rank, T* pointer) {
  return reinterpret_cast<T*>(static_cast<char*>(running->shared_memory_of(rank)) + address_in_shared(pointer));
}

// ---- Across a warp ----

inline u32 ballot(bool predicate) {
  const u32* votes = meet_warp(sim::WarpOperation::kBallot, predicate ? 1 : 0);
  u32 mask = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) mask |= votes[lane] << lane;
  return mask;
}

inline u32 match_bit(u32 value, u32 bit) {
  const u32 lanes = ballot((value & bit) != 0);
  return (value & bit) != 0 ? lanes : ~lanes;
}

inline u32 shuffle(u32 value, int lane) { return meet_warp(sim::WarpOperation::kShuffle, value)[lane % kWarpSize]; }
inline u32 broadcast(u32 value, int lane) { return shuffle(value, uniform(lane)); }
inline u32 shuffle_xor(u32 value, int mask) { return shuffle(value, thread_index() ^ mask); }

inline u32 shuffle_up(u32 value, int distance) {
  const int lane = thread_index() % kWarpSize;
  return shuffle(value, lane >= distance ? lane - distance : lane);
}

inline u32 add_from_before(u32 value, int distance) {
  const u32 before = shuffle_up(value, distance);
  return thread_index() % kWarpSize >= distance ? value + before : value;
}

inline u32 warp_min(u32 value) {
  const u32* values = meet_warp(sim::WarpOperation::kReduce, value);
  for (int lane = 0; lane < kWarpSize; ++lane) value = values[lane] < value ? values[lane] : value;
  return value;
}

inline u32 warp_or(u32 value) {
  const u32* values = meet_warp(sim::WarpOperation::kReduce, value);
  for (int lane = 0; lane < kWarpSize; ++lane) value |= values[lane];
  return value;
}

inline u32 warp_sum(u32 value) {
  const u32* values = meet_warp(sim::WarpOperation::kReduce, value);
  u32 sum = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) sum += values[lane];
  return sum;
}

// ---- Memory: a grid runs on one thread of the host, so plain accesses are atomic ----

template <class T>
T atomic_add(T* target, T value) {
  const T old = *target;
  *target = old + value;
  return old;
}

inline void atomic_max(u64* target, u64 value) { *target = greater(*target, value); }

inline u32 atomic_or(u32* target, u32 value) {
  return __atomic_fetch_or(target, value, __ATOMIC_RELAXED);  // dispatches may share a word of faults
}

inline void atomic_store(u32* target, u32 value) { *target = value; }
inline void atomic_and(u32* target, u32 value) { *target &= value; }

inline void fence() {}
inline u64 load_relaxed(const u64* source) { return *source; }
inline u64 load_acquire(const u64* source) { return *source; }
inline void store_relaxed(u64* target, u64 value) { *target = value; }
inline void pause() { RestoreRunning().thread->pause(); }
inline u64 clock() { return running->block_index; }

// Reads, so that a memory checker sees an address outside the arrays.
inline void prefetch(const void* address) { (void)*static_cast<const volatile char*>(address); }

template <Reuse = Reuse::kLikely, class T>
T load_if(bool condition, const T* source, T otherwise) {
  return condition ? *source : otherwise;
}

template <Reuse = Reuse::kLikely, class T>
void store_if(bool condition, T* target, T value) {
  if (condition) *target = value;
}

template <Reuse = Reuse::kLikely, class T>
void copy_async_if(bool condition, T* target, const T* source) {
  if (condition) running->copy_async(target, source, sizeof(T));
}

inline void wait_for_copies() { running->wait_for_copies(); }

// ---- Arithmetic ----

inline void set_if(bool condition, u32& target, u32 value) {
  if (condition) target = value;
}

template <class T>
void add_if(bool condition, T& target, T step) {
  if (condition) target += step;
}

inline bool has_bit(u32 bits, int index) { return (bits >> index & 1) != 0; }
inline int popcount(u32 value) { return __builtin_popcount(value); }
inline u32 rotate_left(u32 value, int bits) { return value << (bits & 31) | value >> (-bits & 31); }
inline u32 multiply_high(u32 a, u32 b) { return u32(u64{a} * b >> 32); }
inline int leading_zeros(u32 value) { return value == 0 ? 32 : __builtin_clz(value); }
inline float absolute(float value) { return __builtin_fabsf(value); }
inline float saturate(float value) { return value > 0 ? lesser(value, 1.0F) : 0; }
inline float divide_roughly(float dividend, float divisor) { return dividend / divisor; }
inline float square_root_roughly(float value) { return __builtin_sqrtf(value); }

inline u32 canonical_float(u32 bits) {
  const u32 magnitude = bits & 0x7fffffffU;
  return magnitude > 0x7f800000U ? 0x7fffffffU : magnitude == 0 ? 0 : bits;
}

inline constexpr bool kHasPackedFloats = true;

template <int kMantissa, bool kGreater, bool kNanWins>
u32 extreme(u32 a, u32 b) {
  constexpr u32 kSign = kMantissa == 23 ? 0x80000000U : 0x8000U;
  const auto of_two = [](u32 left, u32 right) {
    const auto is_nan = [](u32 bits) { return bits % kSign > (kSign - 1) >> kMantissa << kMantissa; };
    const auto order = [](u32 bits) { return bits < kSign ? i64{bits} : -1 - i64{bits % kSign}; };
    if (kNanWins ? is_nan(left) || is_nan(right) : is_nan(left) && is_nan(right)) return kSign - 1;
    return is_nan(right) || (!is_nan(left) && (order(left) > order(right)) == kGreater) ? left : right;
  };
  return kMantissa == 23 ? of_two(a, b) : of_two(a >> 16, b >> 16) << 16 | of_two(u16(a), u16(b));
}

template <int kMantissa>
u32 canonical_halves(u32 bits) {
  if (u16(bits) == 0x8000) bits -= 0x8000;
  if (bits >> 16 == 0x8000) bits -= 0x80000000;
  return extreme<kMantissa, true, true>(bits, bits);
}

inline u32 signs_of_halves(u32 bits) { return (bits >> 15 & 0x10001U) * 0xffffU; }

}  // namespace segsort::simt
