// A segment as top-p reads it: floats, where a null is -inf. The blocks of a crew take stretches of it in turn, since
// likely tokens crowd at the start of a vocabulary. Each numbers its own packets and groups through, from 0.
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
using ReaderOf = typename CrewOf<Job>::template Reader<Job::kPolicy.sampling.workers()>;

template <class Job>
class Logits {
  using Encoding = typename Job::Order::Encoding;
  static_assert(Encoding::kKnowsFlip);
  using Crew = CrewOf<Job>;
  static constexpr SamplingPolicy kPolicy = Job::kPolicy.sampling;

 public:
  using Keys = SegmentKeys<Job>;
  using Packet = typename Keys::Packet;
  using Bits = Unsigned<sizeof(typename Job::Key)>;
  static constexpr int kItems = Keys::kItems;
  static constexpr int kMostGroups = 1 << kPolicy.maxima_bits;
  using Maxima = typename Keys::Key[kMostGroups];  // of a block's groups

  const Keys keys;
  const int packets = int(keys.packets());
  const int group_bits = greater(kPolicy.least_group_bits - Keys::kItemBits,
                                 bit_width(greater(packets - 1, 0) >> (kPolicy.maxima_bits + Crew::block_bits())));

  SEGSORT_DEVICE Logits(const Job& job, const Segment& segment) : keys(job, segment) {}

  // A stretch is what a warp surveys on end. Both it and a group are a power of two of packets.
  SEGSORT_DEVICE int stretch() const { return greater(Keys::kInFlight * kWarpSize, 1 << group_bits); }

  // Of the row, for a block's own number.
  SEGSORT_DEVICE int packet_of(int own, int rank = Crew::rank()) const {
    return own + (own & -stretch()) * (Crew::blocks() - 1) + rank * stretch();
  }
  SEGSORT_DEVICE u32 position_of(int packet) const { return keys.head() + packet * kItems; }

  SEGSORT_DEVICE int own_packets(int rank = Crew::rank()) const {
    const int in_whole_turns = packets >> Crew::block_bits() & -stretch();
    return in_whole_turns + clamp(packets - packet_of(in_whole_turns, rank), 0, stretch());
  }
  SEGSORT_DEVICE int own_groups(int rank = Crew::rank()) const { return -(-own_packets(rank) >> group_bits); }

  static SEGSORT_DEVICE float of(typename Keys::Key key) {
    if (key > Encoding::kGreatest) return minus_infinity();
    return Encoding::value_of(Encoding{}.decode(u32(key)));
  }

  static SEGSORT_DEVICE float in(const Packet& packet, int i) {
    if (Job::Order::Nulls::kExist && simt::has_bit(packet.nulls, i)) return minus_infinity();
    return Encoding::value_of(kItems == 4 ? packet.bits[i % 4] : packet.bits[i / 2] >> i % 2 * 16);
  }

  // The items before the first packet and after the last, one for each of the crew's first threads.
  SEGSORT_DEVICE bool has_loose() const { return Crew::thread() < keys.head() + keys.tail(); }
  SEGSORT_DEVICE u32 loose_position() const {
    return (lane_index() < keys.head() ? 0 : packets * kItems) + lane_index();
  }
  SEGSORT_DEVICE float loose() const { return of(keys[loose_position()]); }
};

// For a whole warp, whose lanes read a parameter each.
template <class Job>
SEGSORT_DEVICE Settings settings_of(const Job& job, const Segment& segment) {
  const SamplingArguments& given = job.sampling();
  const int own_name = lane_index() % kParameters;
  const u64 own = given.parameters[own_name].at(segment.index, own_name);
  return sampling::settings_of(given, segment.index, segment.length,
                               [&](ParameterName name) { return broadcast(own, name); });
}

}  // namespace segsort::nucleus
