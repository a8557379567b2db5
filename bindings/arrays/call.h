// A call of one of the algorithms on arrays. Each framework fills it in from what it was given, by the names of
// for_each_field. The Python package's _calls.py packs the numbers that are read here.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "arrays/array.h"

namespace segsort::arrays {

// By their values in segsort.h.
inline constexpr std::array<std::string_view, 7> kFunctions{"sort",   "top_k", "select", "rank",
                                                            "unique", "top_p", "group"};

// Of top-p, as in segsort_sampling. The first four are floats.
inline constexpr std::array<std::string_view, 8> kParameters{"p", "min_p",    "temperature", "uniform",
                                                             "k", "min_keep", "seed",        "offset"};
inline constexpr std::size_t kFloatParameters = 4;
enum class Given { kNot, kAsNumber, kAsArray };

// As the kind of positions or results: the widest, or that of `out`.
inline constexpr std::int64_t kAnyInteger = -1;
inline constexpr std::int64_t kAnyFloat = -2;

enum class Origin { kSegment, kRow, kArray };
enum class Form { kOffsets, kSizes, kIds, kGroups, kLengths, kRows };
enum class Check { kFirst, kOnDevice, kVouched, kOnly };

struct ColumnOrder {
  bool descending;
  std::uint32_t nans;  // these two as in segsort.h
  std::uint32_t nulls;
  bool has_masks;  // possibly an empty list of them
};

struct Mask {
  const Array& array;
  std::int64_t column;      // negative for all
  std::int64_t bit_offset;  // negative if it is no bitmap

  [[nodiscard]] bool is_bitmap() const { return bit_offset >= 0; }
  [[nodiscard]] bool applies_to(std::size_t index) const { return column < 0 || std::cmp_equal(column, index); }
};

struct Call {
  using Arrays = Few<Array, 2>;

  std::uint32_t function = SEGSORT_SORT;
  Array keys;
  std::optional<std::int64_t> axis;  // with neither of these, all keys are one row
  Few<std::int64_t> axes;
  std::int64_t order = 0;  // seven bits for each column, and then one each for by_position and any order
  std::int64_t positions = SEGSORT_NONE;
  std::int64_t k = 0;
  std::int64_t method = 0;
  std::int64_t result = SEGSORT_NONE;
  Few<double> fractions;
  Few<std::int64_t> ranks;  // from 1
  bool several = false;     // of those, so that they get an axis
  bool keepdims = false;
  std::optional<std::int64_t> size;
  bool inverse = false;
  Arrays bounds;               // the keys too, in a call of `group`
  Few<std::int64_t> division;  // with bounds: their Form, the Check, num_segments and max_length, where -1 is none
  Arrays masks;
  Few<std::int64_t> mask_places;  // each one's column and bit offset, unless all are -1
  Arrays values;
  Arrays columns;      // after the first, which is `keys`
  Arrays per_segment;  // a top-k's k, or those of top-p's parameters that are arrays
  Arrays weights;
  Arrays wanted;           // in place of the fractions
  std::int64_t given = 0;  // two bits for each of those parameters, and then is_joint() and has_one_seed()
  Few<double> floats;      // the parameters that are numbers
  Few<std::int64_t> integers;
  Few<double> fill;  // the sum of these, since one double cannot hold every integer
  std::int64_t origin = 0;
  bool writes_keys = true;
  std::string code;  // see operator.h
  Arrays out;

  // Once all fields are set: gives masks, values, weights, groups and lengths their full shapes, wherever NumPy's rules
  // allow.
  void broadcast();

  // Those that a row lies along, from 0 and ascending. It refuses wrong ones.
  [[nodiscard]] Shape axes_of_row() const;

  [[nodiscard]] std::size_t num_columns() const { return 1 + columns.size(); }
  [[nodiscard]] const Array& column(std::size_t index) const { return index == 0 ? keys : columns[index - 1]; }

  [[nodiscard]] ColumnOrder order_of(std::size_t index) const {
    const auto bits = static_cast<std::uint32_t>(order >> 7 * index);
    return {(bits & 1) != 0, bits >> 1 & 7, bits >> 4 & 3, (bits >> 6 & 1) != 0};
  }
  [[nodiscard]] bool by_position() const { return (order >> 7 * SEGSORT_MAX_COLUMNS & 1) != 0; }
  [[nodiscard]] bool in_any_order() const { return (order >> 7 * SEGSORT_MAX_COLUMNS & 2) != 0; }

