// Spreads a tile's keys, in their order, over buckets, and counts those.
//
// Most keys lie evenly enough between their bounds. Others are coded by their fields or octaves, and the codes are
// equalized. Where keys still crowd, a zoom codes each crowd anew around a key of its own, all at once, and those codes
// are equalized in turn.
#pragma once

#include "block/crowds.cuh"
#include "block/equalize.cuh"
#include "block/fields.cuh"
#include "order/octaves.cuh"
#include "tile/spread_record.cuh"

namespace segsort {

// Keys is one of the types in tile/tile_keys.cuh. There is a bucket for nearly each key, or each counter if those are
// fewer.
template <SpreadTuning kTuning, int kCountersPerThread, class Keys>
class Spreader {
  using Encoding = typename Keys::Encoding;
  using RadixKey = typename Encoding::RadixKey;
  static constexpr int kItems = Keys::kItems;
  using Words = Row<u32, kItems>;

 public:
  // Of this thread's stripe. A position never contradicts a stable sort.
  Words positions{};
  Words buckets{};
  bool is_exact = false;  // keys differ only if the prefixes of their positions do

  // The counters are the tile's words.
  SEGSORT_DEVICE Spreader(Keys& keys, const Team& team, u32* counters)
      : keys_(keys), team_(team), counters_(counters) {}

  SEGSORT_DEVICE Histogram<kCountersPerThread> histogram() const { return {team_, counters_}; }

  SEGSORT_DEVICE auto crowds() const {
    const auto key_in = [&](Slot slot) { return keys_.key_in(slot); };
    return Crowds<kTuning.crowds, kItems, Encoding, decltype(key_in)>(team_, counters_, key_in);
  }

  // Takes the steps that are `worth` trying, until serves(own row, step) says that the buckets will do. When it says
  // no, it must have turned the counts into starts, and passed a barrier. Returns the step that has served, or after a
  // second zoom the one past it; a negative number if none has. bounds() differ, and the histogram must be ready to
  // count.
  SEGSORT_DEVICE int run(const auto& scalars, auto bounds, u32 worth, auto serves) {
    if (worth == 0) return -1;
    const auto is_worth = [&](int step) { return (worth >> step & 1) != 0; };

    // A zoom needs crowds to start from, and the even scale finds them soonest.
    const bool is_even = (is_worth(kEven) || !is_worth(kOctaves)) && spread_evenly(scalars, bounds());
#pragma unroll 1
    for (int step = is_even ? kEven : kOctaves;;) {
      if (step != kEven) [[unlikely]] {
        if (step == kOctaves) make_codes(bounds());
        equalize_positions(step);
        keys_.take_again();
      }
      find_buckets();
      const auto own = histogram().template count<kItems>([&](int i) { return buckets[i]; });
      if (step != kEven || is_worth(kEven)) {
        if (serves(own, step)) [[likely]]
          return step;
      } else {
        histogram().turn_into_starts(own);
        team_.sync();
      }

      step = step == kEven && !is_worth(kOctaves) ? kZoom : step + 1;
      if (step >= kZoom) {
        if (!is_worth(kZoom) || step == kZoom + kTuning.most_zooms) return -1;
        crowds().zoom(buckets, keys_.occupancy(), bounds);
      }
      positions = buckets;
      histogram().reset();
    }
  }

 private:
  SEGSORT_DEVICE bool spread_evenly(const auto& scalars, Bounds<RadixKey> bounds) {
    return keys_.with_even_scale(scalars, bounds, [&](auto position_in, u32 largest, bool exact) {
      for_each_slot<kItems>(team_, [&](Slot slot) { positions[slot.item] = position_in(slot); });
      largest_ = largest;
      is_exact = exact;
    });
  }

  SEGSORT_DEVICE void make_codes(Bounds<RadixKey> bounds) {
    const RadixKey sample = keys_.sample();
    if constexpr (!Encoding::kIsFloat && Encoding::kBits > 16) {
      const auto key_in = [&](Slot slot) { return keys_.key_in(slot); };
      const auto fields = Fields<RadixKey>::template find<kItems>(team_, keys_.occupancy(), sample, key_in);
      if (fields.are_packed()) return fields.join(team_, positions, key_in);
    }
    const Octaves<Encoding> code_of(keys_.encoding(), sample, bounds, team_.threads() * kItems);
    for_each_slot<kItems>(
        team_, [&](Slot slot) { positions[slot.item] = code_of(keys_.scalar_in(slot), keys_.key_in(slot), slot); });
  }

  // Few cells meet less in the banks, and are enough if each is an octave.
  SEGSORT_DEVICE void equalize_positions(int step) {
    is_exact = false;
    set_empty(team_, keys_.occupancy(), positions, ~0U);
    const int most_cells = step == kOctaves ? 1 << Octaves<Encoding>::kOctaveBits : team_.threads() * kItems;
    largest_ = equalize<kTuning.cells_per_thread>(team_, counters_, most_cells, keys_.count(), positions);
  }

  SEGSORT_DEVICE void find_buckets() {
    const auto occupancy = keys_.occupancy();
    const float count = float(kTuning.buckets_per_thousand) / 1000 * float(lesser(occupancy.keys, histogram().size()));
    const auto factor = u32(lesser(simt::divide_roughly(count * 0x1p32F, float(largest_) + 1), 0x1.fffffep31F));
#pragma unroll
    for (int i = 0; i < kItems; ++i) buckets[i] = bucket_at(counters_, simt::multiply_high(positions[i], factor));
    set_empty(team_, occupancy, buckets, bucket_at(counters_, index_of_empty<kItems>(team_, occupancy.keys)));
  }

  Keys& keys_;
  const Team& team_;
  u32* counters_;
  u32 largest_ = 0;  // of the positions
};

}  // namespace segsort
