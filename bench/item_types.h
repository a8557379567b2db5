// The pairs of key and value types that CUB is compiled for.
#pragma once

#include <segsort/segsort.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace bench {

struct ItemTypes {
  std::string_view name;
  std::uint32_t key;
  std::uint32_t value;
  std::size_t key_size;
  std::size_t value_size;
  std::string_view key_in_cpp;
};

constexpr std::array<ItemTypes, 4> kItemTypes{{
    {"u32", SEGSORT_U32, SEGSORT_NONE, 4, 0, "uint32_t"},
    {"f32+u32", SEGSORT_F32, SEGSORT_U32, 4, 4, "float"},
    {"u64", SEGSORT_U64, SEGSORT_NONE, 8, 0, "uint64_t"},
    {"f64+u64", SEGSORT_F64, SEGSORT_U64, 8, 8, "double"},
}};

// The name must be among them.
template <class Enum, class Names>
Enum named(const Names& names, std::string_view name) {
  return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
}

inline const ItemTypes& types_named(std::string_view name) {
  return *std::find_if(kItemTypes.begin(), kItemTypes.end(),
                       [&](const ItemTypes& types) { return types.name == name; });
}

}  // namespace bench
