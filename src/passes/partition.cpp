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
i64 most_pieces(const Work& work) {
  const PartitionPolicy& policy = work.policy.partition;
  const i64 ranges = work.long_items / work.longest_piece();
  const i64 sampled_levels = static_cast<i64>(std::bit_width(static_cast<u64>(ranges))) + 1;
  const i64 levels = sampled_levels + 8 * work.traits.scalar_size / policy.even_bits;
  return 2 * (work.long_items / (policy.tiny_bucket + 1)) + 2 * ranges * levels;
}

bool take(Work& work) {
  if (work.traits.has_comparator() || !work.has_long_left()) return false;
  work.longest_left = work.longest_piece();
  work.needs_second_spare = true;
  // Items that are partitioned make no pieces as segments, for which the list has room anyway. Two for each
  // long segment cover the rounding in both terms.
  work.tiny_parts += most_pieces(work) - work.long_items / (work.policy.plan.longest() + 1) + 2 * work.most_long();
  return true;
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.partition.counters = arena.take_counters<Counters>();
  for (void*& level : params.partition.ranges) level = arena.take<Range<WidestRadixKey>>(work.most_long());
  if (work.traits.answer != Answer::kQuantiles) return;
  for (SegmentKeys*& level : params.partition.segments) level = arena.take<SegmentKeys>(work.most_long());
}

// A range has counts for each whole chunk, or one for each radix key if it is tallied, and a row for the rest.
i64 most_counts(const Work& work, i64 in_last_rows) {
  const i64 in_whole_chunks =
      std::min(work.long_items >> work.policy.partition.items_per_count_bits, work.whole_chunks() << kMostBucketBits);
  if (!work.traits.may_tally()) return in_whole_chunks + in_last_rows;
  const i64 fewest_items = std::min(work.policy.chunks.shortest(), work.longest_piece());
  return std::min(in_whole_chunks + work.most_long() * kMostBuckets, work.long_items * kMostBuckets / fewest_items) +
         in_last_rows;
}

void carve_workspace(const Work& work, Arena& arena, Params& params) {
  const i64 ranges = work.most_long();
  const i64 buckets = ranges << work.policy.partition.even_bits;  // sampled cuts take fewer
  Tables& tables = params.partition;
  tables.range_of_chunk = arena.take<u32>(work.whole_chunks() + ranges);
  tables.splitters = arena.take_bytes(buckets * work.traits.radix_key_size());
  tables.counts = arena.take<u64>(most_counts(work, buckets));
  tables.digits = static_cast<u32*>(arena.take_bytes(work.long_items + ranges * kDigitRowItems));
}

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  launcher.launch(2 * ceil_div(work.long_items, work.policy.chunks.shortest()));
}

}  // namespace

const Pass kPartitionPass{.name = "partition",
                          .threads = threads,
                          .take = take,
                          .carve_lists = carve_lists,
                          .carve_workspace = carve_workspace,
                          .launch = launch};

}  // namespace segsort
