// On request, the items outside every segment are copied to the output first.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

using namespace gaps;

int threads(const Traits& traits, const Policy& policy) {
  return (traits.has_offsets || traits.has_lengths) && !traits.top_k && traits.answer == Answer::kNone
             ? policy.gaps.threads
             : 0;
}

bool take(Work& work) { return work.problem.items_with_gaps > 0 && work.traits.answer == Answer::kNone; }

void carve_workspace(const Work& work, Arena& arena, Params& params) {
  if (work.finds_gaps()) params.gaps.hulls = arena.take<Hull>(work.policy.gaps.most_hulls);
}

void launch(const Work& work, Params& params, Launcher& launcher) {
  const GapsPolicy& policy = work.policy.gaps;
  Tables& tables = params.gaps;
  tables.items = work.problem.items_with_gaps;
  if (work.finds_gaps()) {
    tables.step = Step::kFind;
    tables.hull_count = static_cast<int>(std::min<i64>(work.problem.segments + 1, policy.most_hulls));
    launcher.launch(tables.hull_count);
  }
  if (!work.traits.has_offsets)
    return launcher.launch_in_waves(ceil_div<i64>(tables.items, policy.threads * policy.items_of_row_at_once),
                                    policy.waves_for_rows);
  tables.step = work.finds_gaps() ? Step::kCopyHulls : Step::kCopyAll;
  launcher.launch(ceil_div<i64>(tables.items, policy.chunk));
}

}  // namespace

const Pass kGapsPass{
    .name = "gaps", .threads = threads, .take = take, .carve_workspace = carve_workspace, .launch = launch};

}  // namespace segsort
