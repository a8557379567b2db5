// Builds with operators: the suite runs them, and each is also compiled for a GPU.
#pragma once

#include <vector>

#include "support/config.h"

namespace test {

inline const Config kLessPairs{.key = {SEGSORT_I32}, .value = {SEGSORT_U32}, .ordering = &kLessInt};

inline const std::vector<Config> kOperatorConfigs{
    kLessPairs,
    {.key = {SEGSORT_I8}, .offset = SEGSORT_NONE, .order = SEGSORT_DESCENDING, .ordering = &kLessByte},
    {.key = {SEGSORT_U64},
     .value = {SEGSORT_I32},
     .offset = SEGSORT_I64,
     .index = SEGSORT_INDEX_IN_SEGMENT,
     .flags = SEGSORT_BUILD_NO_KEYS_OUT,
     .ordering = &kLessRemainder,
     .key_reader = &kRead8,
     .offset_reader = &kRead8},
    {.key = bytes(12, 4),
     .value = bytes(40, 4),
     .offset = SEGSORT_I64,
     .ordering = &kLessInt,
     .offset_reader = &kRead8},
    {.key = bytes(256, 4),
     .value = {SEGSORT_I64},
     .index = SEGSORT_INDEX_IN_ARRAY,
     .order = SEGSORT_DESCENDING,
     .ordering = &kLessInt},
    {.key = bytes(40, 4),
     .value = bytes(40, 4),
     .ordering = &kLessInt,
     .key_reader = &kRead40,
     .value_reader = &kRead40},

    {.key = bytes(8, 4), .order = SEGSORT_DESCENDING, .nan_order = SEGSORT_NAN_LAST, .ordering = &kProjectFloat},
    {.key = {SEGSORT_I32}, .value = {SEGSORT_I64}, .ordering = &kProjectQuotient, .value_reader = &kRead8},
    {.key = {SEGSORT_U64},
     .value = {SEGSORT_U32},
     .offset = SEGSORT_NONE,
     .index = SEGSORT_INDEX_IN_SEGMENT,
     .ordering = &kProjectLowByte},
    {.key = bytes(256, 16), .value = {SEGSORT_U16}, .ordering = &kProjectFloat},
    {.key = bytes(40, 4), .ordering = &kProjectFloat, .key_reader = &kRead40},
    {.key = {SEGSORT_U64},
     .flags = SEGSORT_BUILD_BIT_RANGE,
     .begin_bit = 2,
     .end_bit = 7,
     .ordering = &kProjectLowByte},

    {.key = {SEGSORT_I32}, .key_reader = &kRead4, .offset_reader = &kRead4},
    {.key = {SEGSORT_F32}, .value = {SEGSORT_U32}, .key_reader = &kRead4, .value_reader = &kRead4},
};

}  // namespace test
