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
  std::uint32_t index = SEGSORT_NO_INDEX;  // an argsort, for which CUB is given the positions
};

// The first are those of every table, and the only ones that operators are timed with.
constexpr std::size_t kMainItemTypes = 4;
constexpr std::array<ItemTypes, 12> kItemTypes{{
    {"u32", SEGSORT_U32, SEGSORT_NONE, 4, 0, "uint32_t"},
    {"f32+u32", SEGSORT_F32, SEGSORT_U32, 4, 4, "float"},
    {"u64", SEGSORT_U64, SEGSORT_NONE, 8, 0, "uint64_t"},
    {"f64+u64", SEGSORT_F64, SEGSORT_U64, 8, 8, "double"},
    {"f16", SEGSORT_F16, SEGSORT_NONE, 2, 0},
    {"bf16", SEGSORT_BF16, SEGSORT_NONE, 2, 0},
    {"u8", SEGSORT_U8, SEGSORT_NONE, 1, 0},
    {"f32+index32", SEGSORT_F32, SEGSORT_I32, 4, 4, {}, SEGSORT_INDEX_IN_ARRAY},
    {"f32+index64", SEGSORT_F32, SEGSORT_I64, 4, 8, {}, SEGSORT_INDEX_IN_ARRAY},
    {"f32", SEGSORT_F32, SEGSORT_NONE, 4, 0},
    {"f64", SEGSORT_F64, SEGSORT_NONE, 8, 0},
    {"i64+i32", SEGSORT_I64, SEGSORT_I32, 8, 4},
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
