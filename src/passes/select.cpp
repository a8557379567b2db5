// Top-k by selection: a team for each segment, after a survey of the long ones by the whole device. The two passes
// share their tables.
#include <algorithm>
#include <bit>
#include <cmath>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace select;

int bit_width(i64 value) { return static_cast<int>(std::bit_width(static_cast<u64>(value))); }
int k_bits(const Route& route) { return bit_width(std::max<i64>(route.problem.k, 1)) - 1; }

// Of this dispatch, or of one with fewer segments.
i64 most_surveyed(const Route& route) {
  const SelectPolicy& policy = route.policy.select;
  const Problem& problem = route.problem;
  if (problem.longest <= policy.longest_unsurveyed) return 0;
  if (problem.has_offsets) return std::min(problem.segments, problem.items_in_segments() / policy.longest_unsurveyed);
  return problem.longest > policy.longest_of_many_rows ? problem.segments
                                                       : std::min<i64>(problem.segments, policy.few_rows);
}

// A segment of n items has at most sqrt(2nk) whole groups, and segments have the most if their lengths are equal.
i64 most_minima(const Route& route, i64 segments, i64 items) {
  const SelectPolicy& policy = route.policy.select;
  const int bits = std::max(k_bits(route), policy.least_k_bits) + 1;
  const double balanced = std::sqrt(std::ldexp(static_cast<double>(segments) * static_cast<double>(items), bits));
  return std::min(static_cast<i64>(balanced) + 1, items >> least_surveyed_group_bits(policy, k_bits(route))) +
         kMinimaAlignment * segments;
}

// Tasks are numbered in 32 bits. Those with an entry in a table must be few.
int least_task_bits(const Route& route) {
  const SelectPolicy& policy = route.policy.select;
  const bool has_tables = route.problem.has_offsets || route.traits.nullable || route.problem.items > i64{1} << 32;
  return has_tables ? policy.listed_task_bits : 0;
}

void carve_survey(const Route& route, Arena& arena, Tables& tables) {
  const Problem& problem = route.problem;
  const i64 segments = most_surveyed(route);
  if (segments == 0) return;
  const i64 items = problem.has_offsets ? problem.items_in_segments() : segments * problem.longest;
  tables.minima_per_row = most_minima(route, 1, problem.longest) & -kMinimaAlignment;
  tables.minima.room = problem.has_offsets ? most_minima(route, segments, items) : segments * tables.minima_per_row;
  tables.minima.elements = arena.take_bytes(static_cast<i64>(tables.minima.room) * route.traits.full_key_size());
  const i64 tasks = (items >> route.policy.select.listed_task_bits) + segments;
  if (route.traits.nullable) tables.nulls_of_task = arena.take<u32>(tasks);
  if (problem.has_offsets) tables.entry_of_task = {arena.take<u32>(tasks), static_cast<u64>(tasks)};
}

// Small teams waste less, and large ones finish sooner. The planner must know the size, so it cannot depend on the GPU.
int team_warps(const Route& route) {
  const SelectPolicy& policy = route.policy.select;
  const i64 length =
      route.problem.has_offsets && route.has(kPickPass) ? policy.longest_unsurveyed : route.problem.mean_length();
  const i64 needed = std::max({ceil_div<i64>(route.problem.most_kept(), i64{policy.ranks_per_thread} * kWarpSize),
                               length / policy.most_per_warp, i64{1}});
  const i64 useful = std::min(policy.busy_warps / route.problem.segments, length / policy.fewest_per_warp);
  const u64 warps = std::max(std::bit_ceil(static_cast<u64>(needed)), std::bit_floor(static_cast<u64>(useful)));
  return static_cast<int>(std::min<u64>(warps, policy.threads / kWarpSize));
}

void prepare(const Route& route, Params& params) {
  Tables& tables = params.select;
  const SelectPolicy& policy = route.policy.select;
  tables.team_warps = team_warps(route);
  tables.longest_for_teams = std::min(tables.team_warps * policy.most_per_warp, policy.longest_unsurveyed);
  tables.longest_unsurveyed = longest_unsurveyed(route);
  tables.least_task_bits = least_task_bits(route);
  if (route.problem.has_offsets) return;

  // Shorter rows have tasks of the same size, and so no more of them.
  tables.least_task_bits =
      divide(policy, bit_width(route.problem.longest - 1), k_bits(route), tables.least_task_bits).task_bits;
  tables.tasks_per_row = static_cast<u32>(ceil_div(route.problem.longest, i64{1} << tables.least_task_bits));
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  Tables& tables = params.select;
  carve_survey(route, arena, tables);
  if (!route.problem.has_offsets) return;

  const auto most_longer_than = [&](i64 length) {
    return route.problem.longest > length
               ? std::min(route.problem.segments, route.problem.items_in_segments() / (length + 1))
               : 0;
  };
  const i64 for_blocks = most_longer_than(route.policy.select.most_per_warp);
  const i64 for_teams = route.has_windows() && route.has(kClearPass) ? route.problem.segments
                        : route.classes.pieced > 0                   ? most_longer_than(longest_unlisted(route))
                                                                     : 0;
  tables.counters = arena.take_counters<Counters>();
  tables.for_blocks = {arena.take<BlockEntry>(for_blocks), static_cast<u64>(for_blocks)};
  tables.for_teams = {arena.take<i64>(for_teams), static_cast<u64>(for_teams)};
}

int survey_threads(const Traits& traits, const Policy& policy) {
  return traits.may_select() ? policy.select.survey_threads : 0;
}

void launch_survey(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const Tables& tables = params.select;
  const SelectPolicy& policy = route.policy.select;
  const i64 warps = policy.survey_threads / kWarpSize;
  if (route.problem.has_offsets) return launcher.launch(ceil_div(static_cast<i64>(tables.entry_of_task.room), warps));
  launcher.launch_in_waves(ceil_div(route.problem.segments * tables.tasks_per_row, warps), policy.waves);
}

int threads(const Traits& traits, const Policy& policy) { return traits.may_select() ? policy.select.threads : 0; }

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(route.problem.segments);
}

}  // namespace

// Fewer segments must not need more scratch, so it does not depend on their count.
i64 longest_unlisted(const Route& route) {
  const Policy& policy = route.policy;
  return route.classes.pieced == 0 ? policy.select.most_per_warp
                                   : std::min(route.classes.picked, policy.pick.longest_of_few);
}

i64 longest_unsurveyed(const Route& route) {
  const SelectPolicy& policy = route.policy.select;
  const bool has_many_rows = !route.problem.has_offsets && route.problem.segments > policy.few_rows;
  return has_many_rows ? policy.longest_of_many_rows : policy.longest_unsurveyed;
}

const Pass kSurveyPass{.name = "survey", .threads = survey_threads, .launch = launch_survey, .keeps_input_order = true};

const Pass kSelectPass{.name = "select",
                       .threads = threads,
                       .prepare = prepare,
                       .carve_lists = carve_lists,
                       .launch = launch,
                       .keeps_input_order = true};

}  // namespace segsort
