// A segment as the passes of top-p read it: floats, where a null is -inf.
#pragma once

#include "sampling/settings.h"
#include "sampling/tables.h"
#include "selection/minima.cuh"
#include "selection/segment_keys.cuh"

namespace segsort::sampling {

template <class Job>
class Logits {
  using Encoding = typename Job::Order::Encoding;

 public:
  using Keys = SegmentKeys<Job>;
  using Packet = typename Keys::Packet;
  using Bits = Unsigned<sizeof(typename Job::Key)>;
  static constexpr int kItems = Keys::kItems;
  static constexpr int kGroupBits = Job::kPolicy.sampling.group_bits;
  static constexpr int kGroup = 1 << kGroupBits;  // packets
  static constexpr int kStep = Keys::kInFlight * kWarpSize;

  const Keys keys;

  // Segments follow each other, so their groups' maxima can too.
  SEGSORT_DEVICE Logits(const Job& job, const Segment& segment)
      : keys(job, segment),
        maxima_(static_cast<typename Keys::Key*>(job.params.sampling.maxima) +
                (segment.begin >> (kGroupBits + Keys::kItemBits)) + segment.index) {}

  SEGSORT_DEVICE int packets() const { return int(keys.packets()); }
  SEGSORT_DEVICE int groups() const { return ceil_div(packets(), kGroup); }
  SEGSORT_DEVICE u32 position_of(int packet) const { return keys.head() + packet * kItems; }
  SEGSORT_DEVICE auto* maximum_of(int group) const { return simt::global(maxima_ + group); }

  static SEGSORT_DEVICE float of(typename Keys::Key key) {
    if (key > Encoding::kGreatest) return minus_infinity();
    return Encoding::value_of(Encoding::decode(u32(key)));
  }

  static SEGSORT_DEVICE float in(const Packet& packet, int i) {
    if (Job::Order::Nulls::kExist && simt::has_bit(packet.nulls, i)) return minus_infinity();
    return Encoding::value_of(kItems == 4 ? packet.bits[i % 4] : packet.bits[i / 2] >> i % 2 * 16);
  }

  // The items before the first packet and after the last, one for each of the first lanes.
  SEGSORT_DEVICE bool has_loose(int lane) const { return lane < keys.head() + keys.tail(); }
  SEGSORT_DEVICE u32 loose_position(int lane) const { return lane < keys.head() ? lane : packets() * kItems + lane; }
  SEGSORT_DEVICE float loose(int lane) const {
    return has_loose(lane) ? of(keys[loose_position(lane)]) : minus_infinity();
  }

  // One of so many equal shares, in whole steps. The first task also takes the loose items.
  SEGSORT_DEVICE Stretch stretch_of(u32 task, u32 tasks) const {
    const i64 size = ceil_div(u32(ceil_div(packets(), kStep)), tasks) * i64{kStep};
    return {task * size, int(clamp<i64>(packets() - task * size, 0, size)), kGroupBits};
  }

 private:
  typename Keys::Key* maxima_;
};

// For a whole warp, whose lanes read a parameter each.
template <class Job>
SEGSORT_DEVICE Settings settings_of(const Job& job, const Segment& segment) {
  const SamplingArguments& given = job.sampling();
  const u64 own = given.parameters[lane_index() % kParameters].at(segment.index);
  return settings_of(given, segment.index, segment.length, [&](ParameterName name) { return broadcast(own, name); });
}

// A warp calls visit(the segment's index, the task's number in it, its number in all) for each of its tasks.
template <int kThreads, class Job>
SEGSORT_DEVICE void for_each_task(const Job& job, auto visit) {
  constexpr u32 kWarps = kThreads / kWarpSize;
  const u32 per_segment = job.params.sampling.tasks_per_segment;
#pragma unroll 1
  for (i64 task = simt::block_index() * kWarps + simt::warp_index(); task < job.args().segments.count * per_segment;
       task += simt::block_count() * kWarps) {
    const i64 index = per_segment == 1 ? task : u32(task) / per_segment;  // with several, there are few tasks
    visit(index, u32(task - index * per_segment), task);
  }
}

SEGSORT_DEVICE u64 lowered(u64 weight, int octaves) { return weight >> clamp(octaves, 0, 63); }

// For a whole warp.
SEGSORT_DEVICE Summary joined(Summary own, float scale) {
  const u32 key = warp_min(own.top == own.top ? key_of(own.top) : 0);
  const int octaves = Weigher::octave_of(logit_of(key), scale) - Weigher::octave_of(own.top, scale);
  return {warp_sum(lowered(own.weight, octaves)), logit_of(key)};
}

// The same for two. The greatest logit is a NaN if either is.
SEGSORT_DEVICE Summary joined(Summary a, Summary b, float scale) {
  const float top = a.top != a.top || a.top > b.top ? a.top : b.top;
  const auto in_its_octave = [&](Summary one) {
    return lowered(one.weight, Weigher::octave_of(top, scale) - Weigher::octave_of(one.top, scale));
  };
  return {in_its_octave(a) + in_its_octave(b), top};
}

}  // namespace segsort::sampling
