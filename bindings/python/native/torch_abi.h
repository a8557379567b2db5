// The few functions of PyTorch's stable C ABI that the package needs, as of 2.10. They are looked up in the PyTorch
// that the process has loaded, so the package is built without it.
#pragma once

#include <cstdint>

#include "arrays/symbols.h"

namespace segsort::python::torch {

struct Tensor;
struct List;
struct String;
struct Library;

// An argument or a result: the bits of a number or of a handle. An optional one is null, or points to a new Value.
using Value = std::uint64_t;
using Kernel = void(Value* stack, std::uint64_t arguments, std::uint64_t results);

inline constexpr std::uint64_t kVersion = 0x020aULL << 48;

struct Abi {
  arrays::Symbols symbols{"libtorch_cpu.so"};

// Each returns 0 for success.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name
#define SEGSORT_TORCH(name, ...) std::int32_t (*name)(__VA_ARGS__) = symbols.get<std::int32_t(__VA_ARGS__)>(#name)
  SEGSORT_TORCH(aoti_torch_library_init_impl, const char*, const char*, const char*, std::uint32_t, Library**);
  SEGSORT_TORCH(torch_library_impl, Library*, const char*, Kernel*, std::uint64_t);

  SEGSORT_TORCH(aoti_torch_get_dim, Tensor*, std::int64_t*);
  SEGSORT_TORCH(aoti_torch_get_sizes, Tensor*, std::int64_t**);
  SEGSORT_TORCH(aoti_torch_get_strides, Tensor*, std::int64_t**);
  SEGSORT_TORCH(aoti_torch_get_dtype, Tensor*, std::int32_t*);
  SEGSORT_TORCH(aoti_torch_get_layout, Tensor*, std::int32_t*);
  SEGSORT_TORCH(aoti_torch_get_device_type, Tensor*, std::int32_t*);
  SEGSORT_TORCH(aoti_torch_get_device_index, Tensor*, std::int32_t*);
  SEGSORT_TORCH(aoti_torch_get_storage_size, Tensor*, std::int64_t*);
  SEGSORT_TORCH(aoti_torch_get_storage_offset, Tensor*, std::int64_t*);
  SEGSORT_TORCH(torch_get_const_data_ptr, Tensor*, void**);
  SEGSORT_TORCH(torch_get_mutable_data_ptr, Tensor*, void**);
  SEGSORT_TORCH(aoti_torch_empty_strided, std::int64_t, const std::int64_t*, const std::int64_t*, std::int32_t,
                std::int32_t, std::int32_t, Tensor**);
  SEGSORT_TORCH(aoti_torch_delete_tensor_object, Tensor*);

  SEGSORT_TORCH(torch_new_list_reserve_size, std::size_t, List**);
  SEGSORT_TORCH(torch_list_size, List*, std::size_t*);
  SEGSORT_TORCH(torch_list_get_item, List*, std::size_t, Value*);
  SEGSORT_TORCH(torch_list_push_back, List*, Value);
  SEGSORT_TORCH(torch_delete_list, List*);
  SEGSORT_TORCH(torch_string_c_str, String*, const char**);
  SEGSORT_TORCH(torch_delete_string, String*);
#undef SEGSORT_TORCH

  std::size_t (*element_size)(std::int32_t) = symbols.get<std::size_t(std::int32_t)>("aoti_torch_dtype_element_size");

  [[nodiscard]] std::int32_t constant(const std::string& name) const {
    return symbols.get<std::int32_t()>(name.c_str())();
  }
  std::int32_t cpu = constant("aoti_torch_device_type_cpu");
  std::int32_t cuda = constant("aoti_torch_device_type_cuda");
  std::int32_t strided = constant("aoti_torch_layout_strided");
};

}  // namespace segsort::python::torch
