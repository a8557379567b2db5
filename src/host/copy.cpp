#include "host/copy.h"

#include <algorithm>
#include <array>

#include "host/memory.h"

namespace segsort::host {
namespace {

using namespace segsort::copy;

// Calls visit(offsets) for each unit. The first axis runs fastest.
template <class Visit>
void for_each_unit(std::span<const Axis> axes, Offsets at, const Visit& visit) {
  if (axes.empty()) return visit(at);
  const auto [extent, strides] = axes.back();
  for (i64 i = 0; i < extent; ++i) {
    const Offsets next{at.from + i * strides.from, at.to + i * strides.to, at.positions + i * strides.positions};
    axes.size() == 1 ? visit(next) : for_each_unit(axes.first(axes.size() - 1), next, visit);
  }
}

void move_unit(const Copy& copy, Offsets at) {
  const std::size_t size = std::min<std::size_t>(copy.unit_size, 16);
  bool has_source = copy.source != Source::kFill;
  if (copy.position_size != 0) {
    const u64 position = Integers{copy.positions, copy.position_size, false}.bits(at.positions);
    const bool is_valid = position < static_cast<u64>(copy.num_positions);
    if (!is_valid && copy.target == Target::kPositions) return;
    has_source = has_source && is_valid;
    if (is_valid)
      (copy.target == Target::kPositions ? at.to : at.from) += static_cast<i64>(position) * copy.stride_of_position;
  }
  if (!has_source && !copy.fills) return;

  std::array<u64, 2> unit{};
  if (!has_source) {
    std::memcpy(unit.data(), std::array{copy.fill, copy.fill}.data(), size);
  } else if (copy.source == Source::kElements) {
    std::memcpy(unit.data(), element(copy.from, at.from, size), size);
  } else {
    const u64 number =
        copy.source == Source::kOffsets ? at.from : load(copy.from, at.from >> 3, 1) >> (at.from & 7) & 1;
    unit[0] = size < 8 ? number & ((u64{1} << 8 * size) - 1) : number;
  }

  if (copy.target == Target::kBits) {
    if (unit[0] != 0) static_cast<u32*>(copy.to)[at.to / 32] |= 1U << at.to % 32;
  } else if (copy.target != Target::kZeros || unit[0] == 0) {
    store(copy.to, at.to, size, unit.data());
  }
}

}  // namespace

void copy(std::span<const copy::Argument> launches) {
  for (const Argument& launch : launches) {
    for (const Copy& one : launch.copies) {
      if (one.tiles == 0) continue;
      if (one.target == Target::kBits) std::memset(one.to, 0, ceil_div<i64>(one.units, 32) * sizeof(u32));
      const auto for_each = [&](auto visit) {
        for_each_unit({launch.axes + one.first_axis, one.axes}, {one.from_offset, 0, 0}, visit);
      };
      if (one.source != Source::kElements || one.target != Target::kElements || one.position_size != 0) {
        for_each([&](Offsets at) { move_unit(one, at); });
        continue;
      }
      with_size(one.unit_size, [&, from = one.from, to = one.to](auto size) {
        for_each([=](Offsets at) { store(to, at.to, size, element(from, at.from, size)); });
      });
    }
  }
}

}  // namespace segsort::host
