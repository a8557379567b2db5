// Long arrays are divided into chunks, one for a block to take at a time. The chunks of all arrays are numbered
// through, and a table leads from a chunk's number back to its array.
#pragma once

#include "block/team.cuh"
#include "grid/state.h"

namespace segsort {

// Takes the next numbers from a counter of all chunks.
SEGSORT_DEVICE Chunks number_chunks(i64 length, int chunk_bits, u64* all_chunks) {
  const u64 count = ((length - 1) >> chunk_bits) + 1;
  return {u16(chunk_bits), u16(count), u32(simt::atomic_add(all_chunks, count))};
}

// Enters an array's chunks in the table.
SEGSORT_DEVICE void list_chunks(const Team& team, u32* array_of_chunk, const Chunks& chunks, u32 array) {
  u32* listed = simt::global(array_of_chunk) + chunks.first;
  for (int i = team.thread(), end = chunks.count; i < end; i += team.threads()) listed[i] = array;
}

// One chunk, with the record of its array, which has the members `chunks` and `length()`.
template <class Array>
struct Chunk {
  Array& array;
  int index;  // among the array's chunks

  SEGSORT_DEVICE Chunk(Array* arrays, const u32* array_of_chunk, u64 number)
      : array(simt::global(arrays)[simt::global(array_of_chunk)[number]]), index(int(number - array.chunks.first)) {}

  // Offsets in the array.
  SEGSORT_DEVICE i64 begin() const { return i64{index} << array.chunks.bits; }
  SEGSORT_DEVICE i64 end() const { return lesser(array.length(), i64{index + 1} << array.chunks.bits); }
};

}  // namespace segsort
