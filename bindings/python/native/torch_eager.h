// An eager call on plain tensors needs no operator, and PyTorch's dispatcher would double its time on the host.
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace segsort::python {

// Returns the new results. It does nothing and returns None if only the dispatcher can read one of the arrays, and
// False if one wants a gradient while `records` is set.
nanobind::object run_on_tensors(std::string_view function, const nanobind::dict& fields, bool records);

}  // namespace segsort::python
