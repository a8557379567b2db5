// The parameters of top-p.
#pragma once

#include <segsort/segsort.h>

#include <array>

#include "io/arguments.h"
#include "spec/spec.h"

namespace segsort {

struct ParameterField {
  const char* name;
  segsort_parameter segsort_sampling::*member;
  f64 otherwise;

  // For a number on the host.
  f64 least;
  f64 most;
  const char* range;
};

// By ParameterName.
extern const std::array<ParameterField, kParameters> kParameterFields;

// Refuses fields that do not go together, and numbers on the host that make no sense.
void check_sampling(const Spec& spec, const segsort_dispatch_args& args);

// Whether all rows have a k, from the host. The parameters must have been checked.
bool has_one_k(const segsort_dispatch_args& args);

SamplingArguments sampling_of(const segsort_dispatch_args& args);

}  // namespace segsort
