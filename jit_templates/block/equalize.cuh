// Spreads 32-bit codes evenly, in their order. Their highest bits name a cell, and a histogram gives each cell a share
// of the positions by its count.
#pragma once

#include "block/bucket_sort.cuh"

namespace segsort {

// Returns the codes' positions. Of all the team's codes, `count` stand for keys and the rest are in the last cell. The
// table has a word for each slot of a warp. It must be zero and have passed a barrier, and is left so.
template <int kCellBits, int kItems>
SEGSORT_DEVICE GivenScale<kItems> equalize(const Team& team, u32* table, int count, Row<u32, kItems> codes) {
  simt::trace(Path::kEqualize);
  constexpr int kCells = 1 << kCellBits;
  static_assert(kCells <= kWarpSize * kItems);
  const auto cell_of = [&](u32 code) { return table + (code >> (32 - kCellBits)); };
#pragma unroll
  for (const u32 code : codes.at) simt::atomic_add(cell_of(code), 1U);
  team.sync();

  // A cell that has codes then has its start in its upper half, and its width less one in its lower.
  const auto unit = u32(simt::divide_roughly(0xff00, float(simt::opaque(count))));
  u32* row = table + team.lane * kItems;
  if (team.warp == 0) {
    // The counts are read twice, since the registers are full of codes and their cells.
    u32 sum = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) sum += row[i];
    u32 start = ((warp_inclusive_sum(sum, team.lane) - sum) * unit << 16) - 1;
    simt::sync_warp();
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const bool is_last = team.lane * kItems + i == kCells - 1;
      const u32 keys = row[i] - (is_last ? team.threads() * kItems - count : 0);
      row[i] = start + keys * unit;
      start += keys * (unit << 16);
    }
  }
  team.sync();

#pragma unroll
  for (u32& code : codes.at) {
    const u32 cell = *cell_of(code);
    code = cell + (simt::multiply_high(code & ~0U >> kCellBits, cell << 16) << kCellBits);
  }
  team.sync();
  if (team.warp == 0) clear_words<kItems>(team, table);
  team.sync();
  return {codes, (count * unit << 16) - 1};
}

}  // namespace segsort
