// The checked, canonical form of a build's description: all that decides what the kernels do.
#pragma once

#include <segsort/segsort.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "description.h"
#include "order/sense.h"
#include "spec/arch.h"
#include "spec/columns.h"
#include "spec/operator.h"
#include "spec/type.h"

namespace segsort {

// By their values in segsort.h.
inline constexpr std::array kNanOrderNames{"greatest", "last", "first", "total_order", "omit", "propagate"};
inline constexpr std::array kAlgorithmNames{"sort", "top_k", "select", "rank", "unique", "top_p", "group"};
inline constexpr std::array kTopPMethodNames{"logits", "probabilities"};
inline constexpr std::array kSelectMethodNames{"ranks",  "lower",    "higher",      "nearest",
                                               "linear", "midpoint", "inverted_cdf"};
inline constexpr std::array kRankMethodNames{"ordinal", "min", "max", "dense", "average"};
inline constexpr std::array kNullOrderNames{"not_nullable", "first", "last"};
inline constexpr std::array kIndexNames{"none", "in_segment", "in_array", "in_row"};

enum class Algorithm : std::uint32_t { kSort, kTopK, kSelect, kRank, kUnique, kTopP, kGroup };  // as in segsort.h

// The flags of a build that each serve one algorithm.
struct Feature {
  std::uint32_t flag;
  std::string_view name;
  Algorithm algorithm;
};

inline constexpr std::array<Feature, 5> kFeatures{{{SEGSORT_BUILD_MANY_RANKS, "many_ranks", Algorithm::kSelect},
                                                   {SEGSORT_BUILD_WEIGHTED, "weighted", Algorithm::kSelect},
                                                   {SEGSORT_BUILD_INVERSE, "inverse", Algorithm::kUnique},
                                                   {SEGSORT_BUILD_FEW_GROUPS, "few_groups", Algorithm::kGroup},
                                                   {SEGSORT_BUILD_SMALL_K, "small_k", Algorithm::kTopK}}};

// None for an algorithm that has one way.
std::span<const char* const> method_names(Algorithm algorithm);

struct Bits {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Spec {
  Algorithm algorithm = Algorithm::kSort;
  Type key;     // with columns, the integer that one round sorts by
  Type value;   // none: keys only
  Type offset;  // none: segments of one length
  Type length;  // none: whole rows
  Type k_per_segment;
  std::uint32_t null_order = SEGSORT_NOT_NULLABLE;
  std::uint32_t index = SEGSORT_NO_INDEX;
  std::uint32_t nan_order = SEGSORT_NAN_GREATEST;
  std::optional<Bits> bit_range;  // never all the bits
  bool descending = false;
  bool writes_keys = true;
  bool by_position = false;
  bool for_host = false;
  std::uint32_t features = 0;  // their flags

  Operator key_reader;
  Operator value_reader;
  Operator offset_reader;
  Operator length_reader;
  Operator k_reader;
  Operator less;
  Operator project;
  Type projected;
  std::vector<Code> code;

  std::uint32_t method = 0;
  Type result;
  std::vector<KeyColumn> columns;
  bool joins_reversibly = false;  // so that the columns are written from the sorted keys
  bool stands_in = false;         // see SEGSORT_BUILD_STAND_IN
  bool gathers_columns = false;   // by the sorted positions
  bool omits_ranks = false;       // even if its keys have no NaNs, and so no nan_order
  bool has_found = false;         // see Answer::kFound

  [[nodiscard]] bool is(Algorithm other) const { return algorithm == other; }

  // What is made of a sorted copy.
  [[nodiscard]] Answer answer() const;

  [[nodiscard]] bool has(std::uint32_t feature) const { return (features & feature) != 0; }

  [[nodiscard]] bool interpolates() const {
    return is(Algorithm::kSelect) && (method == SEGSORT_SELECT_LINEAR || method == SEGSORT_SELECT_MIDPOINT);
  }

  // Whether the outputs have no gaps between segments, and offsets_out divides them.
  [[nodiscard]] bool packs() const { return is(Algorithm::kUnique) || (is(Algorithm::kTopK) && result.exists()); }

  // Whether nulls, and NaNs if those are omitted, count as no keys. They are then last in the order.
  [[nodiscard]] bool leaves_out_nulls() const {
    return is(Algorithm::kSelect) || is(Algorithm::kTopP) || nan_order == SEGSORT_NAN_OMIT ||
           answer() == Answer::kFound;
  }

  // Whether there are k outputs for each segment.
  [[nodiscard]] bool has_k() const { return is(Algorithm::kTopK) || is(Algorithm::kSelect); }

  // None if there is no args.fill.
  [[nodiscard]] Type fill() const {
    return interpolates() ? result : (has_k() || is(Algorithm::kUnique)) && columns.empty() ? key : Type{};
  }

  // None if there is no args.value_fill.
  [[nodiscard]] Type value_fill() const {
    return (has_k() || is(Algorithm::kUnique)) && reads_values() ? value : Type{};
  }

  [[nodiscard]] bool reads_values() const { return value.exists() && index == SEGSORT_NO_INDEX; }

  [[nodiscard]] bool nullable() const { return null_order != SEGSORT_NOT_NULLABLE; }

  [[nodiscard]] bool has_operators() const {
    const auto operators = {&key_reader, &value_reader, &offset_reader, &length_reader, &k_reader, &less, &project};
    return std::ranges::any_of(operators, &Operator::exists);
  }

  // Whether the passes that sort write each column's array themselves.
  [[nodiscard]] bool splits_keys() const { return joins_reversibly && answer() == Answer::kNone; }

  // The one whose state is op_state.
  [[nodiscard]] const Operator& order_operator() const { return less.exists() ? less : project; }

  // The built-in type that keys are ordered by; none with a comparator.
  [[nodiscard]] const Type& whole_scalar() const { return order_operator().exists() ? projected : key; }

  // The same, or the narrowest type that holds its bit range.
  [[nodiscard]] const Type& scalar() const {
    return bit_range ? unsigned_type_for(bit_range->end - bit_range->begin) : whole_scalar();
  }
};

Spec parse_spec(const segsort_build_desc& desc);

// Whether its nan_order stands for SEGSORT_NAN_PROPAGATE.
bool has_default_nans_of_quantiles(const segsort_build_desc& desc);

// The sort or top-k from whose result the Spec's answer is made.
Spec sorting_of(Spec spec);

// What the passes that sort work on. It is the same, but for top-k by position they write only the best items'
// positions.
Spec ranking_of(const Spec& whole);

Sense sense_of(const Spec& spec);
Sense sense_of(const KeyColumn& column);

// The description that parses to this Spec, but for its code and its columns. It points to the operators' names.
segsort_build_desc desc_without_lists(const Spec& spec);

// The JSON object of segsort_describe.
std::string describe(const Spec& spec, std::string_view backend, std::span<const Arch> archs);

}  // namespace segsort
