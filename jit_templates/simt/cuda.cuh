// The simt layer on the GPU.
#pragma once

#include "simt/paths.h"
#include "simt/types.cuh"

#define SEGSORT_DEVICE __device__ __forceinline__

// Defines the kernel that calls Entry::run(argument). It is the only way into a kernel, so that none can touch memory
// before the kernel ahead of it has finished. The host reads the size of the shared memory from the kernel's name.
#define SEGSORT_ENTRY(name, Entry)                                                   \
  template <int kSharedBytes>                                                        \
  __global__ void __launch_bounds__(Entry::kThreads, Entry::kResidentBlocks)         \
      name(const __grid_constant__ Entry::Argument argument) {                       \
    segsort::simt::wait_for_previous_kernel();                                       \
    Entry::run(argument, *reinterpret_cast<Entry::Storage*>(segsort_shared_memory)); \
  }                                                                                  \
  template __global__ void name<sizeof(Entry::Storage)>(const __grid_constant__ Entry::Argument);

// CUDA 12.4 puts a reduction in the wrong register on sm_90, if it is to be the upper half of a 64-bit value. A kernel
// in which one gets a predicate is compiled again with none: see src/backend/cuda/cubin.h.
#if __CUDA_ARCH__ >= 800 && !defined(SEGSORT_NO_REDUCTIONS) && \
    (__CUDA_ARCH__ < 900 || __CUDACC_VER_MAJOR__ > 12 || __CUDACC_VER_MINOR__ > 4)
#define SEGSORT_HAS_REDUCTIONS 1
#else
#define SEGSORT_HAS_REDUCTIONS 0
#endif

extern __shared__ __align__(16) char segsort_shared_memory[];

namespace segsort::simt {

inline constexpr u32 kAllLanes = ~0U;

SEGSORT_DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// ---- Places ----

// Volatile, or a loop over a work list would keep every address that follows from it in a register, and spill.
SEGSORT_DEVICE int thread_index() {
  int index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index >= 0 && index < 1024);
  return index;
}

// Tells the compiler that all lanes have this value, so that it keeps what follows from it once for the warp.
#if __CUDA_ARCH__ / 100 == 8 && SEGSORT_HAS_REDUCTIONS
// For these it believes that only of a reduction.
SEGSORT_DEVICE int uniform(int value) { return __reduce_max_sync(kAllLanes, value); }
SEGSORT_DEVICE int surely_uniform(int value) { return uniform(value); }
#else
SEGSORT_DEVICE int uniform(int value) { return __shfl_sync(kAllLanes, value, 0); }
// The compiler drops that shuffle for a value from shared memory, and may then take it for divergent. This one stays.
SEGSORT_DEVICE int surely_uniform(int value) { return uniform(value + int(threadIdx.x % kWarpSize)); }
#endif

SEGSORT_DEVICE int warp_index() { return uniform(int(threadIdx.x / kWarpSize)); }
SEGSORT_DEVICE u32 block_index() { return blockIdx.x; }
SEGSORT_DEVICE u32 block_count() { return gridDim.x; }

// Marks a pointer as global, and as a base: the compiler adds to it rather than working it out again for each access.
template <class T>
SEGSORT_DEVICE T* global(T* pointer) {
  const void* address = pointer;
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return static_cast<T*>(const_cast<void*>(address));
}

// The same for shared memory.
template <class T>
SEGSORT_DEVICE T* shared(T* pointer) {
  auto address = u32(__cvta_generic_to_shared(pointer));
  asm("" : "+r"(address));
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

// A place in shared memory as a number of bytes, which takes one register and needs no scaling to be read.
using SharedAddress = int;
SEGSORT_DEVICE SharedAddress address_in_shared(const void* pointer) { return int(__cvta_generic_to_shared(pointer)); }

template <class T>
SEGSORT_DEVICE T& shared_at(SharedAddress address) {
  return *static_cast<T*>(__cvta_shared_to_generic(u32(address)));
}

// Keeps the halves of a 64-bit value in a pair of registers, as a later store needs them. Else they may be moved there.
template <class T>
SEGSORT_DEVICE T paired(T value) {
  if constexpr (sizeof(T) == 8) asm("" : "+l"(value));
  return value;
}

// Hides a value's origin, so that what follows from it is worked out again rather than kept in registers.
template <class T>
SEGSORT_DEVICE T opaque(T value) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, 0, 31, -1;" : "+r"(value));
  return value;
}

