#include "torch_tensors.h"

#include <algorithm>
#include <vector>

namespace segsort::python::torch {
namespace {

using namespace arrays;

void* current_stream(int device) {
  static auto* const get =
      Symbols("libtorch_cuda.so").get<std::int32_t(std::int32_t, void**)>("aoti_torch_get_current_cuda_stream");
  void* stream = nullptr;
  if (get(device, &stream) != 0) refuse(kFailure, "PyTorch has no stream on GPU {}", device);
  return stream;
}

// Tagged with PyTorch's numbers for them.
const std::vector<Dtype>& known_dtypes() {
  static const std::vector<Dtype> known = [] {
    std::vector<Dtype> all(number_dtypes().begin(), number_dtypes().end());
    for (const char* name : {"complex32", "complex64", "complex128", "float8_e4m3fn", "float8_e5m2"})
      all.push_back(dtype_named(name, 0));
    for (Dtype& dtype : all) {
      const std::int32_t tag = abi().constant(fmt::format("aoti_torch_dtype_{}", dtype.name));
      dtype = {dtype.name, dtype.kind, static_cast<std::int64_t>(abi().element_size(tag)), tag};
    }
    return all;
  }();
  return known;
}

Dtype dtype_tagged(std::int32_t tag) {
  const auto found = std::ranges::find(known_dtypes(), tag, &Dtype::tag);
  if (found != known_dtypes().end()) return *found;
  return {"no number", SEGSORT_BYTES, static_cast<std::int64_t>(abi().element_size(tag)), tag};
}

// PyTorch's allocator gives memory out again only to later work on the same stream, so scratch may go at once.
class Allocator final : public Memory {
 public:
  explicit Allocator(int device) : device_(device) {}

  void* result(const Output& output) override { return allocate(results.emplace_back(), output.dtype, output.shape); }
  void* scratch(std::int64_t bytes) override { return allocate(scratch_, dtype_of_kind(SEGSORT_U8), {bytes}); }

  Few<Owned<Tensor>> results;

 private:
  void* allocate(Owned<Tensor>& tensor, const Dtype& dtype, const Shape& shape) const {
    const auto tag =
        dtype.tag != Dtype::kNoTag ? dtype.tag : std::ranges::find(known_dtypes(), dtype.kind, &Dtype::kind)->tag;
    Shape strides(shape.size(), 1);
    for (std::size_t i = shape.size(); i-- > 1;) strides[i - 1] = strides[i] * std::max<std::int64_t>(shape[i], 1);
    Tensor* made = nullptr;
    if (abi().aoti_torch_empty_strided(std::ssize(shape), shape.data(), strides.data(), static_cast<std::int32_t>(tag),
                                       device_ == kHost ? abi().cpu : abi().cuda, device_, &made) != 0)
      refuse(kMemoryError, "PyTorch cannot allocate {} of {}", text_of(shape), dtype.name);
    tensor.reset(made);
    void* data = nullptr;
    abi().torch_get_mutable_data_ptr(made, &data);
    return data;
  }

  int device_;
  Owned<Tensor> scratch_;
};

}  // namespace

const Abi& abi() {
  static const Abi functions;
  return functions;
}

std::optional<Array> array_of(Tensor* tensor, bool is_written) {
  const Abi& torch = abi();
  const auto ask = [&]<class Answer>(std::int32_t (*question)(Tensor*, Answer*)) {
    Answer answer{};
    question(tensor, &answer);
    return answer;
  };
  const std::int32_t device = ask(torch.aoti_torch_get_device_type);
  if ((device != torch.cpu && device != torch.cuda) || ask(torch.aoti_torch_get_layout) != torch.strided)
    return std::nullopt;

  const std::int64_t rank = ask(torch.aoti_torch_get_dim);
  const std::int64_t* const sizes = ask(torch.aoti_torch_get_sizes);
  const std::int64_t* const strides = ask(torch.aoti_torch_get_strides);
  Array array{nullptr, dtype_tagged(ask(torch.aoti_torch_get_dtype)), Shape(sizes, sizes + rank),
              Shape(strides, strides + rank), device == torch.cpu ? kHost : ask(torch.aoti_torch_get_device_index)};
  std::int64_t last = ask(torch.aoti_torch_get_storage_offset);
  for (std::int64_t i = 0; i < rank; ++i) {
    last += (sizes[i] - 1) * strides[i];
    array.strides[i] *= array.dtype.size;
  }
  if (product(array.shape) == 0) return array;
  if ((last + 1) * array.dtype.size > ask(torch.aoti_torch_get_storage_size)) return std::nullopt;
  array.data =
      static_cast<std::byte*>(ask(is_written ? torch.torch_get_mutable_data_ptr : torch.torch_get_const_data_ptr));
  return array.data != nullptr ? std::optional(std::move(array)) : std::nullopt;
}

Few<Owned<Tensor>> results_of(const Call& call) {
  const int device = call.keys.device;
  Allocator allocator(device);
  run(call, allocator, device == kHost ? nullptr : current_stream(device));
  return std::move(allocator.results);
}

}  // namespace segsort::python::torch
