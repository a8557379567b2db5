// Before all passes that sort, `masks` packs those of the input and starts those of the output. After them,
// `fill_nulls` hides the keys of the nulls that a top-k has kept.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.nullable || traits.answer == Answer::kColumns ? policy.masks.threads : 0;
}

bool is_sort(const Route& route) { return route.problem.k == 0 && !route.traits.gives_unique(); }

// A sort's outputs stand for all items, even those that no segment can reach.
i64 masked_items(const Route& route) {
  return std::max(route.problem.items, is_sort(route) ? route.problem.masks.outputs : 0);
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  if (route.problem.masks.packs) params.masks.packed = arena.take<u32>(ceil_div<i64>(masked_items(route), 32));
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  const MaskWork& masks = route.problem.masks;
  masks::Tables& tables = params.masks;
  tables.start_as_input = is_sort(route);
  tables.items = masked_items(route);
  tables.outputs = masks.pads_output ? round_up<i64>(masks.outputs, 32) : masks.outputs;
  tables.first_output = masks.starts_output ? 0 : masks.pads_output ? tables.outputs - 32 : tables.outputs;
  const i64 words = ceil_div<i64>(std::max(masks.packs ? tables.items : 0, tables.outputs - tables.first_output), 32);
  if (words > 0) launcher.launch_in_waves(ceil_div<i64>(words, route.policy.masks.threads), route.policy.masks.waves);
}

int fill_threads(const Traits& traits, const Policy& policy) {
  return (traits.top_k && traits.nullable) || traits.answer == Answer::kColumns ? policy.masks.threads : 0;
}

void launch_fill(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(route.problem.masks.outputs / route.policy.masks.threads + 1);
}

}  // namespace

const Pass kMasksPass{.name = "masks",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .launch = launch,
                      .answers = true,
                      .serves = Serves::kAll};

const Pass kFillNullsPass{.name = "fill_nulls", .threads = fill_threads, .launch = launch_fill, .answers = true};

}  // namespace segsort
