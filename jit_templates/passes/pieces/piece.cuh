// An entry of the lists of pieces: items that one team sorts on chip, or only copies.
#pragma once

#include "io/layout.cuh"
#include "io/segments.cuh"
#include "passes/pieces/tables.h"
#include "tile/word_sort.cuh"

namespace segsort::pieces {

template <class Job>
SEGSORT_DEVICE int uniform_in(int value) {
  return uniform_for<typename Job::Order>(value);
}

template <class Job, int kWords = entry_words(Job::kTraits)>
class alignas(kWords * sizeof(u64)) Piece {
 public:
  Piece() = default;

  static SEGSORT_DEVICE Piece whole(const Segment& segment) {
    return {{segment.begin, segment.length, segment.index, segment.kept}, kInput, kOutput, false};
  }
  static SEGSORT_DEVICE Piece part(const Part& part, Place from, Place to) { return {part, from, to, false}; }
  static SEGSORT_DEVICE Piece copy(const Part& part, Place from) { return {part, from, kOutput, true}; }

  // For a piece that all lanes of the warp have.
  SEGSORT_DEVICE Piece uniform() const {
    Piece piece;
#pragma unroll
    for (int i = 0; i < kWords; ++i)
      piece.words_[i] = u64{u32(uniform_in<Job>(int(words_[i] >> 32)))} << 32 | u32(uniform_in<Job>(int(words_[i])));
    return piece;
  }

  SEGSORT_DEVICE i64 begin() const { return i64(words_[0] >> kBeginShift); }
  SEGSORT_DEVICE int length() const { return int(words_[0] & kLengthMask); }
  SEGSORT_DEVICE bool is_whole() const { return from() == kInput && to() == kOutput; }

  // What is known at compile time is not read.
  SEGSORT_DEVICE bool is_in_order() const { return Job::Order::Nulls::kExist && has(kIsInOrder); }
  SEGSORT_DEVICE Place from() const {
    return Job::LongSegments::kListsPiecesFromSpare && has(kIsFromSpare) ? kSpare : kInput;
  }
  SEGSORT_DEVICE Place to() const {
    return Job::LongSegments::kListsPiecesToSpare && has(kIsToSpare) ? kSpare : kOutput;
  }

  SEGSORT_DEVICE Destination destination(const typename Job::Window& window) const {
    const i64 number = i64(words_[kWords - 1] >> kBeginShift);
    if constexpr (!Job::Window::kMayDrop) return {number, begin(), length()};
    return {number, is_whole() ? window.target(number, begin()) : number, int(words_[kWords - 1] & kLengthMask)};
  }

 private:
  static constexpr u64 kLengthMask = 0x7fff;
  static constexpr u64 kIsFromSpare = 1 << 15;
  static constexpr u64 kIsToSpare = 1 << 16;
  static constexpr u64 kIsInOrder = 1 << 17;
  static constexpr int kBeginShift = 20;
  static_assert(kLongestOnChip <= kLengthMask);

  // A second word has the number of kept items and their target, or for a whole segment its index.
  SEGSORT_DEVICE Piece(const Part& part, Place from, Place to, bool in_order) {
    words_[kWords - 1] = u64(part.target) << kBeginShift | u64(part.kept);
    words_[0] = u64(part.begin) << kBeginShift | (in_order ? kIsInOrder : 0) | (to == kSpare ? kIsToSpare : 0) |
                (from == kSpare ? kIsFromSpare : 0) | u64(part.length);
  }

  SEGSORT_DEVICE bool has(u64 flag) const { return (words_[0] & flag) != 0; }

  u64 words_[kWords] = {};
};

}  // namespace segsort::pieces
