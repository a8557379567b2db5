// Bare floats are sorted as their radix keys, in which both zeros are alike, and all NaNs. A piece that has such twins
// then reads its keys again, and lays those of each kind over their run of the sorted words, in their input order.
#pragma once

#include "thread/search.cuh"
#include "tile/word_sort.cuh"

namespace segsort {

template <class Order, class Io>
class Twins {
  using Encoding = typename Order::Encoding;
  static constexpr int kItems = Io::kItems;

 public:
  // Empty slots have no zeros, and are not in the bounds.
  SEGSORT_DEVICE void look_for(const Stripe<u32, kItems>& scalars, Bounds<u32> bounds) {
    bool has_zero = false;
#pragma unroll
    for (const u32 scalar : scalars.at) has_zero |= scalar == Encoding::twin_zero();
    kinds_ = (has_zero ? kZeros : 0) | (Encoding::has_nans(bounds) ? kNans : 0);
  }

  // Ends a sort of whole radix keys.
  SEGSORT_DEVICE void write(const WordSort<Order, Io>& steps, const Io& io) const {
    if (!io.tile.team.any(kinds_ != 0)) [[likely]]
      return steps.write_words_as_keys();
    restore(steps.order(), io);
    io.write_keys_as([&](int slot) { return io.tile.words[slot]; });
  }

 private:
  enum Kind { kZeros = 1, kNans = 2 };

  // Turns the words into scalars. It ends with a barrier.
  SEGSORT_DEVICE void restore(const Order& order, const Io& io) const {
    simt::trace(Path::kTwinsRestored);
    const Team& team = io.tile.team;
    u32* const words = io.tile.words;
    const auto scalars = order.load(team, io.layout, io.source.keys());

    // Half of the lanes search for each run.
    const u32 sought = Encoding::encode(team.lane % 2 == 0 ? 0 : Encoding::kSignBit - 1);
    const int start = first_true(0, io.layout.length, [&](int slot) { return words[slot] >= sought; });
    const int kinds = (team.any((kinds_ & kZeros) != 0) ? kZeros : 0) | simt::surely_uniform(kinds_ & kNans);
    for_each_slot<kItems>(team, [&](Slot slot) { words[slot] = Encoding::decode(words[slot]); });
#pragma unroll 1
    for (int kind = kZeros; kind <= kNans; ++kind) {
      if ((kinds & kind) == 0) continue;
      const Bounds<u32> magnitudes = kind == kZeros ? Bounds<u32>{0, 0} : Bounds<u32>{Encoding::kInfinity + 1, ~0U};
      const auto is_of_kind = [&](Slot slot) {
        return scalars[slot.item] % Encoding::kSignBit - magnitudes.low <= magnitudes.high - magnitudes.low &&
               holds(io.layout, slot);
      };
      u32 own = 0;  // a bit for each slot of the stripe
      for_each_slot<kItems>(team, [&](Slot slot) { simt::add_if(is_of_kind(slot), own, 1U << slot.item); });
      int place = broadcast(start, kind - kZeros) + broadcast(team.exclusive_sum(simt::popcount(own)), 0);
      if (team.warps == 1) team.sync();
      for_each_slot<kItems>(team, [&](Slot slot) {
        const u32 lanes = simt::ballot(simt::has_bit(own, slot.item));
        const int at = place + count_before(lanes, team.lane);
        // Faulty segments that overlap may have changed the keys.
        if (simt::has_bit(own, slot.item) && at < io.layout.length) words[at] = scalars[slot.item];
        place += simt::popcount(lanes);
      });
      team.sync();
    }
  }

  int kinds_ = 0;  // that this thread knows of
};

// For keys that have none.
struct NoTwins {
  static SEGSORT_DEVICE void look_for(const auto&... /*as_for_twins*/) {}
  static SEGSORT_DEVICE void write(const auto& steps, const auto& /*io*/) { steps.write_words_as_keys(); }
};

}  // namespace segsort
