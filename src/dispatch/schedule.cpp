#include "dispatch/schedule.h"

#include <algorithm>

namespace segsort {

Schedule::Schedule(const Binary& binary, const Problem& problem)
    : work_{binary.traits, binary.policy, problem, binary.writes_keys} {
  const bool only_checks = problem.check == Check::kOnly;
  if (only_checks) work_.long_items = 0;
  for (std::size_t i = 0; i < kPasses.size(); ++i)
    running_[i] = (!only_checks || kPasses[i] == &kBoundsPass) && kPasses[i]->take(work_);
}

std::size_t Schedule::carve(void* scratch, Params& params) const {
  if (!work_.needs_scratch()) return 0;
  Arena arena(scratch);
  for (std::size_t i = 0; i < kPasses.size(); ++i) {
    if (runs(i) && kPasses[i]->carve_lists != nullptr) kPasses[i]->carve_lists(work_, arena, params);
  }
  carve_spares(arena, params.args);

  std::size_t size = arena.size();
  for (std::size_t i = 0; i < kPasses.size(); ++i) {
    if (!runs(i) || kPasses[i]->carve_workspace == nullptr) continue;
    Arena workspace = arena;
    kPasses[i]->carve_workspace(work_, workspace, params);
    size = std::max(size, workspace.size());
  }
  return size;
}

std::size_t Schedule::scratch_size() const {
  Params params{};
  return carve(nullptr, params);
}

// The output serves as the second spare wherever it has room for all items.
void Schedule::carve_spares(Arena& arena, Arguments& args) const {
  const auto take = [&](void** places, const Footprint& item, bool output_serves) {
    const i64 bytes = work_.long_items * item.size;
    places[kSpare] = arena.take_bytes(bytes);
    places[kSecondSpare] = work_.needs_second_spare && !output_serves ? arena.take_bytes(bytes) : places[kOutput];
  };
  const Traits& traits = work_.traits;
  take(args.keys, traits.key, !traits.top_k && work_.writes_keys);
  take(args.values, traits.value, !traits.top_k);
}

}  // namespace segsort
