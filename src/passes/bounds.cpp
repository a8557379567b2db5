// Turns sizes, ids and the bounds of rows into offsets, searches for overlaps, checks an order, and checks segments
// on request.
#include <algorithm>

#include "grid/state.h"
#include "passes/fault.h"
#include "passes/passes.h"

namespace segsort {
namespace {

using namespace bounds;

int threads(const Traits& traits, const Policy& policy) {
  return traits.has_offsets || traits.has_lengths ? policy.bounds.threads : 0;
}

bool makes_offsets(const Route& route) { return route.problem.bounds.form != Form::kReadable; }

// Everything up to the starts is zeroed together.
void carve_lists(const Route& route, Arena& arena, Params& params) {
  const GivenBounds& given = route.problem.bounds;
  const i64 segments = route.problem.segments;
  const i64 per_row = segments / given.rows;
  Tables& tables = params.bounds;
  tables = {.form = given.form,
            .checks = route.problem.check != Check::kNone,
            .counts_windows = route.has_windows_as_pieces(),
            .is_wide = given.are_wide,
            .is_signed = given.are_signed,
            .shares_bounds = given.are_shared,
            .rows = given.rows,
            .per_row = per_row,
            .stride = per_row + (given.are_consecutive ? 1 : 0),
            .disjoint_above = longest_window(route),
            .order = route.problem.order.entries,
            .order_is_wide = route.problem.order.is_wide};

  const std::size_t before = arena.size();
  tables.state = arena.take<State>(1);
  const i64 starts = tables.rows_with_bounds() * (per_row + 1);
  const BoundsPolicy& policy = route.policy.bounds;
  if (given.form == Form::kSizes)
    tables.chain = arena.take<u64>(starts / (policy.threads * policy.sizes_per_thread) + 2);
  if (searches_overlaps(route)) {
    tables.begins_at = arena.take<u32>(bit_tree_words(route.problem.items));
    tables.several_at = arena.take<u32>(ceil_div<i64>(route.problem.items, 32));
  }
  if (route.problem.order.exists) tables.named = arena.take<u32>(route.problem.items / 32 + 1);
  tables.zeroed_words = static_cast<i64>((arena.size() - before) / sizeof(u64));

  if (given.form == Form::kSizes || given.form == Form::kIds) tables.starts = arena.take<u64>(starts);
  // Later passes get offsets in which faulty segments are empty. A reader's cannot be replaced, so it gets marks.
  const bool finds_more_faults = searches_overlaps(route) || route.problem.order.exists;
  if (finds_more_faults && given.have_reader) {
    tables.reported = arena.take<u32>(ceil_div<i64>(segments, 32));
  } else if (makes_offsets(route) || finds_more_faults) {
    tables.begins = arena.take_bytes(segments * route.traits.offset_size);
    tables.ends = arena.take_bytes(segments * route.traits.offset_size);
  }
  if (tables.checks && !makes_offsets(route)) tables.begins = tables.ends = nullptr;  // none that passes is faulty
  if (given.share_k && route.problem.check != Check::kOnly) tables.k_per_segment = arena.take<i64>(segments);
}

// The blocks that a step has work for.
i64 blocks_for(const Route& route, const Tables& tables, Step step) {
  const BoundsPolicy& policy = route.policy.bounds;
  const i64 rows = tables.rows_with_bounds();
  const auto with_threads = [&](i64 count) { return ceil_div<i64>(std::max<i64>(count, 1), policy.threads); };
  if (step == kClear) return with_threads(tables.zeroed_words / policy.zeroed_per_turn);
  if (step == kScan && route.problem.order.exists)
    return with_threads(std::max(rows * route.problem.bounds.row_length, route.problem.segments));
  if (step == kJudge || tables.begins_at != nullptr) return with_threads(route.problem.segments);
  if (tables.form == Form::kSizes) return with_threads(rows * tables.per_row / policy.sizes_per_thread + 1);
  if (tables.form != Form::kIds) return 0;
  return with_threads(
      std::max(rows * route.problem.bounds.row_length / policy.ids_at_once, rows * (tables.per_row + 1)));
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  Tables& tables = params.bounds;
  const auto launch_steps = [&](Step first, Step last, i64 blocks) {
    tables.first_step = first;
    tables.last_step = last;
    if (blocks > 0) launcher.launch(blocks);
  };
  const auto blocks = [&](Step step) { return blocks_for(route, tables, step); };
  if (std::max({blocks(kClear), blocks(kScan), blocks(kJudge)}) <= route.policy.bounds.most_turns_alone) {
    launch_steps(kClear, kJudge, 1);
  } else {
    for (const Step step : {kClear, kScan, kJudge}) launch_steps(step, step, blocks(step));
  }
  if (!tables.checks) return;

  Report report{};
  launcher.read(&report, &tables.state->report, sizeof(report));
  if (report.first.number == 0) return;
  if (report.first.faults() == kFaultOrder) throw FaultySegments(route, report);
  launch_steps(kDescribe, kDescribe, 1);
  launcher.read(&report, &tables.state->report, sizeof(report));
  throw FaultySegments(route, report);
}

}  // namespace

// Windows pass through no copy of the input if they fit on chip, or are selected from. But a giant one must be sure of
// its room in the survey, which others could take.
i64 longest_window(const Route& route) {
  if (!route.has_windows()) return 0;
  if (!route.classes.selects) return route.classes.pieced;
  const SelectPolicy& policy = route.policy.select;
  return route.problem.longest > policy.most_unsurveyed ? policy.most_per_warp : kMostItems;
}

bool searches_overlaps(const Route& route) {
  return route.problem.bounds.may_overlap && route.problem.longest > longest_window(route);
}

const Pass kBoundsPass{.name = "bounds",
                       .threads = threads,
                       .carve_lists = carve_lists,
                       .launch = launch,
                       .reports_faults = true,
                       .serves = Serves::kAll};

}  // namespace segsort
