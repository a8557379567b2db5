#include "xla.h"

#include <xla/ffi/api/ffi.h>

#include <algorithm>
#include <memory>

#include "arrays/refusal.h"
#include "arrays/run.h"

namespace segsort::python {
namespace {

namespace ffi = xla::ffi;
using namespace arrays;

Dtype dtype_of(ffi::DataType type) {
  using enum ffi::DataType;
  constexpr std::array kAsNumberDtypes{PRED, S8, S16, S32, S64, U8, U16, U32, U64, F16, BF16, F32, F64};
  const std::size_t index = std::ranges::find(kAsNumberDtypes, type) - kAsNumberDtypes.begin();
  if (index < kAsNumberDtypes.size()) return number_dtypes()[index];
  return dtype_named("no number", static_cast<std::int64_t>(ffi::ByteWidth(type)));
}

Array array_of(const ffi::AnyBuffer& buffer, int device) {
  const Shape shape(buffer.dimensions().begin(), buffer.dimensions().end());
  return Array::dense(buffer.untyped_data(), dtype_of(buffer.element_type()), shape, device);
}

class Reader {
 public:
  Reader(const ffi::RemainingArgs& operands, const ffi::Dictionary& attributes, int device)
      : operands_(operands), attributes_(attributes), device_(device) {}

  [[nodiscard]] Call call() const {
    Call call{.function = static_cast<std::uint32_t>(get<std::int64_t>("function"))};
    for_each_field(call, [&](std::string_view name, auto& field) {
      if (attributes_.contains(name)) read(name, field);
    });
    call.broadcast();
    return call;
  }

 private:
  template <class T>
  [[nodiscard]] T get(std::string_view name) const {
    const auto found = attributes_.get<T>(name);
    if (!found.has_value()) refuse(kValueError, "the program's attribute {} is not one of this version's", name);
    return found.value();
  }

  [[nodiscard]] Array operand(std::int64_t index) const {
    return array_of(operands_.get<ffi::AnyBuffer>(index).value(), device_);
  }

  void read(std::string_view name, Array& field) const { field = operand(get<std::int64_t>(name)); }
  void read(std::string_view name, std::string& field) const { field = get<std::string_view>(name); }
  void read(std::string_view name, bool& field) const { field = get<std::int64_t>(name) != 0; }
  void read(std::string_view name, std::int64_t& field) const { field = get<std::int64_t>(name); }
  void read(std::string_view name, std::optional<std::int64_t>& field) const { field = get<std::int64_t>(name); }

  void read(std::string_view name, Call::Arrays& field) const {
    for (const std::int64_t index : get<ffi::Span<const std::int64_t>>(name)) field.push_back(operand(index));
  }

  template <class Number>
  void read(std::string_view name, Few<Number>& field) const {
    for (const Number number : get<ffi::Span<const Number>>(name)) field.push_back(number);
  }

  const ffi::RemainingArgs& operands_;
  const ffi::Dictionary& attributes_;
  int device_;
};

// XLA has made the results. Scratch is asked for as the program runs, since its size depends on the shapes and the GPU.
class Buffers final : public Memory {
 public:
  Buffers(const ffi::RemainingRets& results, ffi::ScratchAllocator* allocator)
      : results_(results), allocator_(allocator) {}

  void* result(const Output& output) override {
    const Array array = array_of(*results_.get<ffi::AnyBuffer>(taken_++).value(), kHost);
    if (array.shape != output.shape || array.dtype.size != output.dtype.size)
      refuse(kFailure, "the program has a result of {} for one of {}", text_of(array.shape), text_of(output.shape));
    return array.data;
  }

  void* scratch(std::int64_t bytes) override {
    if (allocator_ == nullptr)
      return (on_host_ = std::vector<std::max_align_t>(bytes / sizeof(std::max_align_t) + 1)).data();
    const std::optional<void*> memory = allocator_->Allocate(bytes, alignof(std::max_align_t));
    if (!memory) refuse(kMemoryError, "{} bytes of scratch cannot be allocated", bytes);
    return *memory;
  }

 private:
  const ffi::RemainingRets& results_;
  ffi::ScratchAllocator* allocator_;  // none on the host
  std::vector<std::max_align_t> on_host_;
  std::size_t taken_ = 0;
};

template <class Work>
ffi::Error guarded(Work work) try {
  work();
  return ffi::Error::Success();
} catch (const std::exception& error) {
  return ffi::Error::Internal(error.what());
}

// Loading kernels may wait for the whole GPU, which beside a live collective would never end.
ffi::Error initialize(void* stream, std::int32_t device, ffi::RemainingArgs operands, ffi::RemainingRets /*results*/,
                      ffi::Dictionary attributes) {
  return guarded([&] { prepare(Reader(operands, attributes, device).call(), stream); });
}

ffi::Error on_gpu(void* stream, std::int32_t device, ffi::ScratchAllocator allocator, ffi::RemainingArgs operands,
                  ffi::RemainingRets results, ffi::Dictionary attributes) {
  Buffers buffers(results, &allocator);
  return guarded([&] { run(Reader(operands, attributes, device).call(), buffers, stream); });
}

ffi::Error on_host(ffi::RemainingArgs operands, ffi::RemainingRets results, ffi::Dictionary attributes) {
  Buffers buffers(results, nullptr);
  return guarded([&] { run(Reader(operands, attributes, kHost).call(), buffers, nullptr); });
}

using Stream = ffi::PlatformStream<void*>;

XLA_FFI_DEFINE_HANDLER(
    kInitialize, initialize,
    ffi::Ffi::BindInitialize().Ctx<Stream>().Ctx<ffi::DeviceOrdinal>().RemainingArgs().RemainingRets().Attrs());
XLA_FFI_DEFINE_HANDLER(kOnGpu, on_gpu,
                       ffi::Ffi::Bind()
                           .Ctx<Stream>()
                           .Ctx<ffi::DeviceOrdinal>()
                           .Ctx<ffi::ScratchAllocator>()
                           .RemainingArgs()
                           .RemainingRets()
                           .Attrs());
XLA_FFI_DEFINE_HANDLER(kOnHost, on_host, ffi::Ffi::Bind().RemainingArgs().RemainingRets().Attrs());

}  // namespace

void* xla_initializer() { return reinterpret_cast<void*>(kInitialize); }
void* xla_executor(bool for_host) { return reinterpret_cast<void*>(for_host ? kOnHost : kOnGpu); }

}  // namespace segsort::python
