// The text of a kernel's program: a prelude of types and constants for config.cuh, then the pass's kernel.
#pragma once

#include <string>

#include "jit/binary.h"

namespace segsort {

std::string program_text(const Spec& spec, const Binary& binary, std::string_view pass);

}  // namespace segsort
