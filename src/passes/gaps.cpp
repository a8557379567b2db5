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

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  if (finds_gaps(route)) params.gaps.hulls = arena.take<Hull>(route.policy.gaps.most_hulls);
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const GapsPolicy& policy = route.policy.gaps;
  Tables& tables = params.gaps;
  tables.items = route.problem.items_with_gaps;
  if (finds_gaps(route)) {
    tables.step = Step::kFind;
    tables.hull_count = static_cast<int>(std::min<i64>(route.problem.segments + 1, policy.most_hulls));
    launcher.launch(tables.hull_count);
  }
  if (!route.traits.has_offsets)
    return launcher.launch_in_waves(ceil_div<i64>(tables.items, policy.threads * policy.items_of_row_at_once),
                                    policy.waves_for_rows);
  tables.step = finds_gaps(route) ? Step::kCopyHulls : Step::kCopyAll;
  launcher.launch(ceil_div<i64>(tables.items, policy.chunk));
}

}  // namespace

bool finds_gaps(const Route& route) {
  return route.traits.has_offsets && route.problem.items_with_gaps > route.policy.gaps.copies_all_up_to;
}

const Pass kGapsPass{.name = "gaps", .threads = threads, .carve_workspace = carve_workspace, .launch = launch};

}  // namespace segsort
