// A segment's full keys, singly or in packets of 16 aligned bytes. The items before the first whole packet are its
// head, and those after the last its tail, so no read leaves the segment.
#pragma once

#include "io/cell.cuh"
#include "io/segments.cuh"
#include "order/full_key.cuh"
#include "order/quick_key.cuh"
#include "policy.h"
#include "thread/row.cuh"

namespace segsort {

template <class Job>
class SegmentKeys {
  using Order = typename Job::Order;
  using Encoding = typename Order::Encoding;
  using Full = FullKeys<Order>;
  static_assert(Order::Nulls::kAreFixed);
  using Column = typename Job::Source::Keys;
  using Item = typename Column::Item;
  static constexpr bool kLoadsScalars = Job::kTraits.keys_are_scalars && !Column::kHasReader && !Order::Nulls::kExist;
  static constexpr bool kComparesFloats = kLoadsScalars && Encoding::kComparesFloats;

 public:
  using Key = typename Full::Key;
  static constexpr int kItemBits = Column::kHasReader ? 0 : Job::kPolicy.select.packet_bits;
  static constexpr int kItems = 1 << kItemBits;  // of a packet
  static constexpr int kInFlight = Job::kPolicy.select.packets_in_flight();

  using Quick = Choose<kComparesFloats, QuickFloat<Encoding>, QuickKey<Key>>;

  struct Packet {
    Choose<(kItems > 1), Row<u32, 4>, Key> bits;
    u32 nulls;  // a bit for each item
  };

  SEGSORT_DEVICE SegmentKeys(const Job& job, const Segment& segment)
      : job_(job), column_(job.input_of(segment).keys()), begin_(segment.begin), length_(segment.length) {}

  SEGSORT_DEVICE i64 length() const { return length_; }
  SEGSORT_DEVICE int head() const {
    const u32 to_boundary = -u32(reinterpret_cast<u64>(column_.items + begin_) / sizeof(Item)) % kItems;
    return int(lesser<i64>(to_boundary, length_));
  }
  SEGSORT_DEVICE i64 packets() const { return i64(u64(length_ - head()) / kItems); }
  SEGSORT_DEVICE int tail() const { return int(u32(length_ - head()) % kItems); }

  // ---- Single items, by their position in the segment ----

  SEGSORT_DEVICE bool is_null(i64 position) const { return null_bits<1>(position) != 0; }

  SEGSORT_DEVICE Key operator[](i64 position) const { return key_at(position, is_null(position)); }

  // For a warp with many loads in flight; `step` is a constant. Where nothing is loaded, the key is as late as any.
  SEGSORT_DEVICE Quick load_if(bool condition, int position, int step) const {
    if constexpr (kLoadsScalars) {
      const auto scalar = load_cell_if(condition, simt::global(column_.items + begin_ + position) + step,
                                       job_.order().encoding().last_scalar());
      return {kComparesFloats ? scalar : job_.order().encoding().encode(scalar)};
    } else {
      const Key key = (*this)[condition ? position + step : 0];
      return {condition ? key : ~Key{}};
    }
  }

  // ---- Packets, from the one after the head ----

  SEGSORT_DEVICE Packet load(i64 packet) const {
    const u32 nulls = null_bits<kItems>(head() + packet * kItems);
    if constexpr (kItems == 1) {
      return {key_at(packet, nulls != 0), nulls};
    } else {
      return {*packets_from(packet), nulls};
    }
  }

  // For a warp with a packet in each lane: that one, and its own in each of the next rows. All are in flight at once.
  template <int kRows>
  SEGSORT_DEVICE void load_rows(i64 packet, Packet (&rows)[kRows]) const {
    const auto validity = job_.source(kInput).validity();
    constexpr bool kReadsMasksTogether = requires { validity.template null_bits_of_runs<1, 1, 8>(0); };
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if constexpr (kItems > 1 && (kReadsMasksTogether || !Order::Nulls::kExist)) {
        rows[row] = {packets_from(packet)[row * kWarpSize], 0};
      } else {
        rows[row] = load(packet + row * kWarpSize);
      }
    }
    if constexpr (kItems > 1 && kReadsMasksTogether) {
      const auto nulls =
          validity.template null_bits_of_runs<kItems, kRows, kWarpSize * kItems>(begin_ + head() + packet * kItems);
#pragma unroll
      for (int row = 0; row < kRows; ++row) rows[row].nulls = nulls[row];
    }
  }

