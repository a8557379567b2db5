// What the host knows of a dispatch's work, as one pass hands it to the next. It never learns a count from the GPU, so
// all of these are upper bounds.
#pragma once

#include "passes/bounds/tables.h"
#include "passes/length_classes.h"
#include "policy.h"

namespace segsort {

// How the caller gives segments that have bounds on the device.
struct GivenBounds {
  bounds::Form form = bounds::Form::kReadable;
  bool are_consecutive = false;  // offsets
  bool may_overlap = false;
  bool have_reader = false;
  bool are_wide = false;
  bool are_signed = false;
  bool are_shared = false;  // by all rows
  bool share_k = false;
  i64 rows = 1;
  i64 row_length = 0;
};

enum class Check { kNone, kFirst, kOnly };

// What the caller asks of masks, beyond what the passes that sort do.
struct MaskWork {
  bool packs = false;          // some of the input's have bytes
  bool starts_output = false;  // some of the output's have places that no item may go to
  bool pads_output = false;    // to the end of a word
  bool fills_nulls = false;
  i64 outputs = 0;
};

struct Problem {
  i64 items;  // that segments can reach
  i64 segments;
  i64 longest;  // no valid segment is longer
  i64 k = 0;
  bool has_offsets = false;
  bool has_lengths = false;
  bool skips_filter = false;  // which may take more scratch
  i64 items_with_gaps = 0;    // among which those outside every segment are to be copied
  i64 items_to_fill = 0;      // the extent of the outputs, if their unused places are to be filled
  int rounds_left = 0;        // after this one
  GivenBounds bounds{};
  Check check = Check::kNone;
  MaskWork masks{};

  [[nodiscard]] bool has_one_length() const { return !has_offsets && !has_lengths; }
  [[nodiscard]] i64 most_kept() const { return lesser(k, longest); }

  [[nodiscard]] bool is_small(const SelectPolicy& policy) const {
    return has_offsets && segments <= policy.few_segments && items <= policy.most_per_warp;
  }

  // The items of all segments together, unless they overlap.
  [[nodiscard]] i64 items_in_segments() const {
    return segments > items / greater<i64>(longest, 1) ? items : segments * longest;
  }
  [[nodiscard]] i64 mean_length() const { return greater<i64>(items_in_segments() / greater<i64>(segments, 1), 1); }
};

LengthClasses length_classes(const Traits& traits, const Policy& policy, const Problem& problem);

struct Work {
  const Traits& traits;
  const Policy& policy;
  const Problem problem;
  const bool writes_keys = true;
  const LengthClasses classes = length_classes(traits, policy, problem);

  // Passes change these as they take their share.
  i64 longest_left = problem.longest;               // of the parts that no pass has yet cut to fit on chip
  i64 long_items = has_long() ? problem.items : 0;  // that pass through the spare copies
  bool needs_second_spare = false;
  bool prepares_in_scratch = false;  // bounds or masks
  i64 tiny_parts = 0;                // pieces that may be shorter than the planner's short segments

  [[nodiscard]] i64 longest_piece() const { return policy.pieces.longest(); }

  // Classes of segments that cannot occur cost neither launches nor scratch.
  [[nodiscard]] bool has_bins() const {
    return problem.longest <= classes.binned || (problem.has_offsets && classes.binned > 0);
  }
  [[nodiscard]] bool has_bunches() const { return has_class(classes.binned, classes.bunched); }
  [[nodiscard]] bool has_picks() const { return has_class(classes.bunched, classes.picked); }
  [[nodiscard]] bool has_pieces() const { return has_long() || has_class(classes.picked, classes.pieced); }
  [[nodiscard]] bool has_long_pieces() const { return classes.pieced > longest_piece(); }
  [[nodiscard]] bool has_only_long_pieces() const { return has_long_pieces() && problem.has_one_length(); }
  [[nodiscard]] bool has_selections() const { return classes.selects && problem.longest > classes.pieced; }
  [[nodiscard]] bool has_long() const {
    return !classes.selects && problem.longest > longest_piece() && !has_only_long_pieces();
  }
  [[nodiscard]] bool has_long_left() const { return has_long() && longest_left > longest_piece(); }

  // Rows all go to the pass for the longest, and need no planner. But pieces of several lengths are listed.
  [[nodiscard]] bool has_lists() const {
    if (problem.has_offsets && classes.selects) return problem.longest > longest_unlisted();
    return has_long() || (has_pieces() && !problem.has_one_length());
  }

  // Of a selection with offsets. Fewer segments must not need more scratch, so it does not depend on their count.
  [[nodiscard]] i64 longest_unlisted() const {
    return classes.pieced == 0 ? policy.select.most_per_warp : lesser(classes.picked, policy.pick.longest_of_few);
  }

  // Whether segments may overlap, with no fault, and so all be of any one class.
  [[nodiscard]] bool has_windows() const { return problem.bounds.may_overlap && traits.takes_windows() && !reorders(); }
  [[nodiscard]] bool has_windows_as_pieces() const {
    return has_windows() && has_class(classes.picked, classes.pieced);
  }

  [[nodiscard]] bool is_first_round() const { return problem.rounds_left == traits.rounds - 1; }

  [[nodiscard]] bool reorders() const { return traits.by_position && !classes.selects; }

  [[nodiscard]] bool finds_gaps() const {
    return traits.has_offsets && problem.items_with_gaps > policy.gaps.copies_all_up_to;
  }

  [[nodiscard]] bool has_sorted_copy() const {
    return traits.answer != Answer::kNone && (!traits.ranks_on_chip() || has_long());
  }
  [[nodiscard]] bool answers(Answer answer) const {
    return traits.answer == answer && has_sorted_copy() && problem.rounds_left == 0;
  }

  [[nodiscard]] bool needs_scratch() const {
    return prepares_in_scratch || has_sorted_copy() || has_lists() || finds_gaps() || reorders() ||
           (has_selections() && problem.longest > policy.select.longest_unsurveyed);
  }

  // One block can list all segments, and zero the counters first. It reads offsets quickly enough, but each batch with
  // a segment to list costs it a round of atomics.
  [[nodiscard]] bool has_lone_lister() const {
    const i64 batches = ceil_div<i64>(problem.segments, policy.plan.tile.threads);
    const bool few_to_list = problem.items <= problem.segments * policy.plan.longest() / 2;
    return has_lists() && (batches == 1 || (batches <= policy.plan.lone_lister_batches && few_to_list));
  }

  // Long segments are disjoint, and so are the long parts that any one step makes of them.
  [[nodiscard]] i64 most_long() const { return has_long() ? problem.items / longest_piece() : 0; }

  // Of the long segments. Each may have one more that is not whole.
  [[nodiscard]] i64 whole_chunks() const {
    return lesser<i64>(problem.items / policy.chunks.shortest(), policy.chunks.most);
  }

  [[nodiscard]] bool has_class(i64 above, i64 up_to) const {
    return problem.longest > above && (problem.has_offsets ? up_to > above : problem.longest <= up_to);
  }

  // Whether the filter would cost more than it saves.
  [[nodiscard]] bool should_skip_filter() const {
    const FilterPolicy& filter = policy.filter;
    return traits.top_k && traits.may_skip_filter() && has_long() &&
           (problem.items <= filter.useful_above || problem.most_kept() * filter.useful_items_per_k >= problem.longest);
  }
};

}  // namespace segsort
