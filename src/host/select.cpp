#include "host/select.h"

#include <algorithm>
#include <array>
#include <bit>

#include "dispatch/argument.h"
#include "host/numbers.h"
#include "passes/cumulate/weights.h"
#include "spec/error.h"

namespace segsort::host {

Selector::Selector(const Spec& spec, const segsort_dispatch_args& given, Items& items, Order& order)
    : spec_(spec), given_(given), items_(items), order_(order) {
  for (i64 i = 0; spec.is(Algorithm::kSelect) && i < given.k; ++i) {
    if (given.ranks != nullptr) {
      wanted_.push_back(given.ranks[i]);
      continue;
    }
    const f64 fraction =
        given.fractions != nullptr ? given.fractions[i] : fraction_at(numbers_of(given.device_fractions), i);
    require(fraction >= 0 && fraction <= 1, "a quantile's fraction is {}; it must be from 0 to 1", fraction);
    wanted_.push_back(std::bit_cast<u64>(fraction));
  }
}

// What is left out comes last in the order, and so do NaNs that propagate.
void Selector::select(const Segment& segment) {
  const bool is_weighted = spec_.has(SEGSORT_BUILD_WEIGHTED);
  const std::span<const Entry> entries = is_weighted ? order_.sort(segment) : order_.load(segment);
  const i64 keys = segment.length - order_.counts().left_out(spec_);
  found_.clear();
  is_weighted ? find_by_weights(segment, entries.first(keys)) : find_by_counts(keys);
  ranks_.clear();
  for (Neighbours& found : found_) {
    if (found.low < 0) continue;
    if (spec_.nan_order == SEGSORT_NAN_PROPAGATE && order_.counts().nans > 0) found = {keys - 1};
    ranks_.insert(ranks_.end(), {found.low, found.high});
  }
  std::ranges::sort(ranks_);
  if (!is_weighted) order_.place({ranks_.begin(), std::unique(ranks_.begin(), ranks_.end())});

  i64 output = segment.index * given_.k;
  for (const Neighbours& found : found_) {
    if (spec_.interpolates()) {
      interpolate(segment, entries, found, output);
    } else if (found.low < 0) {
      items_.fill(output, output + 1);
    } else {
      items_.move(segment, entries.subspan(found.low, 1), output);
    }
    ++output;
  }
}

void Selector::find_by_counts(i64 keys) {
  for (const u64 wanted : wanted_)
    found_.push_back(neighbours_of(static_cast<SelectMethod>(spec_.method), wanted, keys));
}

void Selector::find_by_weights(const Segment& segment, std::span<const Entry> keys) {
  const Numbers weights = numbers_of(given_.item_weights);
  sums_.clear();
  for (const Entry& key : keys) sums_.push_back(cumulate::bits_of(weights[segment.begin + key.position]));
  const cumulate::Units units(keys.empty() ? 0 : std::ranges::max(sums_), std::ssize(keys));
  u64 total = 0;
  for (u64& sum : sums_) sum = total += units.of(sum);
  for (const u64 wanted : wanted_) {
    const auto reaching = std::ranges::lower_bound(sums_, units.share_of(total, std::bit_cast<f64>(wanted)));
    found_.push_back({units.are_sound() ? reaching - sums_.begin() : -1});
  }
}

void Selector::interpolate(const Segment& segment, std::span<const Entry> entries, const Neighbours& ranks,
                           i64 output) {
  bool has_slope = false;
  items_.mark(output, ranks.low >= 0);
  if (ranks.low < 0) {
    store(given_.results, output, spec_.result.size, given_.fill != nullptr ? given_.fill : default_fill(spec_.result));
    items_.fill_values(2 * output, 2 * output + 2);
  } else {
    const std::array both{entries[ranks.low], entries[ranks.high]};
    const std::byte* const keys = items_.columns()[0].keys.start_of(segment);
    const f64 lower = number_at(keys, both[0].position, spec_.key);
    const f64 higher = number_at(keys, both[1].position, spec_.key);
    if (spec_.key.family == Family::kTime) {
      const auto time_of = [&](const Entry& entry) {
        return static_cast<i64>(load(keys, entry.position, sizeof(i64)));
      };
      const i64 time = quantiles::interpolate_times(time_of(both[0]), time_of(both[1]), ranks.weight);
      store(given_.results, output, sizeof(time), &time);
    } else {
      write_number(given_.results, output, spec_.result, quantiles::interpolate(lower, higher, ranks.weight));
    }
    items_.move_values(segment, both, 2 * output);
    has_slope = quantiles::is_finite(lower) && quantiles::is_finite(higher);
  }
  const Type& weight = known_types()[spec_.result.size == 8 ? SEGSORT_F64 : SEGSORT_F32];
  write_number(given_.weights, 2 * output, weight, has_slope ? 1 - ranks.weight : 0);
  write_number(given_.weights, 2 * output + 1, weight, has_slope ? ranks.weight : 0);
}

}  // namespace segsort::host
