// segsort_copy has a pass of its own, which no dispatch runs.
#include "passes/copy.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "passes/passes.h"
#include "spec/error.h"

namespace segsort {
namespace {

using namespace copy;

static_assert(static_cast<int>(Source::kFill) == SEGSORT_FROM_FILL &&
              static_cast<int>(Target::kPositions) == SEGSORT_TO_POSITIONS);
static_assert(i64{1} << kMostAxes >= kMostItems);

bool is_aligned(const void* pointer, std::size_t size) { return reinterpret_cast<std::uintptr_t>(pointer) % size == 0; }

i64 count_elements(const segsort_copy_args& args, std::size_t index) {
  require(args.axes != nullptr || args.num_axes == 0, "copies[{}].axes is null", index);
  const std::span axes(args.axes, args.num_axes);
  for (const segsort_axis& axis : axes) require(axis.extent >= 0, "copies[{}] has an extent of {}", index, axis.extent);
  if (std::ranges::count(axes, 0, &segsort_axis::extent) > 0) return 0;
  i64 count = 1;
  for (const segsort_axis& axis : axes) {
    const auto fits = [&](i64 stride) { return std::abs(static_cast<double>(stride)) * f64(axis.extent - 1) < 0x1p56; };
    if (axis.extent > kMostItems / count || !fits(axis.from_stride) || !fits(axis.to_stride) ||
        !fits(axis.positions_stride))
      fail(SEGSORT_ERROR_UNSUPPORTED, "copies[{}] is too large; the limit is {} elements", index, kMostItems);
    require(axis.to_stride != 0 || axis.extent == 1 || args.to_kind == SEGSORT_TO_BITS ||
                (args.to_kind == SEGSORT_TO_POSITIONS && axis.positions_stride != 0),
            "copies[{}] has a to_stride of 0, so several elements would go to one place", index);
    count *= axis.extent;
  }
  return count;
}

void check_arrays(const segsort_copy_args& args, std::size_t index) {
  const auto check = [&](const void* pointer, std::size_t size, std::string_view field) {
    require(pointer != nullptr, "copies[{}].{} is null", index, field);
    require(is_aligned(pointer, size), "copies[{}].{} is not aligned to {} bytes", index, field, size);
  };
  require(std::has_single_bit(args.element_size) && args.element_size <= 8,
          "copies[{}].element_size is {}; it must be 1, 2, 4 or 8", index, args.element_size);
  require(args.from_kind <= SEGSORT_FROM_FILL, "copies[{}].from_kind is {}, which is no kind", index, args.from_kind);
  require(args.to_kind <= SEGSORT_TO_POSITIONS, "copies[{}].to_kind is {}, which is no kind", index, args.to_kind);
  if (args.from_kind <= SEGSORT_FROM_BITS && (args.positions == nullptr || args.num_positions > 0))
    check(args.from, args.from_kind == SEGSORT_FROM_BITS ? 1 : args.element_size, "from");
  if (args.from_kind == SEGSORT_FROM_FILL) check(args.fill, 1, "fill");
  check(args.to, args.to_kind == SEGSORT_TO_BITS ? 4 : args.element_size, "to");
  if (args.positions == nullptr && args.position_size == 0 && args.to_kind != SEGSORT_TO_POSITIONS) return;
  require(args.position_size == 4 || args.position_size == 8, "copies[{}].position_size is {}; it must be 4 or 8",
          index, args.position_size);
  check(args.positions, args.position_size, "positions");
  require(args.num_positions >= 0, "copies[{}].num_positions is {}, which is negative", index, args.num_positions);
}

// One copy, in as few axes and as wide units as it allows.
class Plan {
 public:
  Plan(const segsort_copy_args& args, i64 elements)
      : copy_{.from = args.from,
              .to = args.to,
              .positions = args.positions,
              .from_offset = args.from_offset,
              .num_positions =
                  args.position_size == 4 ? std::min<i64>(args.num_positions, UINT32_MAX) : args.num_positions,
              .stride_of_position = args.stride_of_position,
              .units = elements,
              .unit_size = static_cast<u8>(args.element_size),
              .position_size = static_cast<u8>(args.position_size),
              .source = static_cast<Source>(args.from_kind),
              .target = static_cast<Target>(args.to_kind),
              .fills = args.fill != nullptr} {
    for (std::size_t at = 0; copy_.fills && at < sizeof(copy_.fill); at += args.element_size)
      std::memcpy(reinterpret_cast<char*>(&copy_.fill) + at, args.fill, args.element_size);
    take_axes(args);
    merge_axes();
    while (can_widen()) widen();
    merge_axes();
    cut_into_tiles();
  }

  // Returns false if the launch has no room.
  bool add_to(Argument& launch) {
    Copy* const place = std::ranges::find(launch.copies, 0, &Copy::tiles);
    copy_.first_axis = place == launch.copies ? 0 : place[-1].first_axis + place[-1].axes;
    if (place == std::end(launch.copies) || copy_.first_axis + copy_.axes > kMostAxes) return false;
    if (launch.tiles > 0 && (launch.sweeps || sweeps())) return false;
    launch.sweeps = sweeps();
    *place = copy_;
    std::ranges::copy(axes(), launch.axes + copy_.first_axis);
    launch.tiles += copy_.tiles;
    return true;
  }

