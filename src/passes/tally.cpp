// Long segments whose keys have one or two bytes are sorted by counting those.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace tally;

int threads(const Traits& traits, const Policy& policy) {
  return traits.refills() ? kDigits : traits.may_scatter() ? policy.tally.tile.threads : 0;
}

i64 most_tallies(const Route& route) {
  return route.traits.refills() ? route.most_long()
                                : std::min<i64>(route.most_long(), route.policy.tally.most_scattered_segments);
}

i64 most_chunks(const Route& route) {
  return std::min<i64>(route.problem.items / route.policy.chunks.shortest(), route.policy.tally.most_chunks) +
         most_tallies(route);
}

// A scatter's counts are workspace, but the planner zeroes those of bare bytes.
void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.tally = {.counters = arena.take_counters<Counters>(),
                  .tallies = arena.take<Tally>(most_tallies(route)),
                  .tally_of_chunk = arena.take<u32>(most_chunks(route)),
                  .counts = arena.take<u64>(route.traits.refills() ? most_tallies(route) * kDigits : 0),
                  .middle = route.spares.has_first ? kSpare : kRing,
                  .active = scatters(route)};
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  if (!route.traits.refills())
    params.tally.counts = arena.take<u64>(most_chunks(route) * route.traits.scalar_size * kDigits);
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(most_chunks(route));
}

}  // namespace

// One round cannot be in place, and two need room for all items in between.
bool scatters(const Route& route) {
  const Problem& problem = route.problem;
  const TallyPolicy& policy = route.policy.tally;
  if (!route.traits.may_scatter() || problem.segments > policy.most_scattered_segments) return false;
  if (route.traits.scalar_size == 1) return !problem.is_in_place;
  return (route.spares.has_first || route.spares.in_ring >= problem.items) &&
         (problem.items <= policy.few_items || problem.mean_length() > policy.long_mean);
}

const Pass kTallyPass{.name = "tally",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch};

}  // namespace segsort
