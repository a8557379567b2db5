// The parameter of the copy pass, which knows nothing of a handle's description.
#pragma once

#include "basics.h"

namespace segsort::copy {

inline constexpr int kThreads = 256;
inline constexpr int kResidentThreads = 1024;
inline constexpr int kWaves = 16;

// The units of a warp's tile that keeps its order, of a block's worth of those, and of one that is transposed on chip,
// whose sides are powers of two.
inline constexpr int kStraightTile = 128;
inline constexpr int kStraightTiles = kThreads / kWarpSize * kStraightTile;
inline constexpr int kTurnedTileBits = 12;
inline constexpr int kTurnedTile = 1 << kTurnedTileBits;

// A copy sweeps if its positions reach over more bytes than the cache holds, and it has a unit for so many of those.
inline constexpr i64 kSweepsFrom = 24 << 20;
inline constexpr int kBytesPerSweptUnit = 64;

// Of one launch. No copy has more axes, since each has an extent of at least 2.
inline constexpr int kMostCopies = 4;
inline constexpr int kMostAxes = 40;

// As in segsort.h.
enum class Source : u8 { kElements, kBits, kOffsets, kFill };
enum class Target : u8 { kElements, kBits, kZeros, kPositions };

// Into the three arrays, each in its own units.
struct Offsets {
  i64 from;
  i64 to;
  i64 positions;
};

struct Axis {
  i64 extent;
  Offsets strides;
};

struct Copy {
  const void* from;
  void* to;
  const void* positions;
  i64 from_offset;
  i64 num_positions;
  i64 stride_of_position;
  u64 fill;  // repeated to 8 bytes
  i64 units;
  i64 tiles;
  u8 unit_size;
  u8 position_size;  // 0 with no positions
  Source source;
  Target target;
  bool fills;

  // The target's densest axis is the first. If tiles are turned the source's is the second, and a tile has two to
  // this power of the first; else it is 0.
  u8 first_axis;
  u8 axes;
  u8 tile_width_bits;
};

struct Argument {
  i64 tiles;    // of all copies
  bool sweeps;  // it then has one copy, and a grid that the device holds at once
  Copy copies[kMostCopies];
  Axis axes[kMostAxes];
};

}  // namespace segsort::copy
