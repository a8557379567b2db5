// A segmented sort's input on the GPU, and room for a result.
#pragma once

#include <cstdint>
#include <vector>

#include "device_data.h"

namespace bench {

struct Items {
  Buffer keys;
  Buffer values;

  Items(const ItemTypes& types, std::size_t count) : keys(count * types.key_size), values(count * types.value_size) {}

  bool operator==(const Items& other) const { return same_bytes(keys, other.keys) && same_bytes(values, other.values); }

  // So that a result cannot pass on what an earlier run left.
  void spoil() const {
    keys.fill(0xee);
    values.fill(0xee);
  }
};

struct Workload {
  ItemTypes types;
  const std::vector<std::int32_t>& host_offsets;
  std::int32_t items;
  std::int32_t segments;
  Buffer offsets;
  Items input;
  Buffer mask{0};
  int end_bit = 0;  // if not 0, only the bits below it count
  bool has_nans = false;

  // The offsets must outlive it.
  Workload(const ItemTypes& item_types, const std::vector<std::int32_t>& segment_offsets, Distribution distribution)
      : types(item_types),
        host_offsets(segment_offsets),
        items(host_offsets.back()),
        segments(static_cast<std::int32_t>(host_offsets.size() - 1)),
        offsets(host_offsets.size() * sizeof(std::int32_t), host_offsets.data()),
        input(types, items) {
    fill_keys(input.keys, types, distribution);
    fill_values(input.values, types);
  }

  void make_a_tenth_null() {
    mask = Buffer((items + 31) / 32 * sizeof(std::uint32_t));
    fill_nulls(mask, input.keys, types, has_nans);
  }
};

}  // namespace bench
