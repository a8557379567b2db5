// What the host knows of a dispatch's work, as one pass hands it to the next. It never learns a count from the GPU, so
// all of these are upper bounds.
#pragma once

#include "policy.h"

namespace segsort {

struct Problem {
  i64 items;  // that segments can reach
  i64 segments;
  i64 longest;  // no valid segment is longer
  i64 k = 0;
  bool has_offsets = false;
};

struct Work {
  const Traits& traits;
  const Policy& policy;
  const Problem problem;

  // Passes change these as they take their share.
  i64 longest_left = problem.longest;               // of the parts that no pass has yet cut to fit on chip
  i64 long_items = has_long() ? problem.items : 0;  // that pass through the spare copies
  bool needs_second_spare = false;
  i64 tiny_parts = 0;  // pieces that may be shorter than the planner's short segments

  [[nodiscard]] i64 longest_piece() const { return policy.pieces.longest(); }

  // Classes of segments that cannot occur cost neither launches nor scratch.
  [[nodiscard]] bool has_pieces() const { return problem.longest > policy.plan.longest(); }
  [[nodiscard]] bool has_long() const { return problem.longest > longest_piece(); }
  [[nodiscard]] bool has_long_left() const { return longest_left > longest_piece(); }

  // Rows of one length that are all pieces need no planner, and no list.
  [[nodiscard]] bool has_lists() const { return has_pieces() && (problem.has_offsets || has_long()); }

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
};

}  // namespace segsort
