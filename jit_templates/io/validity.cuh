// Reads the caller's validity masks, and writes what it asked to know of the nulls.
#pragma once

#include "io/arguments.h"
#include "thread/bits.cuh"

namespace segsort {

// For keys that are never null.
struct NoValidity {
  const ValidityArguments& args;

  template <int kMost>
  static SEGSORT_DEVICE u32 null_bits(i64 /*first*/, int /*count*/) {
    return 0;
  }
  static SEGSORT_DEVICE void prefetch(i64 /*first*/, int /*count*/, int /*thread*/) {}
  static SEGSORT_DEVICE void write_null_count(i64 /*segment*/, i64 /*nulls*/) {}
};

struct InputMasks {
  const ValidityArguments& args;

  // Bit i says whether item first + i is null, for `count` items up to kMost. Only bytes with their bits are read.
  template <int kMost>
  SEGSORT_DEVICE u32 null_bits(i64 first, int count) const {
    constexpr int kBytes = ceil_div(kMost + 7, 8);
    using Bits = Unsigned<(kBytes > 4 ? 8 : 4)>;
    count = clamp(count, 0, kMost);
    u32 valid = ~0U;
#pragma unroll 1
    for (int m = 0; m < args.num_masks; ++m) {
      const Mask& mask = args.masks[m];
      const i64 bit = mask.bit_offset + first;
      const u8* bytes = simt::global(mask.bits + (bit >> 3));
      const int shift = int(bit & 7);
      const int end = count > 0 ? shift + count : 0;
      Bits bits = 0;
#pragma unroll
      for (int i = 0; i < kBytes; ++i) bits |= Bits{simt::load_if<u8>(8 * i < end, bytes + i, 0)} << 8 * i;
      valid &= u32(bits >> shift);
    }
    return ~valid & low_bits(count);
  }

  // Each thread takes a cache line of each mask.
  SEGSORT_DEVICE void prefetch(i64 first, int count, int thread) const {
    constexpr int kLineBits = 8 * 128;
    if (count == 0 || thread * kLineBits >= count + kLineBits) return;
#pragma unroll 1
    for (int m = 0; m < args.num_masks; ++m) {
      const Mask& mask = args.masks[m];
      simt::prefetch(mask.bits + ((mask.bit_offset + first + lesser(thread * kLineBits, count - 1)) >> 3));
    }
  }
};

// All that a sorted segment's validity follows from.
template <class Count>
struct NullSummary {
  i64 segment;
  i64 target;
  Count kept;
  Count length;
  Count nulls;
};

// Nulls says at which end of a sorted segment they are (order/nulls.cuh).
template <class Nulls>
struct OutputMask {
  const ValidityArguments& args;

  SEGSORT_DEVICE void write_null_count(i64 segment, i64 nulls) const {
    if (args.null_counts != nullptr) simt::global(args.null_counts)[segment] = nulls;
  }

  // Shared by `threads` threads. Other segments may have bits in the first word and the last.
  template <class Count>
  SEGSORT_DEVICE void write(const NullSummary<Count>& sorted, int thread, int threads) const {
    if (thread == 0) write_null_count(sorted.segment, sorted.nulls);
    if (args.mask_out == nullptr) return;
    u32* words = simt::global(args.mask_out + (sorted.target >> 5));
    const int shift = int(sorted.target & 31);
#pragma unroll 1
    for (Count word = thread; 32 * word < shift + sorted.kept; word += threads) {
      const auto before = [&](Count item) { return low_bits(int(clamp<Count>(item + shift - 32 * word, 0, 32))); };
      const u32 written = before(sorted.kept) & ~before(0);
      const u32 valid = written & (Nulls::kFirst ? ~before(sorted.nulls) : before(sorted.length - sorted.nulls));
      write_word(words + word, written, valid);
    }
  }

  // For one thread: of the 32 outputs from `target` on, those with a bit in `written`.
  SEGSORT_DEVICE void write_bits(i64 target, u32 written, u32 valid) const {
    if (args.mask_out == nullptr) return;
    u32* words = simt::global(args.mask_out + (target >> 5));
    const int shift = int(target & 31);
    write_word(words, written << shift, valid << shift);
    if (shift > 0) write_word(words + 1, written >> (32 - shift), valid >> (32 - shift));
  }

 private:
  static SEGSORT_DEVICE void write_word(u32* word, u32 written, u32 valid) {
    if (written == ~0U) {
      *word = valid;
    } else {
      if (valid != 0) simt::atomic_or(word, valid);
      if (valid != written) simt::atomic_and(word, valid | ~written);
    }
  }
};

}  // namespace segsort
