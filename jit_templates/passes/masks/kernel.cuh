// Packs the input's masks into one bitmap, if some have a byte for each item, and gives the output's masks what they
// hold where no item goes. A thread takes 32 items.
#pragma once

#include "grid/indices.cuh"
#include "io/validity.cuh"
#include "passes/masks/tables.h"
#include "policy.h"

namespace segsort::masks {

// A bit for each of 16 aligned bytes that is not 0. Those outside the array are not read, and count as 0.
SEGSORT_DEVICE u32 bits_of_packet(const u8* array, i64 size, i64 first) {
  u32 bits = 0;
  if (first >= 0 && first + 16 <= size) {
    const auto packet = Row<u32, 4>::load(reinterpret_cast<const u32*>(simt::global(array + first)));
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const u32 lowest = (((packet[i] & 0x7f7f7f7fU) + 0x7f7f7f7fU) | packet[i]) >> 7 & 0x01010101U;
      bits |= lowest * 0x10204080U >> 28 << 4 * i;
    }
    return bits;
  }
#pragma unroll 1
  for (i64 i = greater<i64>(first, 0); i < lesser(first + 16, size); ++i) bits |= u32(array[i] != 0) << (i - first);
  return bits;
}

// Which of the 32 items from `first` on are valid, by a mask of so many items. A mask with no bits has no nulls.
SEGSORT_DEVICE u32 valid_bits(const Mask& mask, i64 items, i64 first) {
  const int count = int(clamp<i64>(items - first, 0, 32));
  if (mask.bits == nullptr) return low_bits(count);
  if (!mask.has_bytes()) return read_bitmap<32>(mask, first, count) & low_bits(count);
  const int skipped = int(reinterpret_cast<u64>(mask.bits) % 16);
  const auto packet = [&](int i) { return u64{bits_of_packet(mask.bits, items, first - skipped + 16 * i)} << 16 * i; };
  return u32((packet(0) | packet(1) | (skipped > 0 ? packet(2) : 0)) >> skipped);
}

template <class Job>
struct Kernel {
  static constexpr int kThreads = Job::kPolicy.masks.threads;
  static constexpr int kResidentThreads = Job::kPolicy.chip.threads;

  using Storage = NoStorage;

  static SEGSORT_DEVICE void run(const Job& job, Storage& /*storage*/) {
    const Tables& tables = job.params.masks;
    if (tables.packed != nullptr) {
      for_each_index<kThreads>(ceil_div<i64>(tables.items, 32),
                               [&](i64 word) { simt::global(tables.packed)[word] = valid_by_all(job, 32 * word); });
    }
    start(job, job.args().validity.mask_out, [&](i64 first) { return valid_by_all(job, first); });
    if constexpr (Job::Columns::kExists) {
      Job::Columns::for_each(job.args(), [&](auto column) {
        start(job, column.args.mask_out, [&](i64 first) { return valid_bits(column.args.mask, tables.items, first); });
      });
    }
  }

 private:
  static SEGSORT_DEVICE u32 valid_by_all(const Job& job, i64 first) {
    const ValidityArguments& validity = job.args().validity;
    const i64 items = job.params.masks.items;
    u32 valid = valid_bits({}, items, first);
#pragma unroll 1
    for (int m = 0; m < validity.num_masks; ++m) valid &= valid_bits(validity.masks[m], items, first);
    return valid;
  }

  template <class ValidFrom>
  static SEGSORT_DEVICE void start(const Job& job, u32* mask_out, ValidFrom valid_from) {
    const Tables& tables = job.params.masks;
    if (mask_out == nullptr) return;
    for_each_index<kThreads>(ceil_div<i64>(tables.outputs - tables.first_output, 32), [&](i64 word) {
      const i64 first = tables.first_output + 32 * word;
      const u32 written = low_bits(int(lesser<i64>(tables.outputs - first, 32)));
      OutputBits::of(job.args(), mask_out)
          .write_word(first / 32, written, tables.start_as_input ? valid_from(first) : 0);
    });
  }
};

}  // namespace segsort::masks
