// Long segments whose keys have one or two bytes are sorted by counting those.
#include <algorithm>

#include "passes/passes.h"
#include "segsort/segsort.h"

namespace segsort {
namespace {

using namespace tally;

static_assert(SEGSORT_MAX_FEW_GROUPS + 2 == kIdDigits);

int threads(const Traits& traits, const Policy& policy) {
  return traits.refills() ? kByteDigits : traits.may_scatter() ? policy.tally.tile.threads : 0;
}

i64 most_tallies(const Route& route) {
  return route.traits.refills() ? route.most_long()
                                : std::min<i64>(route.most_long(), route.policy.tally.most_scattered_segments);
}

i64 most_chunks(const Route& route) {
  return std::min<i64>(route.problem.items / route.policy.chunks.shortest(), route.policy.tally.most_chunks) +
         most_tallies(route);
}

// The planner zeroes the sums of bare bytes. Those of a scatter are workspace.
void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.tally = {.counters = arena.take_counters<Counters>(),
                  .tallies = arena.take<Tally>(most_tallies(route)),
                  .tally_of_chunk = arena.take<u32>(most_chunks(route)),
                  .sums = arena.take<u64>(route.traits.refills() ? most_tallies(route) * kByteDigits : 0),
                  .chunk_bits = chunk_bits_for(route.problem.items, route.policy.tally.most_chunks,
                                               route.policy.chunks.shortest_bits),
                  .active = route.scatters,
                  .middle = route.spares.has_first ? kSpare : kRing};
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  if (route.traits.refills()) return;
  const int row = route.traits.answer == Answer::kGroups ? kIdDigits : kByteDigits;
  params.tally.counts = arena.take<u32>(most_chunks(route) * row);
  params.tally.sums = arena.take<u64>((most_chunks(route) / kChunksPerSum + most_tallies(route) + 1) * row);
  params.tally.has_faulty_ids = arena.take<u32>(1);
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  Tables& tables = params.tally;
  const bool checks_ids = route.traits.answer == Answer::kGroups && route.problem.check != Check::kNone;
  if (!checks_ids) tables.has_faulty_ids = nullptr;
  const i64 of_longest = ceil_div(route.spares.longest, i64{1} << tables.chunk_bits);
  // Where most segments are short, further blocks would only start and end.
  const bool has_many_long = route.problem.mean_length() > route.longest_piece() / 2;
  const i64 waves = has_many_long ? route.policy.tally.waves : 1;
  const auto take = [&](Step step) {
    tables.step = step;
    launcher.launch_in_waves(std::min(most_chunks(route), of_longest * route.problem.segments), waves);
  };
  for (int round = 0; round < route.traits.tally_rounds(); ++round) {
    tables.round = static_cast<u8>(round);
    take(Step::kCount);
    if (!route.traits.refills() && of_longest > kChunksPerSum) take(Step::kSum);
    take(Step::kWrite);
  }
}

}  // namespace

const Pass kTallyPass{.name = "tally",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch};

}  // namespace segsort
