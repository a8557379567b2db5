// Reads the caller's validity masks, and writes what it asked to know of the nulls.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

constexpr bool kNullable = kNullOrder != NullOrder::kNotNullable;
constexpr bool kNullsFirst = kNullOrder == NullOrder::kFirst;

// Bit i says whether item first + i is null, for `count` items up to kMost. Only bytes with those items' bits are read.
template <int kMost>
SEGSORT_DEVICE u32 null_bits(const Params& params, i64 first, int count) {
  constexpr int kBytes = ceil_div(kMost + 7, 8);
  using Window = Unsigned<(kBytes > 4 ? 8 : 4)>;
  if constexpr (!kNullable) return 0;
  count = clamp(count, 0, kMost);
  u32 valid = ~0U;
#pragma unroll 1
  for (int m = 0; m < params.validity.num_masks; ++m) {
    const Mask& mask = params.validity.masks[m];
    const i64 bit = mask.bit_offset + first;
    const u8* bytes = simt::global(mask.bits + (bit >> 3));
    const int shift = int(bit & 7);
    const int end = count > 0 ? shift + count : 0;
    Window window = 0;
#pragma unroll
    for (int i = 0; i < kBytes; ++i) window |= Window{simt::load_if<u8>(8 * i < end, bytes + i, 0)} << 8 * i;
    valid &= u32(window >> shift);
  }
  return ~valid & low_bits(count);
}

// Each thread takes a cache line of each mask.
SEGSORT_DEVICE void prefetch_masks(const Params& params, i64 first, int count, int thread) {
  constexpr int kLineBits = 8 * 128;
  if (!kNullable || count == 0 || thread * kLineBits >= count + kLineBits) return;
#pragma unroll 1
  for (int m = 0; m < params.validity.num_masks; ++m) {
    const Mask& mask = params.validity.masks[m];
    simt::prefetch(mask.bits + ((mask.bit_offset + first + lesser(thread * kLineBits, count - 1)) >> 3));
  }
}

SEGSORT_DEVICE void write_null_count(const Params& params, i64 segment, i64 nulls) {
  if (kNullable && params.validity.null_counts != nullptr) simt::global(params.validity.null_counts)[segment] = nulls;
}

// A sorted segment's validity follows from its counts.
template <class Count>
struct SortedValidity {
  i64 segment;
  i64 target;
  Count kept;
  Count length;
  Count nulls;

  // Shared by `threads` threads. Other segments may have bits in the first word and the last.
  SEGSORT_DEVICE void write(const Params& params, int thread, int threads) const {
    if (thread == 0) write_null_count(params, segment, nulls);
    if (params.validity.mask_out == nullptr) return;
    u32* words = simt::global(params.validity.mask_out + (target >> 5));
    const int shift = int(target & 31);
#pragma unroll 1
    for (Count word = thread; 32 * word < shift + kept; word += threads) {
      const auto before = [&](Count item) { return low_bits(int(clamp<Count>(item + shift - 32 * word, 0, 32))); };
      const u32 written = before(kept) & ~before(0);
      const u32 valid = written & (kNullsFirst ? ~before(nulls) : before(length - nulls));
      if (written == ~0U) {
        words[word] = valid;
      } else {
        if (valid != 0) simt::atomic_or(words + word, valid);
        if (valid != written) simt::atomic_and(words + word, valid | ~written);
      }
    }
  }
};

}  // namespace segsort
