// The pairs of key and value types that CUB is compiled for.
#pragma once

#include <segsort/segsort.h>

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
};

constexpr std::array<ItemTypes, 4> kItemTypes{{
    {"u32", SEGSORT_U32, SEGSORT_NONE, 4, 0},
    {"f32+u32", SEGSORT_F32, SEGSORT_U32, 4, 4},
    {"u64", SEGSORT_U64, SEGSORT_NONE, 8, 0},
    {"f64+u64", SEGSORT_F64, SEGSORT_U64, 8, 8},
}};

}  // namespace bench
