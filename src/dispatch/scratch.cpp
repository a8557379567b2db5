#include "dispatch/scratch.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "dispatch/steps.h"

namespace segsort {
namespace {

class Arena {
 public:
  explicit Arena(void* memory)
      : memory_(static_cast<std::byte*>(memory)), skipped_(-reinterpret_cast<std::uintptr_t>(memory) % kAlignment) {}

  void* take_bytes(i64 bytes) {
    void* block = memory_ == nullptr ? nullptr : memory_ + skipped_ + used_;
    used_ += round_up(static_cast<std::size_t>(bytes), kAlignment);
    return block;
  }

  template <class T>
  T* take(i64 count) {
    return static_cast<T*>(take_bytes(count * i64{sizeof(T)}));
  }

  [[nodiscard]] std::size_t size() const { return used_ + kAlignment - 1; }

 private:
  static constexpr std::size_t kAlignment = 256;

  std::byte* memory_;
  std::size_t skipped_;
  std::size_t used_ = 0;
};

i64 image_size(const Spec& spec) { return std::max<i64>(spec.ordinal().size, 4); }

// A level's ranges are disjoint, and each is longer than a piece.
i64 most_ranges(const Steps& steps, const Extent& extent) {
  return steps.long_segments ? extent.items / steps.longest_piece : 0;
}

// Only the smallest class has pieces of any length. A partition's ways make two kinds: those that are no crumbs, and
// runs of crumbs. A run follows a way of the first kind, follows a range of the next level, or starts a group.
// Sampled cuts halve a range, until one stalls; from there even cuts each take kEvenWayBits off the images' width.
i64 most_small_pieces(const Spec& spec, const Steps& steps, const Extent& extent) {
  const i64 ranges = most_ranges(steps, extent);
  const i64 levels =
      static_cast<i64>(std::bit_width(static_cast<u64>(ranges))) + 1 + 8 * i64{spec.ordinal().size} / kEvenWayBits;
  return 2 * (extent.items / (kLongestCrumb + 1)) + 2 * ranges * levels;
}

void carve_lists(Arena& arena, Tables& tables, const Spec& spec, const Image& image, const Extent& extent) {
  const Steps steps(spec, image, extent);
  for (int warps = 1; warps <= image.piece_warps; ++warps) {
    const i64 shortest = warps == 1 ? kLongestShort + 1 : i64{warps - 1} * kPieceItemsPerWarp + 1;
    i64 capacity = shortest <= extent.longest ? extent.items / shortest : 0;
    if (!steps.long_segments) capacity = std::min(capacity, extent.segments);
    if (steps.partition && warps == 1) capacity = most_small_pieces(spec, steps, extent);
    if (steps.merge_passes > 0 && warps == 1) capacity += most_ranges(steps, extent);  // their last pieces
    tables.lists[warps - 1] = {arena.take<Piece>(capacity), static_cast<u64>(capacity)};
  }
}

void carve_partition_tables(Arena& arena, Tables& tables, const Spec& spec, i64 items, i64 ranges) {
  const i64 ways = ranges << kEvenWayBits;  // sampled cuts take fewer
  const i64 whole_chunks = std::min(items / kShortestChunk, kChunksPerLevel);
  for (void*& level : tables.ranges) level = arena.take<Range<u128>>(ranges);
  tables.range_of_chunk = arena.take<u32>(whole_chunks + ranges);
  tables.splitters = arena.take_bytes(ways * image_size(spec));
  tables.counts = arena.take<u64>(std::min(items / kChunkItemsPerWay, whole_chunks * kMostWays) + ways);
  tables.ways = static_cast<u32*>(arena.take_bytes(items + ranges * kWayRowItems));
}

}  // namespace

Scratch carve_scratch(const Spec& spec, const Image& image, const Extent& extent, void* memory) {
  const Steps steps(spec, image, extent);
  Scratch scratch;
  if (!steps.lists) return scratch;

  Arena arena(memory);
  scratch.tables.counters = arena.take<Counters>(1);
  carve_lists(arena, scratch.tables, spec, image, extent);
  const i64 ranges = most_ranges(steps, extent);
  if (steps.partition) carve_partition_tables(arena, scratch.tables, spec, extent.items, ranges);
  if (steps.merge_passes > 0)
    scratch.tables.merge_tiles = arena.take<MergeTile>(extent.items / merge_tile_items(image.piece_warps) + ranges);
  if (steps.long_segments) {
    scratch.spare_keys = arena.take_bytes(extent.items * spec.key.size);
    scratch.spare_values = arena.take_bytes(extent.items * spec.value.size);
    if (!spec.writes_keys) scratch.second_spare_keys = arena.take_bytes(extent.items * spec.key.size);
  }
  scratch.size = arena.size();
  return scratch;
}

}  // namespace segsort
