// A tile of a transposing copy. It is read along the source's densest axis and written along the target's, and turns
// in shared memory between the two.
#pragma once

#include "passes/copy/walk.cuh"

namespace segsort::copy {

class TurnedTile {
 public:
  struct Storage {
    u64 slots[kTurnedTile + kTurnedTile / kWarpSize];
  };

  // Its width lies along the first axis, and its height along the second.
  SEGSORT_DEVICE TurnedTile(const Copy& copy, const Axis* axes, i64 number)
      : copy_(copy), across_(axes[0]), down_(axes[1]), height_bits_(kTurnedTileBits - copy.tile_width_bits) {
    const i64 full_width = i64{1} << copy.tile_width_bits;
    const i64 full_height = i64{1} << height_bits_;
    const i64 tiles_across = (across_.extent + full_width - 1) >> copy.tile_width_bits;
    const i64 tiles_down = (down_.extent + full_height - 1) >> height_bits_;
    const i64 left = number % tiles_across * full_width;
    const i64 top = number / tiles_across % tiles_down * full_height;
    width_ = int(lesser(across_.extent - left, full_width));
    height_ = int(lesser(down_.extent - top, full_height));
    corner_ = offsets_of(number / tiles_across / tiles_down, axes + 2, copy.axes - 2);
    corner_.from += copy.from_offset + left * across_.strides.from + top * down_.strides.from;
    corner_.to += left * across_.strides.to + top * down_.strides.to;
  }

  template <class Unit>
  SEGSORT_DEVICE void move(Storage& storage) const {
    simt::trace(Path::kCopyTurned);
    using Slot = Unsigned<greater<int>(sizeof(Unit), 4)>;
    auto* const slots = reinterpret_cast<Slot*>(storage.slots);
    const Unit* const from = simt::global(static_cast<const Unit*>(copy_.from)) + corner_.from;
    Unit* const to = simt::global(static_cast<Unit*>(copy_.to)) + corner_.to;

    Unit units[kItems];
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const int x = index_of(i) >> height_bits_;
      const int y = index_of(i) - (x << height_bits_);
      units[i] = x < width_ && y < height_ ? from[x * across_.strides.from + y * down_.strides.from] : 0;
    }
    simt::barrier(0, kThreads);  // the tile before has left
#pragma unroll
    for (int i = 0; i < kItems; ++i) slots[padded(index_of(i))] = units[i];
    simt::barrier(0, kThreads);
#pragma unroll 4
    for (int i = 0; i < kItems; ++i) {
      const int y = index_of(i) >> copy_.tile_width_bits;
      const int x = index_of(i) - (y << copy_.tile_width_bits);
      if (x < width_ && y < height_)
        to[x * across_.strides.to + y * down_.strides.to] = Unit(slots[padded((x << height_bits_) + y)]);
    }
  }

 private:
  static constexpr int kItems = kTurnedTile / kThreads;

  static SEGSORT_DEVICE int index_of(int item) { return item * kThreads + simt::thread_index(); }

  // Spreads a column over the banks.
  static SEGSORT_DEVICE int padded(int slot) { return slot + slot / kWarpSize; }

  const Copy& copy_;
  const Axis& across_;
  const Axis& down_;
  int height_bits_;
  int width_;
  int height_;
  Offsets corner_;
};

}  // namespace segsort::copy
