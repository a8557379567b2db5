// Writes the ranks of long segments, which `ties` has listed by stretches of the output.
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
  for (const Stretch emptied : {kLong, kShort}) {
    params.place.emptied = emptied;
    if (emptied == kShort || has_long_stretches(route)) launcher.launch(params.place.lists[kShort].stretches);
  }
}

}  // namespace

const Pass kPlacePass{.name = "place",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch,
                      .answers = true};

}  // namespace segsort