 private:
  std::span<Axis> axes() { return {axes_.data(), copy_.axes}; }

  [[nodiscard]] bool sweeps() const {
    const f64 reach = f64(copy_.num_positions) * std::abs(f64(copy_.stride_of_position)) * copy_.unit_size;
    const bool has_array = copy_.source == Source::kElements;
    return copy_.position_size != 0 && has_array && copy_.axes == 1 && reach >= kSweepsFrom &&
           reach <= f64(copy_.units) * kBytesPerSweptUnit;
  }

  void take_axes(const segsort_copy_args& args) {
    i64 dense = 1;
    for (std::size_t i = args.num_axes; i-- > 0; dense *= args.axes[i].extent) {
      const segsort_axis& axis = args.axes[i];
      if (axis.extent == 1) continue;
      axes_.at(copy_.axes++) = {
          axis.extent,
          {copy_.source == Source::kFill ? 0 : axis.from_stride, copy_.target == Target::kBits ? dense : axis.to_stride,
           copy_.position_size == 0 ? 0 : axis.positions_stride}};
    }
    std::ranges::sort(axes(), {}, [](const Axis& axis) { return std::abs(axis.strides.to); });
  }

  // An axis that carries on where the one before ends, in all arrays, is more of that one.
  void merge_axes() {
    u8 kept = 0;
    for (const Axis axis : axes()) {
      if (axis.extent == 1) continue;
      Axis& last = axes_.at(std::max<int>(kept - 1, 0));
      const auto carries_on = [&](i64 Offsets::*array) {
        return axis.strides.*array == last.extent * last.strides.*array;
      };
      if (kept > 0 && carries_on(&Offsets::from) && carries_on(&Offsets::to) && carries_on(&Offsets::positions)) {
        last.extent *= axis.extent;
      } else {
        axes_.at(kept++) = axis;
      }
    }
    copy_.axes = kept;
  }

  bool can_widen() {
    const bool reads = copy_.source == Source::kElements;
    if (copy_.axes == 0 || copy_.unit_size == 16 || copy_.target != Target::kElements) return false;
    const auto [extent, strides] = axes_[0];
    if (!(reads ? strides.from == 1 : copy_.source == Source::kFill) || strides.to != 1 || strides.positions != 0)
      return false;
    i64 all = extent | copy_.from_offset | copy_.stride_of_position;
    for (const Axis& axis : axes().subspan(1)) all |= axis.strides.from | axis.strides.to;
    const std::size_t wider = std::size_t{2} * copy_.unit_size;
    return all % 2 == 0 && is_aligned(copy_.to, wider) && (!reads || is_aligned(copy_.from, wider));
  }

  void widen() {
    copy_.unit_size *= 2;
    for (i64* count : {&copy_.units, &copy_.from_offset, &copy_.stride_of_position, &axes_[0].extent}) *count /= 2;
    for (Axis& axis : axes().subspan(1))
      axis.strides = {axis.strides.from / 2, axis.strides.to / 2, axis.strides.positions};
  }

  // Tiles are turned if the source is denser along another axis than the target.
  void cut_into_tiles() {
    copy_.tiles = ceil_div<i64>(copy_.units, kStraightTiles);
    const auto distance = [](const Axis& axis) {
      return axis.strides.from == 0 ? INT64_MAX : std::abs(axis.strides.from);
    };
    const auto densest = std::ranges::min_element(axes(), {}, distance);
    const bool is_plain =
        copy_.source == Source::kElements && copy_.target == Target::kElements && copy_.position_size == 0;
    if (!is_plain || copy_.unit_size > 8 || densest == axes().begin() || axes_[0].strides.from == 0) return;
    const i64 plane = axes_[0].extent * densest->extent;
    if (plane < kTurnedTile / 8) return;  // the cache serves so little as well

    // A tile is a square, unless one of the axes is shorter than that.
    std::swap(axes_[1], *densest);
    const auto bits_for = [](const Axis& axis) {
      return static_cast<int>(std::bit_width(static_cast<u64>(axis.extent - 1)));
    };
    const int width_bits =
        std::min(bits_for(axes_[0]), std::max(kTurnedTileBits / 2, kTurnedTileBits - bits_for(axes_[1])));
    copy_.tile_width_bits = static_cast<u8>(width_bits);
    copy_.tiles = copy_.units / plane * ceil_div(axes_[0].extent, i64{1} << width_bits) *
                  ceil_div<i64>(axes_[1].extent, kTurnedTile >> width_bits);
  }

  Copy copy_;
  std::array<Axis, kMostAxes> axes_;
};

}  // namespace

std::vector<Argument> launches_for(std::span<const segsort_copy_args> copies) {
  std::vector<Argument> launches;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const i64 elements = count_elements(copies[i], i);
    if (elements == 0) continue;
    check_arrays(copies[i], i);
    Plan plan(copies[i], elements);
    while (launches.empty() || !plan.add_to(launches.back())) launches.emplace_back();
  }
  return launches;
}

const Pass kCopyPass{.name = "copy",
                     .threads = [](const Traits&, const Policy&) { return kThreads; },
                     .stands_alone = true,
                     .serves = Serves::kAll};

}  // namespace segsort