  [[nodiscard]] Mask mask(std::size_t index) const {
    if (mask_places.empty()) return {masks[index], -1, -1};
    return {masks[index], mask_places.at(2 * index), mask_places.at(2 * index + 1)};
  }

  [[nodiscard]] Form form() const { return bounds.empty() ? Form::kRows : static_cast<Form>(division.at(0)); }
  [[nodiscard]] Check check() const { return bounds.empty() ? Check::kVouched : static_cast<Check>(division.at(1)); }
  [[nodiscard]] std::int64_t num_segments() const { return division.at(2); }
  [[nodiscard]] std::int64_t max_length() const { return std::max<std::int64_t>(division.at(3), 0); }
  [[nodiscard]] bool has_groups() const { return form() == Form::kGroups; }
  [[nodiscard]] bool has_ids() const { return form() == Form::kIds || has_groups(); }
  [[nodiscard]] bool divides_rows() const { return form() < Form::kLengths; }

  [[nodiscard]] Given parameter(std::size_t index) const { return static_cast<Given>(given >> 2 * index & 3); }
  [[nodiscard]] bool is_joint() const { return (given >> 2 * kParameters.size() & 1) != 0; }
  [[nodiscard]] bool has_one_seed() const { return (given >> 2 * kParameters.size() & 2) != 0; }  // for many segments
  [[nodiscard]] bool draws() const { return function == SEGSORT_TOP_P && !writes_keys; }

  // The caller's, for one of per_segment.
  [[nodiscard]] std::string_view name_of_array(std::size_t index) const;

  [[nodiscard]] bool interpolates() const {
    return function == SEGSORT_SELECT && (method == SEGSORT_SELECT_LINEAR || method == SEGSORT_SELECT_MIDPOINT);
  }

  // Whether all rows' results lie end to end, with offsets.
  [[nodiscard]] bool packs() const {
    return function == SEGSORT_UNIQUE || (function == SEGSORT_TOP_K && result != SEGSORT_NONE);
  }
  [[nodiscard]] bool omits() const { return order_of(0).nans == SEGSORT_NAN_OMIT; }
};

// Calls visit(name, field) for those that the call's function has, but for `out`. Most calls need only the first few.
template <class Visit>
void for_each_field(Call& call, Visit visit) {
  const auto is = [&](auto... functions) { return ((call.function == functions) || ...); };
  const bool moves_items = is(SEGSORT_SORT, SEGSORT_TOP_K);
  visit("keys", call.keys);
  visit("axis", call.axis);
  visit("order", call.order);
  if (!is(SEGSORT_RANK)) visit("positions", call.positions);
  if (is(SEGSORT_TOP_K)) visit("k", call.k);
  if (is(SEGSORT_SORT, SEGSORT_TOP_P)) visit("writes_keys", call.writes_keys);
  if (is(SEGSORT_SELECT, SEGSORT_RANK, SEGSORT_TOP_P)) visit("method", call.method);
  if (is(SEGSORT_SELECT, SEGSORT_RANK, SEGSORT_UNIQUE)) visit("result", call.result);
  if (is(SEGSORT_TOP_P)) {
    visit("given", call.given);
    visit("floats", call.floats);
    visit("integers", call.integers);
  }
  if (is(SEGSORT_SELECT)) {
    visit("fractions", call.fractions);
    visit("ranks", call.ranks);
    visit("several", call.several);
    visit("keepdims", call.keepdims);
    visit("axes", call.axes);
    visit("weights", call.weights);
    visit("wanted", call.wanted);
  }
  if (is(SEGSORT_UNIQUE)) visit("inverse", call.inverse);
  visit("bounds", call.bounds);
  visit("division", call.division);
  visit("masks", call.masks);
  visit("mask_places", call.mask_places);
  if (moves_items) visit("values", call.values);
  if (moves_items || is(SEGSORT_RANK, SEGSORT_UNIQUE)) visit("columns", call.columns);
  if (is(SEGSORT_TOP_K, SEGSORT_TOP_P)) visit("per_segment", call.per_segment);
  if (is(SEGSORT_TOP_K, SEGSORT_SELECT, SEGSORT_UNIQUE)) visit("fill", call.fill);
  if (moves_items || is(SEGSORT_SELECT, SEGSORT_UNIQUE)) visit("origin", call.origin);
  if (is(SEGSORT_TOP_K)) visit("writes_keys", call.writes_keys);
  if (is(SEGSORT_TOP_K)) visit("result", call.result);
  if (is(SEGSORT_TOP_K, SEGSORT_UNIQUE)) visit("size", call.size);
  visit("code", call.code);
}

}  // namespace segsort::arrays
