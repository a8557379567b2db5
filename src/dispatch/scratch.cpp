#include "dispatch/scratch.h"

#include <algorithm>

#include "dispatch/routing.h"
#include "passes/passes.h"

namespace segsort {

Scratch::Scratch(const Binary& binary, const Route& route, void* memory, Params& params)
    : binary_(binary), route_(route), params_(params) {
  if (!route.needs_scratch) return;
  Arena arena(memory);
  for (const Stage& stage : route.stages()) {
    if (stage.pass->carve_lists != nullptr) stage.pass->carve_lists(route, arena, params);
  }
  if (params.bounds.counts_windows && params.bounds.state != nullptr)
    params.pieces.windows_before = params.bounds.state->windows_before;
  if (route.problem.batches_of_ranks > 0) wanted_ = arena.take<u64>(route.problem.k);
  if (route.has_sorted_copy) carve_sorted_copy(arena);
  const Arena before_spares = arena;  // which an answer no longer needs
  carve_spares(arena);

  size_ = arena.size();
  for (const Stage& stage : route.stages()) {
    if (stage.pass->carve_workspace == nullptr) continue;
    Arena workspace = stage.phase == Phase::kAnswer ? before_spares : arena;
    stage.pass->carve_workspace(route, workspace, params);
    size_ = std::max(size_, workspace.size());
  }
}

void Scratch::carve_sorted_copy(Arena& arena) {
  const Traits& traits = route_.traits;
  const Problem& problem = route_.problem;
  i64 items = traits.top_k ? problem.segments * problem.k : problem.items;
  if (traits.answer == Answer::kQuantiles) {  // see window/some_ranks.cuh
    first_found_ = route_.has_long() ? problem.items : 0;
    items = first_found_ + problem.segments * 2 * problem.k;
  }
  void* const keys = arena.take_bytes(binary_.writes_keys ? items * traits.key.size : 0);
  sorted_copies_[0] = {keys, arena.take_bytes(traits.answer == Answer::kGroups ? 0 : items * traits.value.size)};
  sorted_copies_[1] = {keys, arena.take_bytes(traits.rounds > 1 ? items * traits.value.size : 0)};
  if (traits.nullable) null_counts_ = arena.take<i64>(problem.segments);
}

// The target serves as the second spare wherever it has room for all items.
void Scratch::carve_spares(Arena& arena) {
  const Traits& traits = route_.traits;
  const auto carve = [&](void* Items::*array, const Footprint& item, bool target_serves) {
    const i64 bytes = route_.spares.items * item.size;
    if (route_.spares.has_first) spare_.*array = arena.take_bytes(bytes);
    ring_.*array = arena.take_bytes(route_.spares.in_ring * item.size);
    if (route_.spares.has_second && !target_serves) second_spare_.*array = arena.take_bytes(bytes);
  };
  carve(&Items::keys, traits.key, !traits.top_k && binary_.writes_keys);
  carve(&Items::values, traits.value, !traits.top_k);
}

void Scratch::redirect(Arguments& args, const Stage& stage, int round) const {
  const auto put = [&](Place place, const Items& items) {
    args.keys[place] = items.keys;
    args.values[place] = items.values;
  };
  const int turn = (route_.traits.rounds - 1 - round) % 2;  // the last round writes the first copy
  args.round = {round, round > 0 ? sorted_copies_.at(1 - turn).values : nullptr};
  args.answer.first_found = first_found_;
  args.answer.wanted = wanted_;
  if (args.validity.null_counts == nullptr) args.validity.null_counts = null_counts_;

  if (stage.target != Holder::kCaller) args.validity.mask_out = nullptr;
  Items sorted = sorted_copies_.at(turn);
  if (route_.traits.answer == Answer::kGroups) sorted.values = args.values[kOutput];  // the caller's
  if (stage.target == Holder::kSortedCopy) put(kOutput, sorted);
  if (stage.target == Holder::kRanking) args.values[kOutput] = params_.reorder.ranked;

  // Answers read the sorted copy as the spare.
  put(kSpare, stage.source == Holder::kSortedCopy ? sorted_copies_[0] : spare_);
  put(kRing, ring_);
  put(kSecondSpare, {second_spare_.keys != nullptr ? second_spare_.keys : args.keys[kOutput],
                     second_spare_.values != nullptr ? second_spare_.values : args.values[kOutput]});
}

void Scratch::adopt_results(Arguments& args, const Stage& stage) const {
  if (stage.pass == &kBoundsPass) {
    const bounds::Tables& made = params_.bounds;
    args.segments.reported = made.reported;
    if (made.begins != nullptr) {
      args.segments.begins = made.begins;
      args.segments.ends = made.ends;
    }
    if (made.k_per_segment != nullptr) args.top_k.k_per_segment = made.k_per_segment;
  } else if (stage.pass == &kMasksPass && route_.problem.masks.packs) {
    args.validity.masks[0] = {reinterpret_cast<const u8*>(params_.masks.packed), 0};
    args.validity.num_masks = 1;
  }
}

std::size_t scratch_size(const Binary& binary, const Problem& problem) {
  const Route route = route_for(binary, problem);
  if (!route.needs_scratch) return 0;  // which saves zeroing the params
  Params params{};
  return Scratch(binary, route, nullptr, params).size();
}

}  // namespace segsort
