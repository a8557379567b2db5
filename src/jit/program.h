// The text of a kernel's program: a prelude of types and constants, then the kernel's template.
#pragma once

#include <string>

#include "jit/tuning.h"

namespace segsort {

std::string program_text(const Spec& spec, const Tuning& tuning, const KernelTuning& kernel);

}  // namespace segsort
