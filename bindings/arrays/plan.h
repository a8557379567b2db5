// What follows from a call's shapes and dtypes: its rows, its results, and how each result is made.
#pragma once

#include "arrays/call.h"

namespace segsort::arrays {

enum class Role { kKeys, kValues, kResults, kPositions, kWeights, kCounts, kOffsets, kInverse, kMask, kBitmap };

struct Output {
  Role role;
  std::size_t index;  // of its column or its values
  Dtype dtype;
  Shape shape;
};

// The library takes rows end to end. An order lists an array's axes that way: those of the rows, and then the others.
struct Plan {
  // Refuses a wrong call. It looks at no address.
  explicit Plan(const Call& call);

  const Call& call;

  Shape input_order;
  Shape rows;  // the keys' other axes
  std::int64_t length = 0;
  std::int64_t segments_of_row = 1;
  std::int64_t k = 0;

  Shape result_shape;  // of the keys, or whatever stands for them
  Shape result_order;
  Few<Output, 3> outputs;

  // Further arrays are gathered by the dispatch's positions, which then count from the start of their row or, if
  // the results are packed, of the array.
  bool gathers_values = false;
  bool gathers_offsets = false;  // the positions in the array, if the dispatch cannot write those
  bool gathers_columns = false;
  bool groups_keys = false;  // so that they need no gather by the order of their groups
  Dtype positions;           // that the dispatch writes, if any
  Dtype result;

  [[nodiscard]] std::int64_t items() const { return product(call.keys.shape); }
  [[nodiscard]] std::int64_t segments() const { return product(rows) * segments_of_row; }
  [[nodiscard]] Shape shape_of_segments() const;
  [[nodiscard]] const Dtype& dtype_of_order() const;  // in which groups lie end to end, and of their offsets
  [[nodiscard]] bool gathers() const { return gathers_values || gathers_offsets || gathers_columns; }

  // Whether the library writes a result for each item, where it has those.
  [[nodiscard]] bool writes_all_items() const { return call.bounds.empty() || call.has_groups(); }

  // Whether something goes to every place of the results, as far as the host knows.
  [[nodiscard]] bool writes_all() const {
    if (call.function == SEGSORT_SELECT || call.draws()) return true;
    if (call.function == SEGSORT_TOP_K)
      return call.bounds.empty() && call.per_segment.empty() && !call.packs() && !call.omits();
    return !call.packs() && writes_all_items();
  }
};

}  // namespace segsort::arrays