// A lighter way, which costs nothing and only keeps work from being moved out of a loop.
SEGSORT_DEVICE u32 anew(u32 value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Names a path that this thread has taken. The simulator reports it, and a GPU does nothing.
SEGSORT_DEVICE void trace(Path /*path*/) {}

// For a whole warp: stops the stream with a device assertion, which one lane words. The driver prints the index where a
// line's number would be. It must come before a kernel's work, and in no loop. Else the compiler takes all of the work
// for divergent, which doubles its code; only the bounds pass can afford that.
SEGSORT_DEVICE void fail(bool words_it, const char* complaint, i64 index) {
  if (words_it) __assertfail(complaint, "segsort, at index", u32(index), "faulty segments", sizeof(char));
  __syncwarp();
  __trap();
}

// ---- Barriers ----

SEGSORT_DEVICE void sync_warp() { __syncwarp(); }

// A kernel that names a barrier in a register reserves all 16. Where a multiprocessor has only 24, that would keep a
// second block out, so there the code branches to an instruction with a constant name.
inline constexpr bool kBarriersAreScarce = __CUDA_ARCH__ == 890 || __CUDA_ARCH__ == 1010 || __CUDA_ARCH__ >= 1100;

template <int kFirst = 0, int kCount = kBarriers, class Meet>
SEGSORT_DEVICE void at_barrier(int id, Meet meet) {
  if constexpr (!kBarriersAreScarce) {
    meet(id);
  } else if constexpr (kCount == 1) {
    meet(kFirst);
  } else if (id < kFirst + kCount / 2) {
    at_barrier<kFirst, kCount / 2>(id, meet);
  } else {
    at_barrier<kFirst + kCount / 2, kCount - kCount / 2>(id, meet);
  }
}

SEGSORT_DEVICE void barrier(int id, int threads) {
  at_barrier(id, [&](int name) { asm volatile("bar.sync %0, %1;" ::"r"(name), "r"(threads) : "memory"); });
}

// For warps that meet at different places in the code.
template <int kId>
SEGSORT_DEVICE void barrier_anywhere(int threads) {
  asm volatile("barrier.sync %0, %1;" ::"n"(kId), "r"(threads) : "memory");
}

// A barrier that also counts the threads whose predicate holds.
SEGSORT_DEVICE int barrier_count(int id, int threads, bool predicate) {
  int count;
  at_barrier(id, [&](int name) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; bar.red.popc.u32 %0, %1, %2, p; }"
                 : "=r"(count)
                 : "r"(name), "r"(threads), "r"(u32(predicate))
                 : "memory");
  });
  return count;
}

// ---- Across a cluster: neighbouring blocks that run at the same time. Before sm_90 each block is alone ----

#if __CUDA_ARCH__ >= 900
SEGSORT_DEVICE int cluster_size() { return int(__clusterSizeInBlocks()); }

// For warps at any places in the code. It shows other blocks only what each has written to its own shared memory. A
// fence for all memory, which older compilers need, takes several times as long as the barrier.
SEGSORT_DEVICE void sync_cluster() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile("fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
#else
  asm volatile("barrier.cluster.arrive;" ::: "memory");
#endif
  asm volatile("barrier.cluster.wait;" ::: "memory");
}

// The same place in the shared memory of one of its blocks, which must not have ended.
template <class T>
SEGSORT_DEVICE T* in_block(int rank, T* pointer) {
  return static_cast<T*>(__cluster_map_shared_rank(pointer, rank));
}
#else
SEGSORT_DEVICE int cluster_size() { return 1; }
SEGSORT_DEVICE void sync_cluster() {}

template <class T>
SEGSORT_DEVICE T* in_block(int /*rank*/, T* pointer) {
  return pointer;
}
#endif

// ---- Across a warp ----

SEGSORT_DEVICE u32 ballot(bool predicate) { return __ballot_sync(kAllLanes, predicate); }

