// Spreads 32-bit codes evenly, in their order. Their range is cut into equal cells, and a histogram gives each cell a
// share of the positions by its count.
#pragma once

#include "block/histogram.cuh"

namespace segsort {

// Turns the codes into positions, and returns a bound on those that leaves the top 256th free. Of all the team's codes,
// `keys` stand for keys and the rest are ~0. It has up to `most_cells`. The counters must be zero and have passed a
// barrier, and are left so.
template <int kCellsPerThread, int kItems>
SEGSORT_DEVICE u32 equalize(const Team& team, u32* counters, int most_cells, int keys, Row<u32, kItems>& codes) {
  simt::trace(Path::kEqualize);
  const int count = lesser(most_cells, team.threads() * kCellsPerThread);
  const Histogram<kCellsPerThread> cells{team, counters, team.warp * kWarpSize * kCellsPerThread < count};
  // The last cell will count the others too.
  if (team.thread() == 0) simt::atomic_add(counters + count - 1, u32(keys - team.threads() * kItems));
  const auto own =
      cells.template count<kItems>([&](int i) { return bucket_at(counters, simt::multiply_high(codes[i], count)); });

  // A cell that has keys then has its start in its upper half, and its width less one in its lower.
  const auto unit = u32(simt::divide_roughly(0xff00, float(keys)));
  cells.rewrite(own, [&](int /*i*/, u32 start, u32 items) { return ((start << 16) + items) * unit - 1; });
  team.sync();

  const u32 size = simt::opaque(count);
#pragma unroll
  for (u32& code : codes.at) {
    const u64 scaled = u64{code} * size;
    const u32 cell = counters[simt::anew(u32(scaled >> 32))];
    const u32 width = cell << 16;
    code = u32((u64{u32(scaled)} * width + (u64{cell} << 32 | width)) >> 32);  // one instruction
  }
  cells.reset();
  return (keys * unit << 16) - 1;
}

}  // namespace segsort
