// The partition splits long segments with radix keys until every part fits on chip.
#include <algorithm>
#include <bit>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace partition;

int threads(const Traits& traits, const Policy& policy) {
  return traits.has_comparator() ? 0 : policy.partition.tile.threads;
}

// Buckets make two kinds of pieces: single ones that are not tiny, and runs of tiny ones. A run follows a bucket of the
// first kind, follows a range of the next level, or starts a group. Sampled cuts halve a range, until one stalls; from
// there even cuts each take even_bits off the keys' width.
i64 most_pieces(const Route& route) {
  const PartitionPolicy& policy = route.policy.partition;
  const i64 ranges = route.spares.items / route.longest_piece();
  const i64 sampled_levels = static_cast<i64>(std::bit_width(static_cast<u64>(ranges))) + 1;
  const i64 levels = sampled_levels + 8 * route.traits.scalar_size / policy.even_bits;
  return 2 * (route.spares.items / (policy.tiny_bucket + 1)) + 2 * ranges * levels;
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.partition.counters = arena.take_counters<Counters>();
  for (void*& level : params.partition.ranges) level = arena.take<Range<WidestRadixKey>>(route.most_long());
  if (route.traits.answer != Answer::kQuantiles) return;
  for (SegmentKeys*& level : params.partition.segments) level = arena.take<SegmentKeys>(route.most_long());
}

// A range has counts for each whole chunk, or one for each radix key if it is tallied, and a row for the rest.
i64 most_counts(const Route& route, i64 in_last_rows) {
  const i64 in_whole_chunks = std::min(route.spares.items >> route.policy.partition.items_per_count_bits,
                                       route.whole_chunks() << kMostBucketBits);
  if (!route.traits.may_tally()) return in_whole_chunks + in_last_rows;
  const i64 fewest_items = std::min(route.policy.chunks.shortest(), route.longest_piece());
  return std::min(in_whole_chunks + route.most_long() * kMostBuckets,
                  route.spares.items * kMostBuckets / fewest_items) +
         in_last_rows;
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  const i64 ranges = route.most_long();
  const i64 buckets = ranges << route.policy.partition.even_bits;  // sampled cuts take fewer
  Tables& tables = params.partition;
  tables.range_of_chunk = arena.take<u32>(route.whole_chunks() + ranges);
  tables.splitters = arena.take_bytes(buckets * route.traits.radix_key_size());
  tables.counts = arena.take<u64>(most_counts(route, buckets));
  tables.digits = static_cast<u32*>(arena.take_bytes(route.spares.items + ranges * kDigitRowItems));
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(2 * ceil_div(route.spares.items, route.policy.chunks.shortest()));
}

}  // namespace

// Items that are partitioned make no pieces as segments, for which the list has room anyway. Two for each long segment
// cover the rounding in both terms.
i64 most_tiny_buckets(const Route& route) {
  return most_pieces(route) - route.spares.items / (route.policy.plan.longest() + 1) + 2 * route.most_long();
}

const Pass kPartitionPass{.name = "partition",
                          .threads = threads,
                          .carve_lists = carve_lists,
                          .carve_workspace = carve_workspace,
                          .launch = launch};

}  // namespace segsort
