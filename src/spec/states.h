// Where the operators' states lie in a kernel's argument, after its Params.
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
  std::size_t k_per_segment;

  static constexpr std::size_t kMostSize =
      round_up<std::size_t>(sizeof(Params), SEGSORT_MAX_STATE_SIZE) + 6 * std::size_t{SEGSORT_MAX_STATE_SIZE};

  explicit StateLayout(const Spec& spec)
      : order(place(spec.order_operator())),
        keys(place(spec.key_reader)),
        values(place(spec.value_reader)),
        begins(place(spec.offset_reader)),
        ends(place(spec.offset_reader)),
        k_per_segment(place(spec.k_reader)) {}

 private:
  std::size_t place(const Operator& op) {
    if (!op.has_state()) return 0;
    alignment = std::max<std::size_t>(alignment, op.state_alignment);
    size = round_up<std::size_t>(size, op.state_alignment) + op.state_size;
    return size - op.state_size;
  }
};

}  // namespace segsort
