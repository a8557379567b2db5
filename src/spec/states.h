// Where the operators' states lie in a kernel's argument, after its Params, and whatever else only some builds have.
#pragma once

#include <algorithm>

#include "params.h"
#include "spec/spec.h"

namespace segsort {

// Offsets from the start of the argument, 0 for no state.
struct StateLayout {
  std::size_t size = sizeof(Params);
  std::size_t alignment = alignof(Params);
  std::size_t order;
  std::size_t keys;
  std::size_t values;
  std::size_t begins;
  std::size_t ends;
  std::size_t lengths;
  std::size_t k_per_segment;
  std::size_t fill;
  std::size_t value_fill;
  std::size_t wanted;
  std::size_t sampling;
  std::size_t columns;

  static constexpr std::size_t kMostSize =
      round_up<std::size_t>(sizeof(Params), SEGSORT_MAX_STATE_SIZE) + 9 * std::size_t{SEGSORT_MAX_STATE_SIZE};

  explicit StateLayout(const Spec& spec)
      : order(place(spec.order_operator())),
        keys(place(spec.key_reader)),
        values(place(spec.value_reader)),
        begins(place(spec.offset_reader)),
        ends(place(spec.offset_reader)),
        lengths(place(spec.length_reader)),
        k_per_segment(place(spec.k_reader)),
        fill(place(spec.fill().size, spec.fill().alignment)),
        value_fill(place(spec.value_fill().size, spec.value_fill().alignment)),
        wanted(place(spec.is(Algorithm::kSelect) ? sizeof(WantedRanks) : 0, alignof(WantedRanks))),
        sampling(place(spec.is(Algorithm::kTopP) ? sizeof(SamplingArguments) : 0, alignof(SamplingArguments))),
        columns(
            place((spec.stands_in ? std::size_t{SEGSORT_MAX_COLUMNS} : spec.columns.size()) * sizeof(ColumnArguments),
                  alignof(ColumnArguments))) {}

 private:
  std::size_t place(const Operator& op) { return place(op.state_size, op.state_alignment); }

  std::size_t place(std::size_t bytes, std::size_t their_alignment) {
    if (bytes == 0) return 0;
    alignment = std::max(alignment, their_alignment);
    size = round_up(size, their_alignment) + bytes;
    return size - bytes;
  }
};

}  // namespace segsort
