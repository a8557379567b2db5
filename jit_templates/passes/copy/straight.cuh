// A warp's tile, whose units go from their source to their target in registers: any copy but a transposing one.
#pragma once

#include "passes/copy/walk.cuh"

namespace segsort::copy {

class StraightTile {
 public:
  SEGSORT_DEVICE StraightTile(const Copy& copy, const Axis* axes, i64 first) : copy_(copy) {
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const i64 index = first + i * kWarpSize + lane_index();
      const bool exists = index < copy.units;
      items_[i] = {offsets_of(exists ? index : 0, axes, copy.axes), exists, exists && copy.source != Source::kFill};
    }
    if (copy.position_size != 0) follow_positions();
  }

  SEGSORT_DEVICE void move() const {
    with_unit<16>(copy_.unit_size, [&]<class Unit>(Unit) { move_as<Unit>(); });
  }

 private:
  static constexpr int kItems = kStraightTile / kWarpSize;

  struct Item {
    Offsets offsets;
    bool exists;
    bool has_source;
  };

  template <class Unit>
  SEGSORT_DEVICE void move_as() const {
    Unit units[kItems];
#pragma unroll
    for (int i = 0; i < kItems; ++i) units[i] = items_[i].has_source ? read<Unit>(items_[i]) : fill<Unit>();
#pragma unroll
    for (int i = 0; i < kItems; ++i) write(items_[i], units[i]);
  }

  SEGSORT_DEVICE void follow_positions() {
#pragma unroll
    for (Item& item : items_) {
      const u64 position = position_at(copy_, item.offsets.positions);
      const bool is_valid = position < u64(copy_.num_positions);
      const bool scatters = copy_.target == Target::kPositions;
      const i64 shift = is_valid ? i64(position) * copy_.stride_of_position : 0;
      item.has_source = item.has_source && is_valid;
      item.exists = item.exists && (is_valid || !scatters);
      item.offsets.from += scatters ? 0 : shift;
      item.offsets.to += scatters ? shift : 0;
    }
  }

  template <class Unit>
  SEGSORT_DEVICE Unit read(const Item& item) const {
    const i64 at = copy_.from_offset + item.offsets.from;
    if (copy_.source == Source::kElements) return simt::global(static_cast<const Unit*>(copy_.from))[at];
    if (copy_.source == Source::kOffsets) return Unit(at);
    return Unit(simt::global(static_cast<const u8*>(copy_.from))[at >> 3] >> (at & 7) & 1);
  }

  template <class Unit>
  SEGSORT_DEVICE Unit fill() const {
    return Unit(u128{copy_.fill} << 64 | copy_.fill);
  }

  // For a whole warp, whose lanes have neighbouring bits of a bitmap.
  template <class Unit>
  SEGSORT_DEVICE void write(const Item& item, Unit unit) const {
    const bool has_unit = item.has_source || (item.exists && copy_.fills);
    if (copy_.target == Target::kBits) {
      const u32 word = simt::ballot(has_unit && unit != 0);
      if (item.exists && item.offsets.to % kWarpSize == 0)
        simt::global(static_cast<u32*>(copy_.to))[item.offsets.to / kWarpSize] = word;
    } else if (has_unit && (copy_.target != Target::kZeros || unit == 0)) {
      simt::global(static_cast<Unit*>(copy_.to))[item.offsets.to] = unit;
    }
  }

  const Copy& copy_;
  Item items_[kItems];
};

}  // namespace segsort::copy