  SEGSORT_DEVICE Row<Key, kItems> keys_of(const Packet& packet) const {
    if constexpr (kItems == 1) {
      return {packet.bits};
    } else {
      const auto cells = simt::bit_cast<Row<Unsigned<sizeof(Item)>, kItems>>(packet.bits);
      Row<Key, kItems> keys;
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const bool is_null = (packet.nulls >> i & 1) != 0;
        keys[i] =
            is_null ? Full::of_null() : Full::of(job_.order().encoding().encode(job_.order().scalar_of(cells[i])));
      }
      return keys;
    }
  }

  // Calls visit(i, whether key i may reach the bound), as order/quick_key.cuh has it.
  template <class Visit>
  SEGSORT_DEVICE void compare(const Packet& packet, Quick bound, Visit visit) const {
    if constexpr (kItems > 1 && kComparesFloats) {
#pragma unroll
      for (int i = 0; i < kItems; ++i)
        visit(i, Quick{kItems == 4 ? packet.bits[i % 4] : packet.bits[i / 2] >> i % 2 * 16}.may_reach(bound));
    } else {
      const Row<Key, kItems> keys = keys_of(packet);
#pragma unroll
      for (int i = 0; i < kItems; ++i) visit(i, !(bound.key() < keys[i]));
    }
  }

  SEGSORT_DEVICE Quick least_of(const Packet& packet) const {
    if constexpr (kItems > 1 && kComparesFloats) {
      return earliest_float(packet.bits);
    } else if constexpr (kItems > 1 && Order::Nulls::kExist && !Order::kCallsOperator) {
      const bool is_null = Order::Nulls::kFirstInFullKeys ? packet.nulls != 0 : packet.nulls == low_bits(kItems);
      return Quick::of(is_null ? Full::of_null() : Full::of(least_valid(packet)));
    } else {
      return Quick::of(least_in(keys_of(packet)));
    }
  }

 private:
  using Float = QuickFloat<Encoding>;

  SEGSORT_DEVICE const Row<u32, 4>* packets_from(i64 packet) const {
    return simt::global(reinterpret_cast<const Row<u32, 4>*>(column_.items + begin_ + head()) + packet);
  }

  static SEGSORT_DEVICE Float earliest_float(const Row<u32, 4>& bits) {
    return Float{bits[0]}.earlier({bits[1]}).earlier(Float{bits[2]}.earlier({bits[3]}));
  }

  // As a radix key, which is narrower than a full key.
  SEGSORT_DEVICE typename Encoding::RadixKey least_valid(const Packet& packet) const {
    if constexpr (Job::kTraits.keys_are_scalars && Encoding::kComparesFloats) {
      Row<u32, 4> bits;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const u32 of_nulls = Float::kIsHalf ? ((packet.nulls >> 2 * i & 3) * 0x8001 & 0x10001) * 0xffff
                                            : (simt::has_bit(packet.nulls, i) ? ~0U : 0);
        bits[i] = (packet.bits[i] & ~of_nulls) | (Float::latest().bits & of_nulls);
      }
      return earliest_float(bits).least_key();
    } else {
      const auto cells = simt::bit_cast<Row<Unsigned<sizeof(Item)>, kItems>>(packet.bits);
      auto least = Encoding::kGreatest;
#pragma unroll
      for (int i = 0; i < kItems; ++i) {
        const auto key = job_.order().encoding().encode(job_.order().scalar_of(cells[i]));
        least = simt::has_bit(packet.nulls, i) ? least : lesser(least, key);
      }
      return least;
    }
  }

  template <int kCount>
  SEGSORT_DEVICE u32 null_bits(i64 position) const {
    return job_.source(kInput).validity().template null_bits<kCount>(begin_ + position, kCount);
  }

  SEGSORT_DEVICE Key key_at(i64 position, bool is_null) const {
    return is_null ? Full::of_null() : Full::of(job_.order().radix_key_at(column_, begin_ + position));
  }

  Job job_;
  Column column_;
  i64 begin_;
  i64 length_;
};

}  // namespace segsort
