// A segment as top-p reads it: floats, where a null is -inf.
#pragma once

#include "block/crew.cuh"
#include "sampling/settings.h"
#include "selection/minima.cuh"
#include "selection/segment_keys.cuh"

namespace segsort::nucleus {

using namespace sampling;

template <class Job>
using CrewOf = Crew<Job::kPolicy.sampling.threads, Job::kPolicy.chip.largest_cluster()>;

template <class Job>
class Logits {
  using Encoding = typename Job::Order::Encoding;

 public:
  using Keys = SegmentKeys<Job>;
  using Packet = typename Keys::Packet;
  using Bits = Unsigned<sizeof(typename Job::Key)>;
  static constexpr int kItems = Keys::kItems;
  static constexpr int kGroupBits = Job::kPolicy.sampling.group_bits - Keys::kItemBits;
  static constexpr int kGroup = 1 << kGroupBits;  // packets
  static constexpr int kStep = Keys::kInFlight * kWarpSize;

  const Keys keys;

  // Segments follow each other, so their groups' maxima can too.
  SEGSORT_DEVICE Logits(const Job& job, const Segment& segment)
      : keys(job, segment),
        maxima_(static_cast<typename Keys::Key*>(job.params.nucleus.maxima) +
                (segment.begin >> Job::kPolicy.sampling.group_bits) + segment.index) {}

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

  // The items before the first packet and after the last, one for each of the crew's first threads.
  SEGSORT_DEVICE bool has_loose() const { return CrewOf<Job>::thread() < keys.head() + keys.tail(); }
  SEGSORT_DEVICE u32 loose_position() const {
    return (lane_index() < keys.head() ? 0 : packets() * kItems) + lane_index();
  }
  SEGSORT_DEVICE float loose() const { return of(keys[loose_position()]); }

  // This warp's equal share, in whole steps.
  SEGSORT_DEVICE Stretch own_stretch() const {
    using Crew = CrewOf<Job>;
    const int size = (((packets() - 1) >> lowest_bit(Crew::blocks() * Crew::kWarps * kStep)) + 1) * kStep;
    const int first = (Crew::rank() * Crew::kWarps + simt::warp_index()) * size;
    return {first, clamp(packets() - first, 0, size), kGroupBits};
  }

 private:
  typename Keys::Key* maxima_;
};

// For a whole warp, whose lanes read a parameter each.
template <class Job>
SEGSORT_DEVICE Settings settings_of(const Job& job, const Segment& segment) {
  const SamplingArguments& given = job.sampling();
  const u64 own = given.parameters[lane_index() % kParameters].at(segment.index);
  return sampling::settings_of(given, segment.index, segment.length,
                               [&](ParameterName name) { return broadcast(own, name); });
}

}  // namespace segsort::nucleus
