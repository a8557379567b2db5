// From a Spec to an Image.
#pragma once

#include "spec/image.h"
#include "spec/spec.h"

namespace segsort {

// Compiles the kernels in parallel.
Image compile_image(const Spec& spec, Arch arch);

}  // namespace segsort
