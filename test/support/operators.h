// The operators of operators/operators.cu, with what the reference sort needs to apply them.
#pragma once

#include <segsort/segsort.h>

#include <string_view>

namespace test {

struct Op {
  segsort_op op;
  const void* state = nullptr;  // of less or project
  bool (*less)(const void* a, const void* b) = nullptr;
  void (*project)(const void* key, void* result) = nullptr;
  std::uint32_t projected = SEGSORT_NONE;
};

extern const Op kLessInt, kLessByte, kLessRemainder, kLessWatched, kLessBroken;
extern const Op kProjectFloat, kProjectQuotient, kProjectLowByte, kProjectWatched, kProjectWatchedFloat;

// Their state points to the last item of an array that holds the input backwards.
extern const Op kRead4, kRead8, kRead40;

// What the second int of a key must differ from its first by, for the watched operators.
extern const int kKeyTag;

extern const segsort_code kOperatorsSource;
extern const segsort_code kOperatorsLtoir;

inline segsort_code source(std::string_view text) { return {text.data(), text.size(), SEGSORT_CODE_CPP, 0}; }

}  // namespace test
