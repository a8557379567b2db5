// Sorts long segments, by way of a ring of tiles.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace long_sort;

int threads(const Traits& traits, const segsort::Policy& policy) {
  return traits.refills() ? 0 : policy.long_sort.threads();
}

i64 whole_tiles(const Route& route) { return route.spares.items / route.policy.long_sort.capacity(); }

i64 most_coarse_ranges(const Route& route) {
  return has_coarse_ranges(route) ? route.spares.items / route.policy.long_sort.longest_fine() : 0;
}

i64 most_coarse_buckets(const Route& route) {
  return i64{route.policy.long_sort.most_coarse_buckets} * (route.traits.has_comparator() ? 2 : 1);
}

// A range in one piece is longer than a tile. A coarse one has its fewest buckets, or up to four times its share.
i64 most_ranges(const Route& route) {
  const auto& policy = route.policy.long_sort;
  if (!has_coarse_ranges(route)) return whole_tiles(route);
  const i64 fewest = route.traits.scalar_size == 1 ? 256 : policy.fewest_coarse_buckets;
  return whole_tiles(route) + most_coarse_ranges(route) * fewest +
         4 * whole_tiles(route) / policy.tiles_per_coarse_bucket;
}

// A strip weighs at most least_weight() more than its items.
i64 most_chunks(const Route& route) {
  const auto& policy = route.policy.long_sort;
  const i64 strips =
      has_coarse_ranges(route) ? (whole_tiles(route) + most_coarse_ranges(route)) * most_coarse_buckets(route) : 0;
  return policy.most_chunks_of(route.spares.items + strips * policy.least_weight()) + most_ranges(route);
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.long_sort.counters = arena.take_counters<Counters>();
  params.long_sort.ranges[0] = arena.take<Range>(most_ranges(route));
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  const auto& policy = route.policy.long_sort;
  const i64 ranges = most_ranges(route);
  Tables& tables = params.long_sort;
  tables.ranges[1] = arena.take<Range>(ranges);
  tables.scales = arena.take_bytes(ranges * scale_bytes(route.traits));
  tables.fine_chunks = arena.take<Chunk>(most_chunks(route));
  tables.ring_tiles = static_cast<u32>(route.spares.in_ring / policy.capacity());
  tables.ring_starts = arena.take<u16>(i64{tables.ring_tiles} * policy.bucket_room());
  const int fewest_buckets = route.traits.scalar_size == 1 ? 256 : policy.fewest_buckets;
  tables.totals =
      arena.take<u32>(route.spares.items * 4 / policy.items_per_bucket + ranges * (fewest_buckets + kRowPadding));
  if (!has_coarse_ranges(route)) return;
  tables.other_chunks = arena.take<Chunk>(most_chunks(route));
  const i64 in_rows = whole_tiles(route) + kTilesAtOnce * most_coarse_ranges(route);
  for (u16*& starts : tables.coarse_starts) starts = arena.take<u16>(in_rows * (most_coarse_buckets(route) + 1));
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(2 * route.policy.long_sort.most_chunks_of(route.spares.items));
}

}  // namespace

bool has_coarse_ranges(const Route& route) {
  const auto& policy = route.policy.long_sort;
  return policy.is_coarse(route.spares.longest, route.problem.items) ||
         (route.traits.may_bracket() && policy.may_bracket(route.spares.longest, route.problem.items));
}

// The ring must hold the longest range twice, or all chunks. With a fifth more than the items need, one of the two
// always holds. More room keeps blocks from waiting.
i64 ring_tiles(const Route& route) {
  const auto& policy = route.policy.long_sort;
  const bool is_coarse = has_coarse_ranges(route);
  const i64 for_items = policy.most_chunks_of(route.spares.items);
  const i64 twice = 2 * policy.most_chunks_of(is_coarse ? policy.longest_fine() : route.spares.longest);
  const i64 least = is_coarse ? twice : std::min(twice, for_items + for_items / 5 + 2);
  const i64 useful = twice + policy.most_blocks * (policy.lag + policy.slack) / 100;
  const i64 tile_bytes = i64{policy.capacity()} * std::min(route.traits.key.size + route.traits.value.size, 16);
  const i64 affordable = std::max(policy.ring_bytes / tile_bytes, twice + policy.fewest_spare_tiles);
  return std::max(least, std::min({useful, affordable, for_items}));
}

const Pass kLongSortPass{.name = "long_sort",
                         .threads = threads,
                         .carve_lists = carve_lists,
                         .carve_workspace = carve_workspace,
                         .launch = launch,
                         .serves = Serves::kLongSorts};

}  // namespace segsort
