// The way that one dispatch takes through the passes. dispatch/routing.cpp chooses it; scratch and launches only read
// it.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "passes/length_classes.h"
#include "passes/problem.h"

namespace segsort {

struct Pass;

// Who holds the items that a stage reads or writes. All but the caller's arrays are in scratch.
enum class Holder : u8 {
  kCaller,
  kRanking,     // the positions of the best items, for a top-k by position that takes the sort's passes
  kSortedCopy,  // from which quantiles, ranks, unique keys or several columns are made
};

// Wanted ranks are listed in batches, and columns of over 128 bits sorted in rounds. Their phases run once for each.
enum class Phase : u8 { kPrepare, kListRanks, kSort, kAnswer };

// Of segments, or of the parts that earlier stages have made of them.
struct Lengths {
  i64 above;
  i64 up_to;
};

struct Stage {
  const Pass* pass;
  Phase phase;
  Lengths lengths;  // that it serves
  Holder source;
  Holder target;
  bool is_idle;  // it launches nothing, and is there for its tables
  bool fills;    // the caller's unused outputs, beside its own work
};

// The copies of long segments in scratch.
struct Spares {
  i64 items = 0;  // of all long segments, or of what the filter leaves of them
  i64 longest = 0;
  bool has_first = false;
  bool has_second = false;
  i64 in_ring = 0;
  i64 tiny_parts = 0;  // that are made of them, and may be shorter than the planner's short segments
};

class Route {
 public:
  // The traits and the policy must outlive it.
  Route(const Traits& its_traits, const Policy& its_policy, const Problem& its_problem, LengthClasses its_classes)
      : traits(its_traits), policy(its_policy), problem(its_problem), classes(its_classes) {}

  const Traits& traits;
  const Policy& policy;
  const Problem problem;
  const LengthClasses classes;
  Spares spares;
  bool needs_scratch = false;
  bool has_sorted_copy = false;
  bool scatters = false;         // the tally takes the long segments, in place of long_sort
  bool has_lone_lister = false;  // one block of the planner zeroes the counters, and lists all segments

  Stage& add(const Stage& stage) { return stages_.at(size_++) = stage; }

  // In the order of their launches.
  [[nodiscard]] std::span<const Stage> stages() const { return {stages_.data(), size_}; }
  [[nodiscard]] std::span<Stage> stages() { return {stages_.data(), size_}; }

  [[nodiscard]] bool has(const Pass& pass) const { return std::ranges::count(stages(), &pass, &Stage::pass) > 0; }

  [[nodiscard]] i64 longest_piece() const { return policy.pieces.longest(); }

  // Whether any segment may have such a length. Rows are all served as the longest would be.
  [[nodiscard]] bool may_have(Lengths lengths) const {
    return problem.longest > lengths.above &&
           (problem.has_offsets ? lengths.up_to > lengths.above : problem.longest <= lengths.up_to);
  }

  // Whether a segment may be neither sorted whole on chip nor selected from.
  [[nodiscard]] bool has_long() const {
    const bool are_long_pieces = classes.pieced > longest_piece() && problem.has_one_length();
    return !classes.selects && problem.longest > longest_piece() && !are_long_pieces;
  }

  // Long segments are disjoint, and so are the long parts that any one step makes of them.
  [[nodiscard]] i64 most_long() const { return has_long() ? problem.items / longest_piece() : 0; }

  // Of the long segments. Each may have one more that is not whole.
  [[nodiscard]] i64 whole_chunks() const {
    return lesser<i64>(problem.items / policy.chunks.shortest(), policy.chunks.most);
  }

  // Of the sorted copy, with room for the end of the last segment.
  [[nodiscard]] i64 answer_tiles() const { return problem.items / policy.answer.tile_items() + 1; }

  [[nodiscard]] bool tallies_groups() const { return scatters && traits.answer == Answer::kGroups; }

  [[nodiscard]] bool reorders() const { return traits.by_position && !classes.selects; }

  // Whether segments may overlap, with no fault, and so all be of any one class.
  [[nodiscard]] bool has_windows() const { return problem.bounds.may_overlap && traits.takes_windows() && !reorders(); }
  [[nodiscard]] bool has_windows_as_pieces() const {
    return has_windows() && may_have({classes.picked, classes.pieced});
  }

 private:
  static constexpr std::size_t kMostStages = 16;

  std::array<Stage, kMostStages> stages_;
  std::size_t size_ = 0;
};

}  // namespace segsort
