// Turns sizes, ids and the bounds of rows into offsets, searches for overlaps, and checks segments on request.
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

bool makes_offsets(const Work& work) { return work.problem.bounds.form != Form::kReadable; }

// Longer segments must not overlap. Windows pass through no copy of the input if they fit on chip, or are selected
// from. But a giant one must be sure of its room in the survey, which others could take.
i64 disjoint_above(const Work& work) {
  if (!work.has_windows()) return 0;
  if (!work.classes.selects) return work.classes.pieced;
  const SelectPolicy& policy = work.policy.select;
  return work.problem.longest > policy.most_unsurveyed ? policy.most_per_warp : kMostItems;
}

bool searches_overlaps(const Work& work) {
  const Problem& problem = work.problem;
  return problem.bounds.may_overlap && problem.longest > disjoint_above(work);
}

bool take(Work& work) {
  const bool runs = makes_offsets(work) || searches_overlaps(work) || work.has_windows_as_pieces() ||
                    work.problem.check != Check::kNone;
  work.prepares_in_scratch = work.prepares_in_scratch || runs;
  return runs;
}

// Everything up to the starts is zeroed together.
void carve_lists(const Work& work, Arena& arena, Params& params) {
  const GivenBounds& given = work.problem.bounds;
  const i64 segments = work.problem.segments;
  const i64 per_row = segments / given.rows;
  Tables& tables = params.bounds;
  tables = {.form = given.form,
            .checks = work.problem.check != Check::kNone,
            .counts_windows = work.has_windows_as_pieces(),
            .is_wide = given.are_wide,
            .is_signed = given.are_signed,
            .shares_bounds = given.are_shared,
            .rows = given.rows,
            .per_row = per_row,
            .stride = per_row + (given.are_consecutive ? 1 : 0),
            .disjoint_above = disjoint_above(work)};

  const std::size_t before = arena.size();
  tables.state = arena.take<State>(1);
  const i64 starts = tables.rows_with_bounds() * (per_row + 1);
  const BoundsPolicy& policy = work.policy.bounds;
  if (given.form == Form::kSizes)
    tables.chain = arena.take<u64>(starts / (policy.threads * policy.sizes_per_thread) + 2);
  if (searches_overlaps(work)) {
    tables.begins_at = arena.take<u32>(bit_tree_words(work.problem.items));
    tables.several_at = arena.take<u32>(ceil_div<i64>(work.problem.items, 32));
  }
  tables.zeroed_words = static_cast<i64>((arena.size() - before) / sizeof(u64));

  if (given.form == Form::kSizes || given.form == Form::kIds) tables.starts = arena.take<u64>(starts);
  // Later passes get offsets in which faulty segments are empty. A reader's cannot be replaced, so it gets marks.
  if (searches_overlaps(work) && given.have_reader) {
    tables.reported = arena.take<u32>(ceil_div<i64>(segments, 32));
  } else if (makes_offsets(work) || searches_overlaps(work)) {
    tables.begins = arena.take_bytes(segments * work.traits.offset_size);
    tables.ends = arena.take_bytes(segments * work.traits.offset_size);
  }
  if (tables.checks && !makes_offsets(work)) tables.begins = tables.ends = nullptr;  // none that passes is faulty
  if (given.share_k && work.problem.check != Check::kOnly) tables.k_per_segment = arena.take<i64>(segments);
  if (tables.counts_windows && tables.state != nullptr) params.pieces.windows_before = tables.state->windows_before;
}

// The blocks that a step has work for.
i64 blocks_for(const Work& work, const Tables& tables, Step step) {
  const BoundsPolicy& policy = work.policy.bounds;
  const i64 rows = tables.rows_with_bounds();
  const auto with_threads = [&](i64 count) { return ceil_div<i64>(std::max<i64>(count, 1), policy.threads); };
  if (step == kClear) return with_threads(tables.zeroed_words / policy.zeroed_per_turn);
  if (step == kJudge || tables.begins_at != nullptr) return with_threads(work.problem.segments);
  if (tables.form == Form::kSizes) return with_threads(rows * tables.per_row / policy.sizes_per_thread + 1);
  if (tables.form != Form::kIds) return 0;
  return with_threads(
      std::max(rows * work.problem.bounds.row_length / policy.ids_at_once, rows * (tables.per_row + 1)));
}

void launch_steps(const Work& work, Tables& tables, Launcher& launcher) {
  const auto launch = [&](Step first, Step last, i64 blocks) {
    tables.first_step = first;
    tables.last_step = last;
    if (blocks > 0) launcher.launch(blocks);
  };
  const auto blocks = [&](Step step) { return blocks_for(work, tables, step); };
  if (std::max({blocks(kClear), blocks(kScan), blocks(kJudge)}) <= work.policy.bounds.most_turns_alone) {
    launch(kClear, kJudge, 1);
  } else {
    for (const Step step : {kClear, kScan, kJudge}) launch(step, step, blocks(step));
  }
  if (!tables.checks) return;

  Report report{};
  launcher.read(&report, &tables.state->report, sizeof(report));
  if (report.first.number == 0) return;
  launch(kDescribe, kDescribe, 1);
  launcher.read(&report, &tables.state->report, sizeof(report));
  throw FaultySegments(work, tables, report);
}

void launch(const Work& work, Params& params, Launcher& launcher) {
  Tables& tables = params.bounds;
  if (work.is_first_round()) launch_steps(work, tables, launcher);

  SegmentArguments& segments = params.args.segments;
  segments.all_reported = true;
  segments.reported = tables.reported;
  if (tables.begins != nullptr) {
    segments.begins = tables.begins;
    segments.ends = tables.ends;
  }
  if (tables.k_per_segment != nullptr) params.args.top_k.k_per_segment = tables.k_per_segment;
}

}  // namespace

const Pass kBoundsPass{.name = "bounds",
                       .threads = threads,
                       .take = take,
                       .carve_lists = carve_lists,
                       .launch = launch,
                       .only_prepares = true};

}  // namespace segsort
