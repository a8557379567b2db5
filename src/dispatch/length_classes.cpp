#include "dispatch/length_classes.h"

#include <algorithm>

namespace segsort {
namespace {

int longest_picked(const PickPolicy& pick, const Problem& problem) {
  if (problem.segments < pick.many_segments) return pick.longest_of_few;
  if (!problem.has_offsets) return pick.longest_row;
  return static_cast<int>(
      std::clamp<i64>(pick.longest_per_mean * problem.mean_length(), pick.longest_at_least, pick.longest));
}

// Rows that are long pieces need no other launch. For segments of several lengths it is one more, so there must be a
// sign that they have such lengths. A small dispatch ranks their runs sooner. Windows that overlap have no room in its
// lists.
bool takes_long_pieces(const Traits& traits, const Policy& policy, const Problem& problem) {
  const int in_piece = policy.pieces.longest();
  if (!policy.long_pieces.exist() || problem.longest <= in_piece) return false;
  if (traits.takes_windows() && problem.bounds.may_overlap) return false;
  if (problem.has_one_length()) return problem.longest <= kLongestOnChip;
  const i64 mean = problem.mean_length();
  return problem.items > policy.rank_runs.most_runs * i64{in_piece} &&
         (problem.longest <= kLongestOnChip || (in_piece < mean && mean <= policy.long_pieces.longest_mean));
}

}  // namespace

LengthClasses length_classes(const Traits& traits, const Policy& policy, const Problem& problem) {
  const int in_bin = policy.plan.longest();
  const int in_piece = policy.pieces.longest();
  if (!traits.may_select() || problem.most_kept() > policy.select.most_k())
    return {in_bin, in_bin, in_bin, takes_long_pieces(traits, policy, problem) ? kLongestOnChip : in_piece, false};

  // Bins and pieces cannot keep the input's order.
  const auto k = static_cast<int>(problem.most_kept());
  const PickPolicy& pick = policy.pick;
  if (k <= pick.most_k) {
    // One launch serves a small input sooner than one for each class would.
    if (problem.is_small(policy.select) && problem.longest > in_bin) return {0, 0, 0, 0, true};
    const int picked = longest_picked(pick, problem);
    const int binned = traits.by_position ? -1 : pick.longest_binned(k);
    return {binned, k <= pick.most_bunched() ? pick.longest_bunched() : binned, picked, picked, true};
  }
  if (traits.by_position) return {0, 0, 0, 0, true};
  // Pieces of several lengths need lists, and shorter rows must not need more scratch than longer ones.
  if (problem.has_lengths) return {in_bin, in_bin, in_bin, in_bin, true};
  return {in_bin, in_bin, in_bin,
          std::clamp(k * policy.select.piece_items_per_k, policy.select.always_pieces, in_piece), true};
}

}  // namespace segsort
