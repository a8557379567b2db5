// The caller's arguments, in the form that kernels are passed.
#pragma once

#include <array>

#include "params.h"
#include "passes/problem.h"
#include "spec/states.h"

namespace segsort {

// Each kernel takes as much of it as its states need.
struct alignas(SEGSORT_MAX_STATE_SIZE) Argument {
  Params params;
  std::array<char, StateLayout::kMostSize - sizeof(Params)> states;
};

Arguments arguments_of(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem);

ColumnArguments column_of(const segsort_dispatch_args& args, std::size_t index, const KeyColumn& order);
Numbers numbers_of(const segsort_array& array);

// Of a selection: the quiet NaN with no sign and no payload, a time's NaN, or zeros.
const void* default_fill(const Type& type);

// A check needs only these.
void copy_states_of_bounds(const Spec& spec, const segsort_dispatch_args& args, Argument& argument);

void copy_states(const Spec& spec, const segsort_dispatch_args& args, Argument& argument);

// The host's wanted ranks from this one on, as many as fit.
void copy_wanted(const Spec& spec, const segsort_dispatch_args& args, i64 first, Argument& argument);

}  // namespace segsort
