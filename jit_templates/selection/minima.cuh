// The one read of a whole segment: it keeps only the least key of each group of neighbouring packets.
#pragma once

#include "block/team.cuh"
#include "thread/row.cuh"

namespace segsort {

// Packets from the start of a group on. A group has 2^group_bits.
struct Stretch {
  i64 first;
  int packets;
  int group_bits;
};

// Keys is a SegmentKeys. In a step, a warp reads neighbouring rows of a packet for each lane.
template <class Keys>
class MinimaFinder {
  using Key = typename Keys::Key;
  using Quick = typename Keys::Quick;
  static constexpr int kRows = Keys::kInFlight;
  static constexpr int kStep = kRows * kWarpSize;

 public:
  SEGSORT_DEVICE MinimaFinder(const Keys& keys, const Stretch& stretch, Key* minima)
      : keys_(keys), stretch_(stretch), minima_(minima) {}

  // Writes the minima of the stretch's groups, and returns how many nulls this thread has met.
  SEGSORT_DEVICE int run(const Team& team) {
    return run(team, [](const auto& /*packets*/, Quick /*least*/, int /*new_rows*/) {});
  }

  // It also shows each step's packets to observe(), with their least key, and how many of them are in the stretch.
  SEGSORT_DEVICE int run(const Team& team, auto observe) {
    const int span = greater(kStep, group());  // that a warp reads on end
#pragma unroll 1
    for (int first = team.warp * span; first < stretch_.packets; first += team.warps * span) {
      Row<Quick, kRows> least;
#pragma unroll
      for (Quick& key : least.at) key = Quick::latest();
      int step = first;
#pragma unroll 1
      do {
        read_step(step, team.lane, least, observe);
        step += kStep;
      } while (step < lesser(first + span, stretch_.packets));
      fold(first, team.lane, least);
    }
    return nulls_;
  }

 private:
  SEGSORT_DEVICE int group() const { return 1 << stretch_.group_bits; }

  SEGSORT_DEVICE void read_step(int first, int lane, Row<Quick, kRows>& least, auto& observe) {
    typename Keys::Packet packets[kRows];
    if (first + kStep <= stretch_.packets) {
      keys_.load_rows(stretch_.first + (first + lane), packets);
    } else {
      // Past the end the last packet is read again, which changes no minimum.
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const int packet = first + row * kWarpSize + lane;
        packets[row] = keys_.load(stretch_.first + lesser(packet, stretch_.packets - 1));
        if (packet >= stretch_.packets) nulls_ -= simt::popcount(packets[row].nulls);
      }
    }
    Quick of_step = Quick::latest();
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Quick of_packet = keys_.least_of(packets[row]);
      least[row] = least[row].earlier(of_packet);
      of_step = of_step.earlier(of_packet);
      nulls_ += simt::popcount(packets[row].nulls);
    }
    observe(packets, of_step, ceil_div(stretch_.packets - first - lane, kWarpSize));
  }

  // Doubles the width that each minimum stands for, until that is a group's. Two lanes share the work: each takes over
  // every other row.
  template <int kLeft>
  SEGSORT_DEVICE void fold(int first, int lane, Row<Quick, kLeft> least) const {
    constexpr int kWidth = kRows / kLeft;
    if constexpr (kLeft > 1) {
      if (group() > kWidth) {
        const bool takes_odd = (lane & kWidth) != 0;
        Row<Quick, kLeft / 2> halved;
#pragma unroll
        for (int i = 0; i < kLeft / 2; ++i) {
          swap_if(takes_odd, least[2 * i].bits, least[2 * i + 1].bits);
          halved[i] = least[2 * i].earlier(shuffle_xor(least[2 * i + 1], kWidth));
        }
        return fold(first, lane, halved);
      }
    } else {
      // The rest of the row, and then the other rows.
#pragma unroll 1
      for (int width = kWidth; width < lesser(group(), kStep); width *= 2)
        least[0] = least[0].earlier(shuffle_xor(least[0], width < kWarpSize ? width : width / kWarpSize));
    }
#pragma unroll
    for (int i = 0; i < kLeft; ++i) {
      const int packet = first + (i * kWidth + lane % kWidth) * kWarpSize + (lane & -kWidth);
      const bool starts_group = kLeft > 1 || (packet & (group() - 1)) == 0;
      const Key key = least[i].least_key();
      if (starts_group && packet < stretch_.packets)
        minima_[kLeft > 1 ? u32(packet) / kWidth : packet >> stretch_.group_bits] = key;
    }
  }

  const Keys keys_;
  const Stretch stretch_;
  Key* minima_;
  int nulls_ = 0;
};

}  // namespace segsort
