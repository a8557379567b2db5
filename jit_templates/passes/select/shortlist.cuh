// What is left of a segment once only its best groups count: the head, those groups, and the tail. An index counts
// through these in turn. The groups' packets are a sequence, as block/sequences.cuh describes.
#pragma once

#include "block/take.cuh"
#include "selection/segment_keys.cuh"

namespace segsort::select {

template <class Job>
struct Shortlist {
  using Keys = SegmentKeys<Job>;
  using Key = typename Keys::Key;
  using Packet = typename Keys::Packet;
  static constexpr int kItems = Keys::kItems;
  static constexpr int kInFlight = Keys::kInFlight;

  Keys segment;
  const u32* groups;  // their numbers, rising
  int head = 0;
  int group_bits = 0;
  int packets = 0;

  // The segment's last group may lack some packets.
  SEGSORT_DEVICE void take_groups(int count, int bits) {
    const i64 end = (i64{groups[count - 1]} + 1) << bits;
    head = segment.head();
    group_bits = bits;
    packets = simt::uniform((count << bits) - int(greater<i64>(end - segment.packets(), 0)));
  }

  SEGSORT_DEVICE Packet load(int index) const { return segment.load(packet_of(index)); }
  SEGSORT_DEVICE auto keys_of(const Packet& packet) const { return segment.keys_of(packet); }

  SEGSORT_DEVICE u32 tail_index() const { return head + packets * kItems; }

  // Where in the segment the item with this index is.
  SEGSORT_DEVICE i64 operator()(u32 index) const {
    const u32 in_groups = index - head;
    const bool is_in_group = in_groups < u32(packets * kItems);
    const i64 in_body = head + packet_of(is_in_group ? in_groups / kItems : 0) * kItems + in_groups % kItems;
    const i64 skipped = index < u32(head) ? 0 : segment.length() - segment.tail() - tail_index();
    return is_in_group ? in_body : index + skipped;
  }

 private:
  SEGSORT_DEVICE i64 packet_of(u32 index) const {
    return i64(u64{groups[index >> group_bits]} * (1U << group_bits) + (index & ((1U << group_bits) - 1)));
  }
};

// Marks a shortlist's keys that may reach a bound, with all its ties (block/take.cuh).
template <class Quick>
struct ByBound {
  static constexpr bool kMarksTies = false;
  Quick bound;

  static SEGSORT_DEVICE int ties() { return 0; }

  template <class Keys>
  SEGSORT_DEVICE void mark(const Keys& keys, const typename Keys::Packet& packet, int first_bit, Marks& marks) const {
    keys.segment.compare(packet, bound,
                         [&](int i, bool reaches) { simt::add_if(reaches, marks.below, 1U << (first_bit + i)); });
  }
};

}  // namespace segsort::select