// The lanes whose value has the same bit as this lane's. The vote is negated on the multiplier: see set_if().
SEGSORT_DEVICE u32 match_bit(u32 value, u32 bit) {
  u32 lanes;
  asm volatile(
      "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1;"
      "  @!p mad.lo.u32 %0, %0, %3, %3; }"
      : "=&r"(lanes)
      : "r"(value), "r"(bit), "r"(-gridDim.y));
  return lanes;
}

SEGSORT_DEVICE u32 shuffle(u32 value, int lane) { return __shfl_sync(kAllLanes, value, lane); }

// From a lane that all name, so that the result is uniform.
SEGSORT_DEVICE u32 broadcast(u32 value, int lane) {
  return __CUDA_ARCH__ / 100 == 8 ? uniform(int(shuffle(value, lane))) : shuffle(value, lane);
}

SEGSORT_DEVICE u32 shuffle_xor(u32 value, int mask) { return __shfl_xor_sync(kAllLanes, value, mask); }
SEGSORT_DEVICE u32 shuffle_up(u32 value, int distance) { return __shfl_up_sync(kAllLanes, value, distance); }

// Adds the value of the lane so far before this one, if there is one.
SEGSORT_DEVICE u32 add_from_before(u32 value, int distance) {
  asm volatile("{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %0, %1, 0, -1; @p add.u32 %0, %0, t; }"
               : "+r"(value)
               : "r"(distance));
  return value;
}

#if SEGSORT_HAS_REDUCTIONS
SEGSORT_DEVICE u32 warp_min(u32 value) { return __reduce_min_sync(kAllLanes, value); }
SEGSORT_DEVICE u32 warp_sum(u32 value) { return __reduce_add_sync(kAllLanes, value); }
SEGSORT_DEVICE u32 warp_or(u32 value) { return __reduce_or_sync(kAllLanes, value); }
#else
SEGSORT_DEVICE u32 warp_or(u32 value) {
  for (int mask = 1; mask < kWarpSize; mask *= 2) value |= shuffle_xor(value, mask);
  return value;
}
SEGSORT_DEVICE u32 warp_min(u32 value) {
  for (int mask = 1; mask < kWarpSize; mask *= 2) value = min(value, shuffle_xor(value, mask));
  return value;
}
SEGSORT_DEVICE u32 warp_sum(u32 value) {
  for (int mask = 1; mask < kWarpSize; mask *= 2) value += shuffle_xor(value, mask);
  return value;
}
#endif

// ---- Memory ----

SEGSORT_DEVICE u32 atomic_add(u32* target, u32 value) { return atomicAdd(target, value); }
SEGSORT_DEVICE u64 atomic_add(u64* target, u64 value) { return atomicAdd(target, value); }
SEGSORT_DEVICE void atomic_max(u64* target, u64 value) { atomicMax(target, value); }
SEGSORT_DEVICE u32 atomic_or(u32* target, u32 value) { return atomicOr(target, value); }
SEGSORT_DEVICE void atomic_store(u32* target, u32 value) { atomicExch(target, value); }
SEGSORT_DEVICE void atomic_and(u32* target, u32 value) { atomicAnd(target, value); }

// Orders this thread's accesses, and those that it has seen through a barrier, for the whole device.
SEGSORT_DEVICE void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

SEGSORT_DEVICE u64 load_relaxed(const u64* source) {
  u64 value;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(source) : "memory");
  return value;
}

// Later accesses see all that came before the store that it reads. It costs less than a fence.
SEGSORT_DEVICE u64 load_acquire(const u64* source) {
  u64 value;
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(source) : "memory");
  return value;
}

SEGSORT_DEVICE void store_relaxed(u64* target, u64 value) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(target), "l"(value) : "memory");
}

SEGSORT_DEVICE void pause() { __nanosleep(100); }
SEGSORT_DEVICE u64 clock() { return clock64(); }

SEGSORT_DEVICE void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

// These three are one predicated instruction each. Left to itself, the compiler would branch around the access and
// all that leads up to it, so that no two could overlap.
#define SEGSORT_IF(condition, instruction) "{ .reg .pred p; setp.ne.u32 p, " condition ", 0; @p " instruction "; }"

