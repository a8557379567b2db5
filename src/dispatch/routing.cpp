#include "dispatch/routing.h"

#include <algorithm>
#include <utility>

#include "dispatch/length_classes.h"
#include "passes/passes.h"

namespace segsort {
namespace {

Route without_stages(const Binary& binary, const Problem& problem) {
  return {binary.traits, binary.policy, problem, length_classes(binary.traits, binary.policy, problem)};
}

// Adds the stages in the order of their launches. Lengths that cannot occur cost neither launches nor scratch.
class Router {
 public:
  explicit Router(Route& route) : route_(route) {}

  void add_all() {
    if (route_.has_long()) route_.spares = {.items = problem_.items, .longest = problem_.longest};
    route_.scatters = should_scatter();
    add_bounds();
    if (problem_.check == Check::kOnly) return;
    add_preparation();

    phase_ = Phase::kListRanks;
    if (problem_.batches_of_ranks > 0) add(kQuantilesPass);

    phase_ = Phase::kSort;
    if (traits_.top_p != TopP::kNo) {
      add(kNucleusPass);
      return;
    }
    route_.has_sorted_copy = traits_.answer != Answer::kNone && !answers_on_chip();
    const Holder sorted = route_.has_sorted_copy ? Holder::kSortedCopy : Holder::kCaller;
    target_ = route_.reorders() ? Holder::kRanking : sorted;
    add_planner();
    if (classes_.selects) add_selection();
    if (route_.has_long()) add_long_segments();
    add_pieces();
    if (route_.reorders()) {
      source_ = std::exchange(target_, sorted);
      add(kReorderPass);
    }

    phase_ = Phase::kAnswer;
    source_ = sorted;
    target_ = Holder::kCaller;
    const bool has_no_keys = traits_.answer == Answer::kQuantiles && problem_.longest == 0;
    if (route_.has_sorted_copy || has_no_keys) add_answer();
    if (problem_.masks.fills_nulls) add(kFillNullsPass);
    if (route_.has_sorted_copy || route_.reorders() || problem_.batches_of_ranks > 0) route_.needs_scratch = true;
    if (problem_.items_to_fill > 0 && traits_.answer == Answer::kNone) assign_fill();
  }

 private:
  Stage& add(const Pass& pass, Lengths lengths) { return route_.add({&pass, phase_, lengths, source_, target_}); }
  Stage& add(const Pass& pass) { return add(pass, {0, problem_.longest}); }

  void add_bounds() {
    if (traits_.answer == Answer::kGroups) {
      route_.needs_scratch = true;
      if (problem_.check != Check::kNone)
        add(kGroupsPass).is_idle = problem_.check == Check::kFirst && route_.tallies_groups();
      return;
    }
    const bool is_needed = problem_.bounds.form != bounds::Form::kReadable || searches_overlaps(route_) ||
                           route_.has_windows_as_pieces() || problem_.order.exists || problem_.check != Check::kNone;
    if (is_needed) add(kBoundsPass);
    route_.needs_scratch = is_needed;
  }

  void add_preparation() {
    const MaskWork& masks = problem_.masks;
    if (masks.packs || masks.starts_output || masks.pads_output) add(kMasksPass);
    if (problem_.items_with_gaps > 0 && traits_.answer == Answer::kNone) add(kGapsPass);
    if (masks.packs || finds_gaps(route_)) route_.needs_scratch = true;
  }

  // Whether the sort itself writes all results.
  [[nodiscard]] bool answers_on_chip() const {
    const bool finds_quantiles =
        traits_.interpolates_on_chip() || (traits_.may_find_quantiles_on_chip() && problem_.wants_items);
    return (traits_.ranks_on_chip() || finds_quantiles) && !route_.has_long();
  }

  [[nodiscard]] bool has_pieces() const {
    return route_.has_long() || route_.may_have({classes_.picked, classes_.pieced});
  }

  // Rows all go to the pass for the longest, and need no lists. But pieces of several lengths are listed.
  [[nodiscard]] bool has_lists() const {
    if (problem_.has_offsets && classes_.selects) return problem_.longest > longest_unlisted(route_);
    return route_.has_long() || (has_pieces() && !problem_.has_one_length());
  }

  // One block reads offsets quickly enough, but each batch with a segment to list costs it a round of atomics.
  [[nodiscard]] bool one_block_can_list() const {
    const PlanPolicy& policy = route_.policy.plan;
    const i64 batches = ceil_div<i64>(problem_.segments, policy.tile.threads);
    const bool few_to_list = problem_.items <= problem_.segments * policy.longest() / 2;
    return batches == 1 || (batches <= policy.lone_lister_batches && few_to_list);
  }

  [[nodiscard]] bool may_rank_runs() const {
    return traits_.may_rank_runs() && problem_.items <= route_.policy.rank_runs.most_runs * longest_piece_;
  }

  // One round of the tally cannot be in place, and two need room for all items in between.
  [[nodiscard]] bool should_scatter() const {
    const TallyPolicy& policy = route_.policy.tally;
    if (!route_.has_long() || !traits_.may_scatter() || problem_.segments > policy.most_scattered_segments)
      return false;
    if (may_rank_runs() && traits_.answer != Answer::kGroups) return false;
    if (traits_.tally_rounds() == 1) return !problem_.is_in_place;
    const bool has_room =
        has_coarse_ranges(route_) || ring_tiles(route_) * route_.policy.long_sort.capacity() >= problem_.items;
    return has_room && (problem_.items <= policy.few_items || problem_.mean_length() > policy.long_mean);
  }

