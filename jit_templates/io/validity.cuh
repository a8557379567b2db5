// Reads the caller's validity masks, and writes what it asked to know of the nulls.
#pragma once

#include "io/arguments.h"
#include "thread/row.cuh"
#include "warp/collectives.cuh"

namespace segsort {

// For keys that are never null.
struct NoValidity {
  const Arguments& args;

  template <int kMost>
  static SEGSORT_DEVICE u32 null_bits(i64 /*first*/, int /*count*/) {
    return 0;
  }
  static SEGSORT_DEVICE void prefetch(i64 /*first*/, int /*count*/, int /*thread*/) {}
  static SEGSORT_DEVICE void write_null_count(i64 /*segment*/, i64 /*nulls*/) {}
};

// Of a bitmap, for `count` items up to kMost: bit i says whether item first + i is valid. Later bits are arbitrary.
// Only bytes with those items' bits are read. A constant `step` moves all of that on by so many bytes.
template <int kMost>
SEGSORT_DEVICE u32 read_bitmap(const Mask& mask, i64 first, int count, int step = 0) {
  constexpr int kBytes = ceil_div(kMost + 7, 8);
  using Bits = Unsigned<(kBytes > 4 ? 8 : 4)>;
  const i64 bit = mask.bit_offset + first;
  const u8* bytes = simt::global(mask.bits + (bit >> 3));
  const int shift = int(bit & 7);
  const int end = count > 0 ? shift + count : 0;
  Bits bits = 0;
#pragma unroll
  for (int i = 0; i < kBytes; ++i) bits |= Bits{simt::load_if(8 * i < end, bytes + step + i, u8{0})} << 8 * i;
  return u32(bits >> shift);
}

// All are bitmaps, since the masks pass has packed any others.
struct InputMasks {
  const Arguments& args;

  // Bit i says whether item first + i is null, for `count` items up to kMost.
  template <int kMost>
  SEGSORT_DEVICE u32 null_bits(i64 first, int count) const {
    count = clamp(count, 0, kMost);
    u32 valid = ~0U;
#pragma unroll 1
    for (int m = 0; m < args.validity.num_masks; ++m) valid &= read_bitmap<kMost>(args.validity.masks[m], first, count);
    return ~valid & low_bits(count);
  }

  // The same for several runs of kCount items, which start kApart items from each other, and are read together.
  template <int kCount, int kRuns, int kApart>
  SEGSORT_DEVICE Row<u32, kRuns> null_bits_of_runs(i64 first) const {
    static_assert(kApart % 8 == 0);
    Row<u32, kRuns> nulls{};
#pragma unroll 1
    for (int m = 0; m < args.validity.num_masks; ++m) {
#pragma unroll
      for (int run = 0; run < kRuns; ++run)
        nulls[run] |= ~read_bitmap<kCount>(args.validity.masks[m], first, kCount, run * kApart / 8) & low_bits(kCount);
    }
    return nulls;
  }