template <Reuse kReuse = Reuse::kLikely, class T>
SEGSORT_DEVICE T load_if(bool condition, const T* source, T otherwise) {
  Choose<sizeof(T) == 8, u64, u32> value = otherwise;
#define SEGSORT_LOAD_AS(type, constraint) \
  asm volatile(SEGSORT_IF("%1", "ld.global." type " %0, [%2]") : constraint(value) : "r"(u32(condition)), "l"(source))
#define SEGSORT_LOAD(size, type, constraint)                                                        \
  if constexpr (sizeof(T) == (size) && kReuse == Reuse::kLikely) SEGSORT_LOAD_AS(type, constraint); \
  if constexpr (sizeof(T) == (size) && kReuse == Reuse::kNone) SEGSORT_LOAD_AS("cs." type, constraint)
  SEGSORT_LOAD(1, "u8", "+r");
  SEGSORT_LOAD(2, "u16", "+r");
  SEGSORT_LOAD(4, "u32", "+r");
  SEGSORT_LOAD(8, "u64", "+l");
  if constexpr (sizeof(T) < 4) __builtin_assume(value == T(value));
  return sizeof(T) <= 8 ? T(value) : condition ? *source : otherwise;
}

template <Reuse kReuse = Reuse::kLikely, class T>
SEGSORT_DEVICE void store_if(bool condition, T* target, T value) {
#define SEGSORT_STORE_AS(type, operand) \
  asm volatile(SEGSORT_IF("%0", "st.global." type " [%1], %2")::"r"(u32(condition)), "l"(target), operand)
#define SEGSORT_STORE(size, type, operand)                                                        \
  if constexpr (sizeof(T) == (size) && kReuse == Reuse::kLikely) SEGSORT_STORE_AS(type, operand); \
  if constexpr (sizeof(T) == (size) && kReuse == Reuse::kNone) SEGSORT_STORE_AS("cs." type, operand)
  SEGSORT_STORE(1, "u8", "r"(u32(value)));
  SEGSORT_STORE(2, "u16", "r"(u32(value)));
  SEGSORT_STORE(4, "u32", "r"(value));
  SEGSORT_STORE(8, "u64", "l"(value));
  if (sizeof(T) > 8 && condition) *target = value;
}

// Copies from global to shared memory. The target is undefined until this thread next waits for copies.
template <Reuse kReuse = Reuse::kLikely, class T>
SEGSORT_DEVICE void copy_async_if(bool condition, T* target, const T* source) {
  const auto address = u32(__cvta_generic_to_shared(target));
  if constexpr (__CUDA_ARCH__ < 800 || sizeof(T) < 4) {
    *target = load_if<kReuse>(condition, source, T{});
  } else if constexpr (kReuse == Reuse::kLikely) {
    asm volatile(SEGSORT_IF("%0", "cp.async.ca.shared.global [%1], [%2], %3")::"r"(u32(condition)), "r"(address),
                 "l"(source), "n"(sizeof(T)));
  } else {
    u64 policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    asm volatile(SEGSORT_IF("%0", "cp.async.ca.shared.global.L2::cache_hint [%1], [%2], %3, %4")::"r"(u32(condition)),
                 "r"(address), "l"(source), "n"(sizeof(T)), "l"(policy));
  }
}

SEGSORT_DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// ---- Arithmetic ----

// A select and a conditional add on the multiplier, which comparisons, selects and logic leave idle. The factor,
// gridDim.y, is always 1, but the compiler cannot know that.
SEGSORT_DEVICE void set_if(bool condition, u32& target, u32 value) {
  asm(SEGSORT_IF("%1", "mul.lo.u32 %0, %2, %3") : "+r"(target) : "r"(u32(condition)), "r"(value), "r"(gridDim.y));
}

template <class T>
SEGSORT_DEVICE void add_if(bool condition, T& target, T step) {
  asm(SEGSORT_IF("%1", "mad.lo.u32 %0, %2, %3, %0") : "+r"(target) : "r"(u32(condition)), "r"(step), "r"(gridDim.y));
}

