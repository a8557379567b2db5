// Takes the wanted ranks from the sorted copy. Before the sort, it may list them in scratch.
#include "passes/passes.h"

namespace segsort {
namespace {

int threads(const Traits& traits, const Policy& policy) { return traits.gives_quantiles() ? policy.answer.threads : 0; }

void launch(const Route& route, const Stage& stage, Params& params, Launcher& launcher) {
  const bool lists = stage.phase == Phase::kListRanks;
  params.quantiles.listed = lists ? const_cast<u64*>(params.args.answer.wanted) : nullptr;
  launcher.launch(lists ? 1 : route.problem.segments * route.problem.k / route.policy.answer.threads + 1);
}

}  // namespace

const Pass kQuantilesPass{.name = "quantiles", .threads = threads, .launch = launch, .answers = true};

}  // namespace segsort