  // Each thread takes a cache line of each mask.
  SEGSORT_DEVICE void prefetch(i64 first, int count, int thread) const {
    constexpr int kLineBits = 8 * 128;
    if (count == 0 || thread * kLineBits >= count + kLineBits) return;
#pragma unroll 1
    for (int m = 0; m < args.validity.num_masks; ++m) {
      const Mask& mask = args.validity.masks[m];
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

// A mask of the output, or null if the caller wants none. Other segments may have bits in the same words.
struct OutputBits {
  u32* words;
  bool are_bytes;  // then a word stands for 32 of them

  static SEGSORT_DEVICE OutputBits of(const Arguments& args) { return of(args, args.validity.mask_out); }
  static SEGSORT_DEVICE OutputBits of(const Arguments& args, u32* mask) { return {mask, args.validity.writes_bytes}; }

  SEGSORT_DEVICE bool is_set(i64 index) const {
    return are_bytes ? bytes()[index] != 0 : (words[index >> 5] >> (index & 31) & 1) != 0;
  }

  // For one thread: of the 32 outputs from `target` on, those with a bit in `written`.
  SEGSORT_DEVICE void write(i64 target, u32 written, u32 valid) const {
    if (words == nullptr) return;
    const int shift = int(target & 31);
    write_word(target >> 5, written << shift, valid << shift);
    if (shift > 0) write_word((target >> 5) + 1, written >> (32 - shift), valid >> (32 - shift));
  }

  // For a warp, with an output in each lane where it `happens`. Lanes in one word write it together.
  SEGSORT_DEVICE void write_each(int lane, bool happens, i64 target, bool is_valid) const {
    if (words == nullptr) return;
    for (u32 pending = simt::ballot(happens); pending != 0;) {
      const i64 word = broadcast(target >> 5, lowest_bit(pending));
      const u32 bit = happens && target >> 5 == word ? 1U << (target & 31) : 0;
      const u32 written = simt::warp_sum(bit);
      const u32 valid = simt::warp_sum(is_valid ? bit : 0);
      if (lane == 0) write_word(word, written, valid);
      pending &= ~simt::ballot(bit != 0);
    }
  }

  SEGSORT_DEVICE void write_word(i64 index, u32 written, u32 valid) const {
    if (are_bytes) [[unlikely]]
      return write_bytes(simt::global(bytes() + 32 * index), written, valid);
    u32* word = simt::global(words + index);
    if (written == ~0U) {
      *word = valid;
    } else {
      if (valid != 0) simt::atomic_or(word, valid);
      if (valid != written) simt::atomic_and(word, valid | ~written);
    }
  }

 private:
  SEGSORT_DEVICE u8* bytes() const { return reinterpret_cast<u8*>(words); }

  // Sixteen at once, where all of those are written and they are aligned.
  static SEGSORT_DEVICE void write_bytes(u8* first, u32 written, u32 valid) {
#pragma unroll 1
    for (; written != 0; written >>= 16, valid >>= 16, first += 16) {
      if (u16(written) == 0xffff && reinterpret_cast<u64>(first) % 16 == 0) {
        Row<u32, 4> packet;
#pragma unroll
        for (int i = 0; i < 4; ++i) packet[i] = (valid >> 4 * i & 15) * 0x00204081U & 0x01010101U;
        packet.store(reinterpret_cast<u32*>(first));
        continue;
      }
#pragma unroll 1
      for (u32 left = u16(written); left != 0; left &= left - 1)
        first[lowest_bit(left)] = valid >> lowest_bit(left) & 1;
    }
  }
};

// Nulls says at which end of a sorted segment they are (order/nulls.cuh).
template <class Nulls>
struct OutputMask {
  const Arguments& args;

  SEGSORT_DEVICE void write_null_count(i64 segment, i64 nulls) const {
    if (args.validity.null_counts != nullptr) simt::global(args.validity.null_counts)[segment] = nulls;
  }

  // Shared by `threads` threads.
  template <class Count>
  SEGSORT_DEVICE void write(const NullSummary<Count>& sorted, int thread, int threads) const {
    if (thread == 0) write_null_count(sorted.segment, sorted.nulls);
    if (args.validity.mask_out == nullptr) return;
    const int shift = int(sorted.target & 31);
#pragma unroll 1
    for (Count word = thread; 32 * word < shift + sorted.kept; word += threads) {
      const auto before = [&](Count item) { return low_bits(int(clamp<Count>(item + shift - 32 * word, 0, 32))); };
      const u32 written = before(sorted.kept) & ~before(0);
      const u32 valid =
          written & (Nulls::come_first(args.sense) ? ~before(sorted.nulls) : before(sorted.length - sorted.nulls));
      OutputBits::of(args).write_word((sorted.target >> 5) + word, written, valid);
    }
  }

  SEGSORT_DEVICE void write_bits(i64 target, u32 written, u32 valid) const {
    OutputBits::of(args).write(target, written, valid);
  }
};

// Of a segment that has been sorted. If segments overlap, its count may be anything.
SEGSORT_DEVICE i64 counted_nulls(const Arguments& args, i64 segment, i64 length) {
  const i64* counts = args.validity.null_counts;
  return counts == nullptr || length == 0 ? 0 : clamp<i64>(simt::global(counts)[segment], 0, length);
}

}  // namespace segsort
