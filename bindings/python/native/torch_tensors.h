// Reads and makes PyTorch's tensors.
#pragma once

#include <memory>

#include "arrays/run.h"
#include "torch_abi.h"

namespace segsort::python::torch {

const Abi& abi();

struct Delete {
  void operator()(Tensor* tensor) const { abi().aoti_torch_delete_tensor_object(tensor); }
  void operator()(List* list) const { abi().torch_delete_list(list); }
  void operator()(String* string) const { abi().torch_delete_string(string); }
};
template <class T>
using Owned = std::unique_ptr<T, Delete>;

// None unless it is strided, on the CPU or a GPU, and within its storage.
std::optional<arrays::Array> array_of(Tensor* tensor, bool is_written);

// Runs the call on the current stream, and gives its new results.
arrays::Few<Owned<Tensor>> results_of(const arrays::Call& call);

}  // namespace segsort::python::torch
