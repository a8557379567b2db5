// SEGSORT_GROUP on the host: a counting sort.
#pragma once

#include <optional>

#include "passes/problem.h"
#include "spec/spec.h"

namespace segsort::host {

std::optional<bounds::Report> first_faulty_id(const Spec& spec, const segsort_dispatch_args& args,
                                              const Problem& problem);

void group(const Spec& spec, const segsort_dispatch_args& args, const Problem& problem);

}  // namespace segsort::host