  void add_planner() {
    const bool is_idle = route_.scatters && problem_.has_one_length();  // the tally finds rows by itself
    if (has_lists()) {
      route_.needs_scratch = true;
      route_.has_lone_lister = one_block_can_list();
      add(kClearPass).is_idle = is_idle || route_.has_lone_lister;
    }
    const bool has_bins = problem_.longest <= classes_.binned || (problem_.has_offsets && classes_.binned > 0);
    if (problem_.segments > 0 && (has_lists() || has_bins))
      add(kPlanPass, {0, std::max(classes_.binned, 0)}).is_idle = is_idle;
  }

  void add_selection() {
    const Lengths bunched{classes_.binned, classes_.bunched};
    const Lengths picked{classes_.bunched, classes_.picked};
    if (route_.may_have(bunched)) add(kBunchPass, bunched);
    if (route_.may_have(picked)) add(kPickPass, picked);

    const Lengths selected{classes_.pieced, problem_.longest};
    if (problem_.longest <= classes_.pieced) {
      // With fewer segments, some that warps now pick would be listed.
      if (route_.may_have(picked) && has_lists()) add(kSelectPass, selected).is_idle = true;
      return;
    }
    if (problem_.longest > longest_unsurveyed(route_)) add(kSurveyPass, {longest_unsurveyed(route_), problem_.longest});
    add(kSelectPass, selected);
    if (problem_.longest > route_.policy.select.longest_unsurveyed) route_.needs_scratch = true;
  }

  void add_long_segments() {
    Spares& spares = route_.spares;
    const bool filters = traits_.filters() && !problem_.skips_filter;
    if (filters) {
      add(kFilterPass, {longest_piece_, spares.longest});
      spares.has_first = true;
      spares.tiny_parts = 2 * route_.most_long();  // the last piece of a segment's keys, and of its nulls
      if (traits_.may_select()) {
        spares.items = most_candidates(route_);
        spares.longest = most_candidates_of_one(route_);
      }
    }
    if (spares.longest <= longest_piece_) return;

    const Lengths lengths{longest_piece_, spares.longest};
    if (may_rank_runs() && !filters && !route_.scatters) {
      add(kRankRunsPass, lengths).is_idle = true;  // the kernel of the pieces does its work
      spares.has_first = true;
    } else if (traits_.refills()) {
      add(kTallyPass, lengths);
    } else {
      add(kLongSortPass, lengths).is_idle = route_.scatters;
      spares.has_first = filters || has_coarse_ranges(route_);
      spares.has_second = true;
      spares.in_ring = ring_tiles(route_) * route_.policy.long_sort.capacity();
      if (traits_.may_scatter()) add(kTallyPass, lengths).is_idle = !route_.scatters;
    }
  }

  void add_pieces() {
    const bool has_long_pieces = classes_.pieced > longest_piece_;
    if (route_.policy.long_pieces.exist() && problem_.longest > longest_piece_)
      add(kLongPiecesPass, {longest_piece_, classes_.pieced}).is_idle = !has_long_pieces;
    if (!has_pieces() || (has_long_pieces && problem_.has_one_length())) return;
    const bool has_parts = route_.has(kFilterPass) || route_.has(kRankRunsPass);
    add(kPiecesPass, {classes_.picked, std::min<i64>(classes_.pieced, longest_piece_)}).is_idle =
        route_.has_long() && problem_.has_one_length() && !has_parts;
  }

  void add_answer() {
    const Answer answer = traits_.answer;
    const Lengths lengths{traits_.ranks_on_chip() ? classes_.pieced : 0, problem_.longest};
    if (traits_.packs() && (answer != Answer::kColumns || problem_.k == 0)) add(kPackPass, lengths);
    if (traits_.finds_ties()) add(kTiesPass, lengths);
    if (traits_.numbers_items() && route_.has_long() && problem_.items >= route_.policy.place.fewest_items)
      add(kPlacePass, lengths);
    if (answer == Answer::kWeightedQuantiles) add(kCumulatePass);
    if (traits_.gives_quantiles()) add(kQuantilesPass);
    if (answer == Answer::kGroups) add(kGroupsPass).is_idle = problem_.check == Check::kNone && route_.tallies_groups();
    if (answer == Answer::kFound) add(kFoundPass);
    if (answer == Answer::kColumns) add(kGatherPass);
  }

  // Any kernel that writes the caller's items can fill beside its work, so the first does.
  void assign_fill() {
    const auto can_fill = [&](const Stage& stage) {
      const bool writes_items = stage.phase == Phase::kSort && stage.pass != &kClearPass && !stage.is_idle;
      return writes_items && (!traits_.by_position || stage.pass->keeps_input_order);
    };
    const std::span<Stage> stages = route_.stages();
    if (const auto first = std::ranges::find_if(stages, can_fill); first != stages.end()) first->fills = true;
  }

  Route& route_;
  const Traits& traits_ = route_.traits;
  const Problem& problem_ = route_.problem;
  const LengthClasses& classes_ = route_.classes;
  const i64 longest_piece_ = route_.longest_piece();

  // Of the next stage.
  Phase phase_ = Phase::kPrepare;
  Holder source_ = Holder::kCaller;
  Holder target_ = Holder::kCaller;
};

}  // namespace

Route route_for(const Binary& binary, const Problem& problem) {
  Route route = without_stages(binary, problem);
  if (problem.to_place.items == 0) {
    Router(route).add_all();
  } else {
    route.add({&kPlacePass, Phase::kAnswer, {0, problem.longest}});
    route.needs_scratch = true;
  }
  return route;
}

bool should_skip_filter(const Binary& binary, const Problem& problem) {
  const FilterPolicy& filter = binary.policy.filter;
  return binary.traits.top_k && binary.traits.may_skip_filter() && without_stages(binary, problem).has_long() &&
         (problem.items <= filter.useful_above || problem.most_kept() * filter.useful_items_per_k >= problem.longest);
}

}  // namespace segsort
