// Quantiles, ranks, unique keys and gathered columns are made from a sorted copy. The passes before this one take it
// for the output, and those after it find it in the spare's place.
#include <array>
#include <utility>

#include "passes/passes.h"

namespace segsort {
namespace {

bool take(Work& work) { return work.has_sorted_copy(); }

// For quantiles, see window/some_ranks.cuh.
i64 items_of_copy(const Work& work, Arguments& args) {
  const Problem& problem = work.problem;
  if (work.traits.answer != Answer::kQuantiles) return work.traits.top_k ? problem.segments * problem.k : problem.items;
  args.answer.first_found = work.has_long() ? problem.items : 0;
  return args.answer.first_found + problem.segments * (2 * problem.k + 1);
}

// Rounds take turns with two arrays of positions.
void carve_lists(const Work& work, Arena& arena, Params& params) {
  const Traits& traits = work.traits;
  const Problem& problem = work.problem;
  const i64 items = items_of_copy(work, params.args);
  void* keys = arena.take_bytes(work.writes_keys ? items * traits.key.size : 0);
  const i64 value_bytes = items * traits.value.size;
  const std::array values{arena.take_bytes(value_bytes), arena.take_bytes(traits.rounds > 1 ? value_bytes : 0)};
  i64* null_counts = arena.take<i64>(traits.nullable ? problem.segments : 0);

  Arguments& args = params.args;
  const int turn = problem.rounds_left % 2;
  params.sorted_copy = {std::exchange(args.keys[kOutput], keys), std::exchange(args.values[kOutput], values.at(turn)),
                        std::exchange(args.validity.mask_out, nullptr)};
  if (traits.nullable && args.validity.null_counts == nullptr) args.validity.null_counts = null_counts;
  args.round.number = traits.rounds - 1 - problem.rounds_left;
  args.round.earlier_positions = args.round.number > 0 ? values.at(1 - turn) : nullptr;
}

void launch(const Work& /*work*/, Params& params, Launcher& /*launcher*/) {
  Arguments& args = params.args;
  args.keys[kSpare] = std::exchange(args.keys[kOutput], params.sorted_copy.keys_out);
  args.values[kSpare] = std::exchange(args.values[kOutput], params.sorted_copy.values_out);
  args.validity.mask_out = params.sorted_copy.mask_out;
}

}  // namespace

const Pass kSortedCopyPass{.name = "sorted_copy", .take = take, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
