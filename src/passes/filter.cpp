// The filter sets the nulls of long segments apart, and drops the keys that top-k cannot need.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) { return traits.filters() ? policy.filter.threads : 0; }

i64 most_sieves(const Route& route) { return std::min(route.problem.segments, route.most_long()); }

i64 room_for_k(const Route& route) { return filter::room_for_k(route.problem.most_kept(), route.traits.nullable); }

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.filter.active = true;
  params.filter.counters = arena.take_counters<filter::Counters>();
  params.filter.sieves = arena.take<filter::Sieve<WidestRadixKey>>(most_sieves(route));
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  const i64 chunks = route.whole_chunks() + most_sieves(route);
  params.filter.sieve_of_chunk = arena.take<u32>(chunks);
  params.filter.counts = arena.take<u64>(chunks << filter::kCountRowBits);
  params.filter.marks = arena.take<filter::MarkRow>(route.problem.items / kWarpSize + most_sieves(route));
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(2 * ceil_div(route.problem.items, route.policy.chunks.shortest()));
}

}  // namespace

i64 most_candidates(const Route& route) {
  const i64 items = route.problem.items;
  const i64 for_k = most_sieves(route) * std::max(route.longest_piece(), room_for_k(route));
  return std::min(items, for_k + items / route.policy.filter.items_per_candidate);
}

i64 most_candidates_of_one(const Route& route) {
  return filter::room_for_candidates(route.problem.longest, room_for_k(route), route.policy.filter.items_per_candidate,
                                     route.longest_piece());
}

const Pass kFilterPass{.name = "filter",
                       .threads = threads,
                       .carve_lists = carve_lists,
                       .carve_workspace = carve_workspace,
                       .launch = launch,
                       .serves = Serves::kLongSorts};

}  // namespace segsort
