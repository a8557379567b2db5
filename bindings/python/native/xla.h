// Lets XLA's programs dispatch, through its foreign function interface.
#pragma once

#include "launcher.h"

namespace segsort::python {

// A call names its launcher in the attribute `launcher`. Its operands and then its results have these roles. Programs
// may be cached, so a name must mean the same in every process; it is kept until this one ends.
void offer_to_xla(const std::string& name, const Launcher& launcher, const std::vector<Role>& roles);

void* xla_handler(bool on_gpu);

}  // namespace segsort::python
