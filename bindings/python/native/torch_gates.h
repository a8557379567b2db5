// A gate takes the place of a kernel of PyTorch's in its dispatcher. It hands the calls that segsort wins to Python,
// and all others to that kernel. Gates are in C++ because a visit to Python would slow a small call by half.
#pragma once

#include <nanobind/nanobind.h>

namespace segsort::python {

// segsort/_native.pyi describes the functions.
void bind_gates(nanobind::module_& module);

}  // namespace segsort::python
