// Before all passes that sort, `masks` packs those of the input and starts those of the output. After them,
// `fill_nulls` hides the keys of the nulls that a top-k has kept.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.nullable || traits.answer == Answer::kColumns ? policy.masks.threads : 0;
}

bool is_sort(const Work& work) { return work.problem.k == 0 && work.traits.answer != Answer::kUnique; }

// A sort's outputs stand for all items, even those that no segment can reach.
i64 masked_items(const Work& work) {
  return std::max(work.problem.items, is_sort(work) ? work.problem.masks.outputs : 0);
}

bool take(Work& work) {
  const MaskWork& masks = work.problem.masks;
  work.prepares_in_scratch = work.prepares_in_scratch || masks.packs;
  return masks.packs || ((masks.starts_output || masks.pads_output) && work.is_first_round());
}

// Later passes may hide the caller's mask from each other.
void carve_lists(const Work& work, Arena& arena, Params& params) {
  params.masks.mask_out = params.args.validity.mask_out;
  if (work.problem.masks.packs) params.masks.packed = arena.take<u32>(ceil_div<i64>(masked_items(work), 32));
}

void launch(const Work& work, Params& params, Launcher& launcher) {
  const MaskWork& masks = work.problem.masks;
  masks::Tables& tables = params.masks;
  ValidityArguments& validity = params.args.validity;
  if (validity.mask_out != nullptr) tables.mask_out = validity.mask_out;
  tables.start_as_input = is_sort(work);
  tables.items = masked_items(work);
  tables.outputs = masks.pads_output ? round_up<i64>(masks.outputs, 32) : masks.outputs;
  tables.first_output = masks.starts_output ? 0 : masks.pads_output ? tables.outputs - 32 : tables.outputs;
  const i64 words = ceil_div<i64>(std::max(masks.packs ? tables.items : 0, tables.outputs - tables.first_output), 32);
  if (words > 0) launcher.launch_in_waves(ceil_div<i64>(words, work.policy.masks.threads), work.policy.masks.waves);
  if (!masks.packs) return;
  validity.masks[0] = {reinterpret_cast<const u8*>(tables.packed), 0};
  validity.num_masks = 1;
}

int fill_threads(const Traits& traits, const Policy& policy) {
  return (traits.top_k && traits.nullable) || traits.answer == Answer::kColumns ? policy.masks.threads : 0;
}

bool take_fill(Work& work) { return work.problem.masks.fills_nulls && work.problem.rounds_left == 0; }

void launch_fill(const Work& work, Params& /*params*/, Launcher& launcher) {
  launcher.launch(work.problem.masks.outputs / work.policy.masks.threads + 1);
}

}  // namespace

const Pass kMasksPass{.name = "masks",
                      .threads = threads,
                      .take = take,
                      .carve_lists = carve_lists,
                      .launch = launch,
                      .answers = true,
                      .only_prepares = true};

const Pass kFillNullsPass{
    .name = "fill_nulls", .threads = fill_threads, .take = take_fill, .launch = launch_fill, .answers = true};

}  // namespace segsort
