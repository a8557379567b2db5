// Writes the ranks of long segments, which `ties` has listed by stretches of the output, or those of a
// dispatch in an order.
#include "passes/passes.h"

namespace segsort {
namespace {

using namespace place;

int threads(const Traits& traits, const Policy& policy) { return traits.numbers_items() ? policy.place.threads : 0; }

bool has_long_stretches(const Route& route) {
  return route.problem.longest > route.policy.place.longest(route.policy.place.short_bits);
}

void carve_lists(const Route& route, Arena& arena, Params& params) {
  const PlacePolicy& policy = route.policy.place;
  const auto lists_of = [&](int bits, i64 items) -> Lists {
    const i64 stretches = ceil_div(items, i64{1} << bits);
    return {.counts = arena.take<u32>(stretches), .stretches = stretches, .bits = bits};
  };
  int bits = policy.least_long_bits;
  while (bits < policy.most_long_bits && policy.longest(bits) < route.problem.longest) ++bits;
  params.place.lists[kShort] = lists_of(policy.short_bits, route.problem.items);
  params.place.lists[kLong] = lists_of(bits, has_long_stretches(route) ? route.problem.items : 0);
}

void carve_workspace(const Route& /*route*/, Arena& arena, Params& params) {
  for (Lists& lists : params.place.lists) lists.entries = arena.take<u64>(lists.stretches << lists.bits);
}

void launch(const Route& route, const Stage& /*stage*/, Params& params, Launcher& launcher) {
  Tables& tables = params.place;
  tables.in_order = route.problem.to_place;
  const auto take = [&](Step step, i64 blocks) {
    tables.step = step;
    launcher.launch(blocks);
  };
  const i64 stretches = tables.lists[kShort].stretches;
  if (tables.in_order.items > 0) {
    take(Step::kClear, 1);
    take(Step::kList,
         ceil_div<i64>(tables.in_order.items, i64{route.policy.place.threads} * route.policy.place.split_per_thread));
  }
  if (has_long_stretches(route)) take(Step::kSplit, stretches);
  take(Step::kPutTogether, stretches);
}

}  // namespace

const Pass kPlacePass{.name = "place",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch,
                      .answers = true};

}  // namespace segsort
