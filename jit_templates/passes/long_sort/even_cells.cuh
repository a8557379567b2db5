// Buckets for smooth keys, with one read of a small table. The span of the sample is cut into 32 even cells, and each
// has as many buckets as its samples call for.
#pragma once

#include "order/line.cuh"

namespace segsort::long_sort {

template <class Encoding>
class EvenCells {
  using RadixKey = typename Encoding::RadixKey;
  static constexpr int kCells = kWarpSize;

 public:
  // For a team, in shared memory. Returns whether the samples spread over the buckets. It ends with a barrier.
  SEGSORT_DEVICE bool make(const Team& team, const auto& sample, int buckets, u32* in_buckets) {
    for (int bucket = team.thread(); bucket < buckets; bucket += team.threads()) in_buckets[bucket] = 0;
    if (team.warp == 0) cells_[team.lane] = 1;  // a cell with no sample still gets buckets
    if (team.thread() == 0) line_ = Line<Encoding>::between(sample.encoding, sample.bounds);
    team.sync();
    sample.for_each([&](int /*index*/, RadixKey scalar) {
      simt::atomic_add(&cells_[position_of(sample.encoding, scalar) >> 16], 1U);
    });
    team.sync();
    if (team.warp == 0) {
      const auto share = [&](u32 samples) { return samples * (16 * buckets - 1) / (sample.count + kCells); };
      const u32 own = cells_[team.lane];
      const u32 through = warp_inclusive_sum(own, team.lane);
      cells_[team.lane] = share(through - own) << 16 | (share(through) - share(through - own));
    }
    team.sync();
    const u32 too_many = lesser(3 * sample.count / buckets + 9, sample.count - 1);  // far more than chance would bring
    bool is_uneven = false;
    sample.for_each([&](int /*index*/, RadixKey scalar) {
      is_uneven |= simt::atomic_add(&in_buckets[bucket_of(sample.encoding, scalar)], 1U) >= too_many;
    });
    return !team.any(is_uneven);
  }

  SEGSORT_DEVICE u32 bucket_of(Encoding encoding, RadixKey scalar) const {
    const u32 position = position_of(encoding, scalar);
    const u32 cell = cells_[position >> 16];
    return (cell + u16(position) * (cell & 0xffff)) >> 20;
  }

 private:
  // The cell, above 16 bits for the place in it.
  SEGSORT_DEVICE u32 position_of(Encoding encoding, RadixKey scalar) const {
    return line_.step_of(encoding, scalar, (kCells << 16) - 1);
  }

  Line<Encoding> line_;
  u32 cells_[kCells];  // the first bucket in the upper half, and their number in the lower, both in sixteenths
};

}  // namespace segsort::long_sort
