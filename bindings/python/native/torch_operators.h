// An operator of PyTorch's for each function, which its compilers, tracers and transforms can see.
#pragma once

#include <cstdint>
#include <string>

namespace segsort::python {

// Without its name. Its arguments are the call's fields, with all arrays but the keys in one list, and it returns the
// results.
std::string torch_schema(std::uint32_t function);

// For an operator of the namespace segsort that has been defined with that schema.
void implement_for_torch(const std::string& name, std::uint32_t function);

}  // namespace segsort::python
