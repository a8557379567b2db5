// The filter sets the nulls of long segments apart, and drops the keys that top-k cannot need.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) { return traits.filters() ? policy.filter.threads : 0; }

i64 most_sieves(const Work& work) { return std::min(work.problem.segments, work.most_long()); }

bool take(Work& work) {
  if (!work.traits.filters() || !work.has_long_left() || work.problem.skips_filter) return false;
  if (work.traits.may_select()) {
    const int per_candidate = work.policy.filter.items_per_candidate;
    const i64 for_k = filter::room_for_k(std::min(work.problem.k, work.longest_left), work.traits.nullable);
    const i64 candidates = most_sieves(work) * std::max(work.longest_piece(), for_k) + work.long_items / per_candidate;
    work.long_items = std::min(work.long_items, candidates);
    work.longest_left = filter::room_for_candidates(work.longest_left, for_k, per_candidate, work.longest_piece());
  }
  work.tiny_parts += 2 * work.most_long();  // the last piece of a segment's keys, and of its nulls
  return true;
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.filter.active = true;
  params.filter.counters = arena.take_counters<filter::Counters>();
  params.filter.sieves = arena.take<filter::Sieve<WidestRadixKey>>(most_sieves(work));
}

void carve_workspace(const Work& work, Arena& arena, Params& params) {
  const i64 chunks = work.whole_chunks() + most_sieves(work);
  params.filter.sieve_of_chunk = arena.take<u32>(chunks);
  params.filter.counts = arena.take<u64>(chunks << filter::kCountRowBits);
  params.filter.marks = arena.take<filter::MarkRow>(work.problem.items / kWarpSize + most_sieves(work));
}

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  launcher.launch(2 * ceil_div(work.problem.items, work.policy.chunks.shortest()));
}

}  // namespace

const Pass kFilterPass{.name = "filter",
                       .threads = threads,
                       .take = take,
                       .carve_lists = carve_lists,
                       .carve_workspace = carve_workspace,
                       .launch = launch};

}  // namespace segsort
