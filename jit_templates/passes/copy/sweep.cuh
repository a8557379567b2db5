// A gather or a scatter through an array that is too large for the cache. In the order of groups, positions rise
// through that array once for each group. So each block takes its tiles in the order of their positions: all then move
// through the array together, and find each other's sectors in the cache.
#pragma once

#include "passes/copy/straight.cuh"

namespace segsort::copy {

class Sweep {
  static constexpr int kPerThread = 4;
  static constexpr int kTiles = kPerThread * kThreads;  // of a block

 public:
  struct Storage {
    u32 starts[kThreads];  // by the stretch of the array that a tile begins in
    u16 in_order[kTiles];
    Team::Storage<kThreads> team;
  };

  SEGSORT_DEVICE Sweep(const Copy& copy, const Axis* axes)
      : copy_(copy),
        axes_(axes),
        length_(round_up<i64>(ceil_div(copy.units, i64{simt::block_count()} * kTiles), kStraightTile)) {}

  SEGSORT_DEVICE void run(Storage& storage) const {
    simt::trace(Path::kCopySwept);
    const Team team = Team::of_block(&storage.team);
    order_tiles(team, storage);
#pragma unroll 1
    for (int i = team.warp; i < kTiles; i += team.warps) {
      const i64 first = first_of(simt::uniform(int{storage.in_order[i]}));
#pragma unroll 1
      for (i64 next = first; next < lesser(first + length_, copy_.units); next += kStraightTile)
        StraightTile(copy_, axes_, next).move();
    }
  }

 private:
  // Golden steps keep a block's tiles from falling on the same part of each group.
  SEGSORT_DEVICE i64 first_of(u32 tile) const {
    const u32 blocks = simt::block_count();
    const u32 turned = simt::block_index() + simt::multiply_high(tile * 0x9e3779b1U, blocks);
    return (tile * blocks + lesser(turned, turned - blocks)) * length_;
  }

  SEGSORT_DEVICE void order_tiles(const Team& team, Storage& storage) const {
    storage.starts[team.thread()] = 0;
    team.sync();
    u32 stretches[kPerThread];
    u32 places[kPerThread];
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      const i64 first = lesser(first_of(i * kThreads + team.thread()), copy_.units - 1);
      const u64 position = position_at(copy_, first * axes_[0].strides.positions);
      stretches[i] = u32(lesser(f32(position) / f32(copy_.num_positions) * kThreads, f32{kThreads - 1}));
      places[i] = simt::atomic_add(&storage.starts[stretches[i]], 1U);
    }
    team.sync();
    storage.starts[team.thread()] = team.exclusive_sum(storage.starts[team.thread()]);
    team.sync();
#pragma unroll
    for (int i = 0; i < kPerThread; ++i)
      storage.in_order[storage.starts[stretches[i]] + places[i]] = u16(i * kThreads + team.thread());
    team.sync();
  }

  const Copy& copy_;
  const Axis* axes_;
  i64 length_;  // of a tile
};

}  // namespace segsort::copy
