#include "support/operators.h"

#include <cstring>

#define __device__                 // NOLINT(bugprone-reserved-identifier): CUDA's
#include "operators/operators.cu"  // NOLINT(bugprone-suspicious-include): the reference runs the same code
#include "operators_ltoir.h"
#include "operators_source.h"

namespace test {
namespace {

constexpr std::uint32_t kByValue = SEGSORT_CALL_BY_VALUE;
constexpr Divisor kDivisor{.divisor = 1000};

template <class T>
T load(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof(T));
  return value;
}

template <class T>
void store(void* target, T value) {
  std::memcpy(target, &value, sizeof(T));
}

template <class State>
constexpr segsort_op stateful(const char* name, std::uint32_t call = SEGSORT_CALL_BY_POINTER) {
  return {name, call, sizeof(State), alignof(State), 0};
}

bool less_first_int(const void* a, const void* b) { return load<int>(a) < load<int>(b); }
void copy_first_int(const void* key, void* result) { store(result, load<int>(key)); }

}  // namespace

const Op kLessInt{.op = {"less_int"}, .less = less_first_int};
const Op kLessByte{.op = {"less_byte", kByValue}, .less = [](const void* a, const void* b) {
                     return less_byte(load<signed char>(a), load<signed char>(b));
                   }};
const Op kLessRemainder{
    .op = stateful<Divisor>("less_remainder", kByValue), .state = &kDivisor, .less = [](const void* a, const void* b) {
      return less_remainder(&kDivisor, load<std::uint64_t>(a), load<std::uint64_t>(b));
    }};
const Op kLessWatched{.op = stateful<Watch>("less_watched"), .less = less_first_int};
const Op kLessBroken{.op = stateful<Fault>("less_broken", kByValue)};

const Op kProjectFloat{.op = {"project_float"}, .project = copy_first_int, .projected = SEGSORT_F32};
const Op kProjectQuotient{
    .op = stateful<Divisor>("project_quotient", kByValue),
    .state = &kDivisor,
    .project = [](const void* key, void* result) { store(result, project_quotient(&kDivisor, load<int>(key))); },
    .projected = SEGSORT_F64};
const Op kProjectLowByte{
    .op = {"project_low_byte", kByValue},
    .project = [](const void* key, void* result) { store(result, project_low_byte(load<std::uint64_t>(key))); },
    .projected = SEGSORT_U8};
const Op kProjectWatched{.op = stateful<Watch>("project_watched"), .project = copy_first_int, .projected = SEGSORT_I32};
const Op kProjectWatchedFloat{
    .op = stateful<Watch>("project_watched_float"), .project = copy_first_int, .projected = SEGSORT_F32};

const Op kRead4{stateful<Backwards>("read_4")};
const Op kRead8{stateful<Backwards>("read_8", kByValue)};
const Op kRead40{stateful<Backwards>("read_40")};

const int kKeyTag = kTag;

const segsort_code kOperatorsSource{operators_source, sizeof(operators_source), SEGSORT_CODE_CPP, 0};
const segsort_code kOperatorsLtoir{operators_ltoir, sizeof(operators_ltoir), SEGSORT_CODE_LTOIR, 0};

}  // namespace test