// One instruction, where the compiler would make three of a shift and a mask.
SEGSORT_DEVICE bool has_bit(u32 bits, int index) {
  u32 masked;
  asm("and.b32 %0, %1, %2;" : "=r"(masked) : "r"(bits), "r"(1U << index));
  return masked != 0;
}

SEGSORT_DEVICE int popcount(u32 value) { return __popc(value); }
SEGSORT_DEVICE u32 rotate_left(u32 value, int bits) { return __funnelshift_l(value, value, bits); }
SEGSORT_DEVICE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
SEGSORT_DEVICE int leading_zeros(u32 value) { return __clz(value); }

SEGSORT_DEVICE float absolute(float value) { return fabsf(value); }

// Clamps to [0, 1]. A NaN gives 0.
SEGSORT_DEVICE float saturate(float value) { return __saturatef(value); }

// A NaN gives `low`.
SEGSORT_DEVICE float clamp_float(float value, float low, float high) { return fminf(fmaxf(value, low), high); }

// To within 2^-21 of the quotient; 0 if the divisor is above 2^126.
SEGSORT_DEVICE float divide_roughly(float dividend, float divisor) { return __fdividef(dividend, divisor); }

// Never fused with an addition, so that it rounds alike wherever it is used.
SEGSORT_DEVICE f64 multiply(f64 a, f64 b) { return __dmul_rn(a, b); }

// Always fused, for the same reason.
SEGSORT_DEVICE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }

SEGSORT_DEVICE float square_root_roughly(float value) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

template <class To, class From>
SEGSORT_DEVICE To bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// The bits of the same float, with every zero +0 and every NaN 0x7fffffff.
SEGSORT_DEVICE u32 canonical_float(u32 bits) {
  float value = __uint_as_float(bits);
  asm("add.rn.f32 %0, %0, 0f00000000;" : "+f"(value));  // keeps denormals, whatever the operators were compiled with
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %0;" : "+f"(value));
  return __float_as_uint(value);
#else
  return value == value ? __float_as_uint(value) : 0x7fffffffU;
#endif
}

// Whether the next two exist. They take an f32, or two f16 or bf16 in one register, as the mantissa's bits say.
inline constexpr bool kHasPackedFloats = __CUDA_ARCH__ >= 800;

// The greater or the lesser. If one is a NaN, the result is 0x7fff... with kNanWins, and else the other.
template <int kMantissa, bool kGreater, bool kNanWins>
SEGSORT_DEVICE u32 extreme(u32 a, u32 b) {
#define SEGSORT_EXTREME(instruction)                                                       \
  if constexpr (kMantissa == 23) asm(instruction ".f32 %0, %0, %1;" : "+r"(a) : "r"(b));   \
  if constexpr (kMantissa == 10) asm(instruction ".f16x2 %0, %0, %1;" : "+r"(a) : "r"(b)); \
  if constexpr (kMantissa == 7) asm(instruction ".bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b))
  if constexpr (kGreater && kNanWins) {
    SEGSORT_EXTREME("max.NaN");
  }
  if constexpr (kGreater && !kNanWins) {
    SEGSORT_EXTREME("max");
  }
  if constexpr (!kGreater && kNanWins) {
    SEGSORT_EXTREME("min.NaN");
  }
  if constexpr (!kGreater && !kNanWins) {
    SEGSORT_EXTREME("min");
  }
  return a;
}

// canonical_float() for both halves.
template <int kMantissa>
SEGSORT_DEVICE u32 canonical_halves(u32 bits) {
  if constexpr (kMantissa == 10) asm("add.rn.f16x2 %0, %0, %1;" : "+r"(bits) : "r"(0));
  if constexpr (kMantissa == 7) asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(bits) : "r"(0x3f803f80), "r"(0));
  return extreme<kMantissa, true, true>(bits, bits);
}

// Each half filled with its highest bit.
SEGSORT_DEVICE u32 signs_of_halves(u32 bits) {
  asm("prmt.b32 %0, %0, 0, 0xbb99;" : "+r"(bits));
  return bits;
}

SEGSORT_DEVICE float half_to_float(u16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

}  // namespace segsort::simt
