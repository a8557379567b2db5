// The terms in which a program's prelude describes a build to config.cuh. src/jit/program.cpp writes that prelude.
#pragma once

#include "basics.h"

namespace segsort {

struct Footprint {
  int size;  // 0 if there is no such item
  int alignment;

  // The size of the integer that holds an item in registers and on chip, or 0 if the item is too wide for one.
  constexpr int cell_size() const {
    if (size == 0 || size > 16 || size > 4 * alignment) return 0;
    return size <= 4 ? 4 : size <= 8 ? 8 : 16;
  }
  constexpr bool is_wide() const { return size > 0 && cell_size() == 0; }
};

// What is made of a sorted copy of the items, in scratch.
enum class Answer {
  kNone,
  kQuantiles,  // of which a sort finds only the wanted ranks
  kManyQuantiles,
  kWeightedQuantiles,
  kRanks,
  kUnique,
  kUniqueAndInverse,
  kColumns,  // gathered by sorted positions
  kGroups,   // the offsets of sorted ids
  kFound,    // a top-k that leaves out nulls, and may pack the rest
};

// Top-p sorts nothing. It finds each row's cut and draw, and may then write the rows.
enum class TopP { kNo, kFinds, kTrims };

// Of the joined radix keys of several columns, a sort takes so many at a time.
inline constexpr int kBitsInRound = 128;

// All of a build that its passes, their tables and their tuning depend on.
struct Traits {
  Footprint key;
  Footprint value;
  int scalar_size;  // of the built-in value that keys are ordered by; 0 with a comparator
  bool projects;
  bool keys_are_scalars;      // there is no projection, bit range or comparator
  bool keys_are_recoverable;  // from their radix keys
  bool nullable;
  bool top_k;
  bool by_position;
  bool has_offsets;
  int offset_size;
  bool has_lengths;
  Answer answer;
  int rounds;
  TopP top_p;
  bool has_positions;  // as its values
  bool interpolates;

  constexpr bool has_comparator() const { return scalar_size == 0; }
  constexpr int radix_key_size() const { return has_comparator() ? 0 : greater(scalar_size, 4); }
  constexpr bool has_bare_narrow_keys() const { return value.size == 0 && keys_are_scalars && key.size <= 4; }

  // A 32-bit radix key says all about an item, so it is sorted with no position beside it.
  constexpr bool keys_are_words() const { return has_bare_narrow_keys() && keys_are_recoverable; }

  // So it does for floats, but for the sign of a zero and the bits of a NaN, which a whole sort can set aside.
  constexpr bool are_words_but_for_twins() const {
    return has_bare_narrow_keys() && !keys_are_recoverable && !filters() && answer != Answer::kQuantiles;
  }

  // Floats of 16 bits have many copies of each key, which only a piece sorts sooner with no origins.
  constexpr bool keys_are_words_everywhere() const {
    return keys_are_words() || (are_words_but_for_twins() && key.size == 4);
  }

  // Top-k finds its items without a sort, unless k is large. See order/full_key.cuh for the size.
  constexpr bool may_select() const { return top_k && !has_comparator(); }
  constexpr int full_key_size() const {
    return !nullable || scalar_size < 4 ? radix_key_size() : lesser(2 * scalar_size, 20);
  }

  // Long segments pass through the filter, which drops what top-k does not need and sets the nulls apart.
  constexpr bool filters() const { return top_k || nullable; }
  constexpr bool may_skip_filter() const { return !has_comparator() && !nullable; }
  constexpr bool may_rank_runs() const { return may_skip_filter() && !refills(); }

  constexpr bool may_have_long_pieces() const { return !filters() && !refills(); }

  // Results are by segment, so segments may be windows that overlap.
  constexpr bool takes_windows() const { return has_offsets && (top_k || answer == Answer::kQuantiles); }

  constexpr bool gives_quantiles() const {
    return answer >= Answer::kQuantiles && answer <= Answer::kWeightedQuantiles;
  }
  constexpr bool gives_unique() const { return answer == Answer::kUnique || answer == Answer::kUniqueAndInverse; }
  constexpr bool finds_ties() const { return answer == Answer::kRanks || gives_unique(); }
  constexpr bool numbers_items() const { return answer == Answer::kRanks || answer == Answer::kUniqueAndInverse; }

  // Whether the answer reads the sorted copy as one line of all segments' items.
  constexpr bool packs() const {
    return finds_ties() || answer == Answer::kWeightedQuantiles || (answer == Answer::kColumns && !top_k);
  }

  // A whole segment's ranks are then found in its tile, and it needs no sorted copy.
  constexpr bool ranks_on_chip() const {
    return answer == Answer::kRanks && !has_comparator() && !key.is_wide() && rounds == 1;
  }

  // Rows of one length all have their quantiles, or none has. A sort on chip then writes those between keys itself.
  constexpr bool may_find_quantiles_on_chip() const {
    return answer == Answer::kQuantiles && !has_offsets && !has_lengths && !nullable;
  }
  constexpr bool interpolates_on_chip() const {
    return may_find_quantiles_on_chip() && interpolates && value.size == 0;
  }

  // The keys of long segments are only counted, and written anew from the counts.
  constexpr bool refills() const { return has_bare_narrow_keys() && key.size == 1 && !top_k; }

  // The long segments of quantiles may be narrowed to a bracket around the wanted ranks.
  constexpr bool may_bracket() const {
    return answer == Answer::kQuantiles && keys_are_scalars && scalar_size > 1 && !nullable && !value.is_wide();
  }

  constexpr int tally_rounds() const { return answer == Answer::kGroups ? 1 : scalar_size; }

  // A few long segments may take a counting sort.
  constexpr bool may_scatter() const {
    return (scalar_size == 1 || scalar_size == 2) && !refills() && !filters() && answer != Answer::kQuantiles &&
           key.cell_size() == 4 && !value.is_wide() && value.size <= 8;
  }
};

enum class Number { kInteger, kFloat, kTime };

// The built-in type that keys are ordered by, after any projection and bit range.
struct ScalarType {
  Number number;
  int mantissa_bits;
  bool has_total_order;
};

// `count` bits from bit `first` of an integer of `size` bytes. A size of 0 means that there is no bit range.
struct BitRangeOf {
  int size;
  bool is_signed;
  int first;
  int count;
};

// These follow the numbering of segsort.h.
enum class NanOrder { kGreatest, kLast, kFirst, kTotalOrder, kOmit, kPropagate };
enum class NullOrder { kNotNullable, kFirst, kLast };
enum class Index { kNone, kInSegment, kInArray, kInRow };
enum class SelectMethod { kRanks, kLower, kHigher, kNearest, kLinear, kMidpoint, kInvertedCdf };
enum class RankMethod { kOrdinal, kMin, kMax, kDense, kAverage };

// An f16 or a bf16, as the type of results.
template <int kMantissaBits>
struct HalfFloat {
  u16 bits;
};

// One of several columns of keys, and all of them.
template <int kSize, ScalarType kScalar, class KnownSense, class Nulls>
struct ColumnType {};

template <class... Each>
struct ColumnTypes {};

}  // namespace segsort
