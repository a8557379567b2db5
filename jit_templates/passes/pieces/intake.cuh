// How earlier passes add pieces to the lists. Those have room for all that sound segments can add. Around
// offsets that decrease, which is a fault, segments overlap and may add more; the rest is then dropped.
#pragma once

#include "passes/pieces/piece.cuh"

namespace segsort::pieces {

template <class Job>
class Lists {
 public:
  static constexpr int kWarps = Job::kPolicy.pieces.warps();
  static constexpr int kLongest = Job::kPolicy.pieces.longest();

  SEGSORT_DEVICE explicit Lists(const Job& job) : tables_(job.params.pieces) {}

  static SEGSORT_DEVICE int warps_for(int length) { return ceil_div(length, kLongest / kWarps); }

  SEGSORT_DEVICE List of_class(int warps) const {
    const List& list = tables_.lists[warps - 1];
    if (!Job::kTraits.takes_windows() || tables_.windows_before == nullptr) return list;
    const u64 before = tables_.windows_before[warps - 1];
    return {list.entries + before * entry_words(Job::kTraits), list.capacity + tables_.windows_before[warps] - before};
  }

  // Each lane of a warp adds a piece, unless its length is 0. Lanes of one class share an atomic, and stay in order.
  SEGSORT_DEVICE void add(int lane, Piece<Job> piece) const {
    const int warps = warps_for(piece.length());
    u32 peers = ~0U;
#pragma unroll
    for (int bit = 1; bit <= kMostWarps; bit *= 2) peers &= simt::match_bit(warps, bit);
    const int rank = count_before(peers, lane);
    u64 first = 0;
    if (warps > 0 && rank == 0) first = reserve(warps, simt::popcount(peers));
    first = shuffle(first, lowest_bit(peers));
    if (warps > 0) store(warps, first + rank, piece);
  }

  // Takes entries in the list of a class, and returns the first.
  SEGSORT_DEVICE u64 reserve(int warps, u64 count) const {
    return simt::atomic_add(&tables_.counters->listed[warps - 1], count);
  }

  SEGSORT_DEVICE void store(int warps, u64 entry, Piece<Job> piece) const {
    const List list = of_class(warps);
    if (entry < list.capacity) reinterpret_cast<Piece<Job>*>(list.entries)[entry] = piece;
  }

  // For one thread: lists the kept items of a part that is in order already, for copying. Returns what is too little
  // for a full piece, for add().
  SEGSORT_DEVICE Piece<Job> add_full_copies(Part part, Place from) const {
    const i64 pieces = part.kept / kLongest;
    const u64 first = pieces > 0 ? reserve(kWarps, pieces) : 0;
    const auto piece = [&](i64 i, i64 length) {
      return Piece<Job>::copy(Job::Window::slice(part, i * kLongest, length), from);
    };
    for (i64 i = 0; i < pieces; ++i) store(kWarps, first + i, piece(i, kLongest));
    return piece(pieces, part.kept % kLongest);
  }

  // For a warp, after all adding. If pieces were dropped, some run may be missing, and its place hold anything but
  // keys.
  SEGSORT_DEVICE bool overflowed() const {
    const int list = lane_index() % kWarps;
    return simt::ballot(tables_.counters->listed[list] > of_class(list + 1).capacity) != 0;
  }

 private:
  const Tables& tables_;
};

}  // namespace segsort::pieces
