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
int k_bits(const Work& work) { return bit_width(std::max<i64>(work.problem.k, 1)) - 1; }

i64 longest_unsurveyed(const Work& work) {
  const SelectPolicy& policy = work.policy.select;
  const bool has_many_rows = !work.problem.has_offsets && work.problem.segments > policy.few_rows;
  return has_many_rows ? policy.longest_of_many_rows : policy.longest_unsurveyed;
}

// Of this dispatch, or of one with fewer segments.
i64 most_surveyed(const Work& work) {
  const SelectPolicy& policy = work.policy.select;
  const Problem& problem = work.problem;
  if (problem.longest <= policy.longest_unsurveyed) return 0;
  if (problem.has_offsets) return std::min(problem.segments, problem.items_in_segments() / policy.longest_unsurveyed);
  return problem.longest > policy.longest_of_many_rows ? problem.segments
                                                       : std::min<i64>(problem.segments, policy.few_rows);
}

// A segment of n items has at most sqrt(2nk) whole groups, and segments have the most if their lengths are equal.
i64 most_minima(const Work& work, i64 segments, i64 items) {
  const SelectPolicy& policy = work.policy.select;
  const int bits = std::max(k_bits(work), policy.least_k_bits) + 1;
  const double balanced = std::sqrt(std::ldexp(static_cast<double>(segments) * static_cast<double>(items), bits));
  return std::min(static_cast<i64>(balanced) + 1, items >> least_surveyed_group_bits(policy, k_bits(work))) +
         kMinimaAlignment * segments;
}

// Tasks are numbered in 32 bits. Those with an entry in a table must be few.
int least_task_bits(const Work& work) {
  const SelectPolicy& policy = work.policy.select;
  const bool has_tables = work.problem.has_offsets || work.traits.nullable || work.problem.items > i64{1} << 32;
  return has_tables ? policy.listed_task_bits : 0;
}

void carve_survey(const Work& work, Arena& arena, Tables& tables) {
  const Problem& problem = work.problem;
  const i64 segments = most_surveyed(work);
  if (segments == 0) return;
  const i64 items = problem.has_offsets ? problem.items_in_segments() : segments * problem.longest;
  tables.minima_per_row = most_minima(work, 1, problem.longest) & -kMinimaAlignment;
  tables.minima.room = problem.has_offsets ? most_minima(work, segments, items) : segments * tables.minima_per_row;
  tables.minima.elements = arena.take_bytes(static_cast<i64>(tables.minima.room) * work.traits.full_key_size());
  const i64 tasks = (items >> work.policy.select.listed_task_bits) + segments;
  if (work.traits.nullable) tables.nulls_of_task = arena.take<u32>(tasks);
  if (problem.has_offsets) tables.entry_of_task = {arena.take<u32>(tasks), static_cast<u64>(tasks)};
}

void carve_lists(const Work& work, Arena& arena, Params& params) {
  Tables& tables = params.select;
  carve_survey(work, arena, tables);
  if (!work.problem.has_offsets) return;

  const auto most_longer_than = [&](i64 length) {
    return work.problem.longest > length
               ? std::min(work.problem.segments, work.problem.items_in_segments() / (length + 1))
               : 0;
  };
  const i64 for_blocks = most_longer_than(work.policy.select.most_per_warp);
  const i64 for_teams = work.has_windows() && work.has_lists() ? work.problem.segments
                        : work.classes.pieced > 0              ? most_longer_than(work.longest_unlisted())
                                                               : 0;
  tables.counters = arena.take_counters<Counters>();
  tables.for_blocks = {arena.take<BlockEntry>(for_blocks), static_cast<u64>(for_blocks)};
  tables.for_teams = {arena.take<i64>(for_teams), static_cast<u64>(for_teams)};
}

// Small teams waste less, and large ones finish sooner. The planner must know the size, so it cannot depend on the GPU.
int team_warps(const Work& work) {
  const SelectPolicy& policy = work.policy.select;
  const i64 length =
      work.problem.has_offsets && work.has_picks() ? policy.longest_unsurveyed : work.problem.mean_length();
  const i64 needed = std::max({ceil_div<i64>(work.problem.most_kept(), i64{policy.ranks_per_thread} * kWarpSize),
                               length / policy.most_per_warp, i64{1}});
  const i64 useful = std::min(policy.busy_warps / work.problem.segments, length / policy.fewest_per_warp);
  const u64 warps = std::max(std::bit_ceil(static_cast<u64>(needed)), std::bit_floor(static_cast<u64>(useful)));
  return static_cast<int>(std::min<u64>(warps, policy.threads / kWarpSize));
}

void prepare(const Work& work, Params& params) {
  const SelectPolicy& policy = work.policy.select;
  Tables& tables = params.select;
  tables.team_warps = team_warps(work);
  tables.longest_for_teams = std::min(tables.team_warps * policy.most_per_warp, policy.longest_unsurveyed);
  tables.longest_unsurveyed = longest_unsurveyed(work);
  tables.least_task_bits = least_task_bits(work);
  if (work.problem.has_offsets) return;

  // Shorter rows have tasks of the same size, and so no more of them.
  tables.least_task_bits =
      divide(policy, bit_width(work.problem.longest - 1), k_bits(work), tables.least_task_bits).task_bits;
  tables.tasks_per_row = static_cast<u32>(ceil_div(work.problem.longest, i64{1} << tables.least_task_bits));
}

int survey_threads(const Traits& traits, const Policy& policy) {
  return traits.may_select() ? policy.select.survey_threads : 0;
}

bool take_survey(Work& work) { return work.has_selections() && work.problem.longest > longest_unsurveyed(work); }

void launch_survey(const Work& work, Params& params, Launcher& launcher) {
  const Tables& tables = params.select;
  const SelectPolicy& policy = work.policy.select;
  const i64 warps = policy.survey_threads / kWarpSize;
  if (work.problem.has_offsets) return launcher.launch(ceil_div(static_cast<i64>(tables.entry_of_task.room), warps));
  launcher.launch_in_waves(ceil_div(work.problem.segments * tables.tasks_per_row, warps), policy.waves);
}

int threads(const Traits& traits, const Policy& policy) { return traits.may_select() ? policy.select.threads : 0; }

// With fewer segments, some that warps now pick would be listed.
bool take(Work& work) { return work.has_selections() || (work.has_picks() && work.has_lists()); }

void launch(const Work& work, Params& /*params*/, Launcher& launcher) {
  if (work.has_selections()) launcher.launch(work.problem.segments);
}

}  // namespace

const Pass kSurveyPass{.name = "survey",
                       .threads = survey_threads,
                       .take = take_survey,
                       .launch = launch_survey,
                       .keeps_input_order = true};

const Pass kSelectPass{.name = "select",
                       .threads = threads,
                       .take = take,
                       .carve_lists = carve_lists,
                       .prepare = prepare,
                       .launch = launch,
                       .keeps_input_order = true};

}  // namespace segsort
