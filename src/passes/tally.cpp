// Long segments of bare keys of 8 bits are counted, and written anew from the counts.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& /*policy*/) { return traits.tallies() ? tally::kRadixKeys : 0; }

void carve_lists(const Route& route, Arena& arena, Params& params) {
  params.tally = {.counters = arena.take_counters<tally::Counters>(),
                  .tallies = arena.take<tally::Tally>(route.most_long()),
                  .tally_of_chunk = arena.take<u32>(route.whole_chunks() + route.most_long())};
}

void launch(const Route& route, const Stage& /*stage*/, Params& /*params*/, Launcher& launcher) {
  launcher.launch(route.whole_chunks() + route.most_long());
}

}  // namespace

const Pass kTallyPass{.name = "tally", .threads = threads, .carve_lists = carve_lists, .launch = launch};

}  // namespace segsort
