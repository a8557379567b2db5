// From a Spec to an Image.
#pragma once

#include "spec/image.h"
#include "spec/spec.h"

namespace segsort {

// The kernels that the spec has, without their binaries.
Image empty_image(const Spec& spec, Arch arch);

// Compiles the kernels in parallel.
Image compile_image(const Spec& spec, Arch arch);

}  // namespace segsort
