#include "passes/work.h"

#include <algorithm>

namespace segsort {

LengthClasses length_classes(const Traits& traits, const Policy& policy, const Problem& problem) {
  const int in_bin = policy.plan.longest();
  const int in_piece = policy.pieces.longest();
  if (!traits.may_select() || problem.most_kept() > policy.select.most_k())
    return {in_bin, in_bin, in_bin, in_piece, false};

  // Bins and pieces cannot keep the input's order.
  const auto k = static_cast<int>(problem.most_kept());
  const PickPolicy& pick = policy.pick;
  if (k <= pick.most_k) {
    const int picked = problem.segments >= pick.many_segments ? pick.longest : pick.longest_of_few;
    const int binned = traits.by_position ? -1 : pick.longest_binned(k);
    return {binned, k <= pick.most_bunched() ? pick.longest_bunched() : binned, picked, picked, true};
  }
  if (traits.by_position) return {0, 0, 0, 0, true};
  return {in_bin, in_bin, in_bin,
          std::clamp(k * policy.select.piece_items_per_k, policy.select.always_pieces, in_piece), true};
}

}  // namespace segsort
