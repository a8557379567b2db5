// Writes the ranks of long segments, which `ties` has listed by stretches of the output.
#include <algorithm>

#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kRanks ? policy.place.threads : 0;
}

// Short stretches are quicker, so long ones need a sign that segments are too long for those.
int stretch_bits(const Route& route) {
  const PlacePolicy& policy = route.policy.place;
  const i64 likely = std::min(route.problem.longest, 3 * route.problem.mean_length() / 2);
  int bits = policy.least_stretch_bits;
  while (bits < policy.most_stretch_bits && policy.longest(bits) < likely) ++bits;
  return bits;
}

// The room is that for any length of stretches, since scratch must not shrink as the segments get more.
void carve_lists(const Route& route, Arena& arena, Params& params) {
  const int bits = stretch_bits(route);
  params.place = {.counts = arena.take<u32>((route.problem.items >> route.policy.place.least_stretch_bits) + 1),
                  .stretches = ceil_div(route.problem.items, i64{1} << bits),
                  .stretch_bits = bits};
}

void carve_workspace(const Route& route, Arena& arena, Params& params) {
  const PlacePolicy& policy = route.policy.place;
  const i64 longest_stretch =
      std::max(2 * route.problem.items / policy.longest(0), i64{1} << policy.least_stretch_bits);
  params.place.entries = arena.take<u64>(route.problem.items + longest_stretch);
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch((route.problem.items >> route.policy.place.least_stretch_bits) + 1);
}

}  // namespace

const Pass kPlacePass{.name = "place",
                      .threads = threads,
                      .carve_lists = carve_lists,
                      .carve_workspace = carve_workspace,
                      .launch = launch,
                      .answers = true};

}  // namespace segsort
