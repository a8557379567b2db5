#include "xla.h"

#include <xla/ffi/api/ffi.h>

#include <map>
#include <mutex>

namespace segsort::python {
namespace {

namespace ffi = xla::ffi;

struct Offer {
  Launcher launcher;
  std::vector<Role> roles;
};

struct Offers {
  std::mutex mutex;
  std::map<std::string, Offer, std::less<>> by_name;
};

// Never destroyed, since XLA's threads may outlive the interpreter.
Offers& offers() {
  static auto* const all = new Offers;
  return *all;
}

const Offer& offer_named(std::string_view name) {
  const std::lock_guard lock(offers().mutex);
  const auto found = offers().by_name.find(name);
  if (found == offers().by_name.end()) throw std::runtime_error("segsort has not traced this call in this process");
  return found->second;
}

ffi::Error on_stream(void* stream, ffi::RemainingArgs operands, ffi::RemainingRets results, std::string_view name) try {
  std::vector<std::uintptr_t> addresses;
  const auto add = [&](const ffi::AnyBuffer& buffer) {
    addresses.push_back(reinterpret_cast<std::uintptr_t>(buffer.untyped_data()));
  };
  for (std::size_t i = 0; i < operands.size(); ++i) add(operands.get<ffi::AnyBuffer>(i).value());
  for (std::size_t i = 0; i < results.size(); ++i) add(*results.get<ffi::AnyBuffer>(i).value());
  const Offer& offer = offer_named(name);
  offer.launcher.launch(offer.roles, addresses, stream);
  return ffi::Error::Success();
} catch (const std::exception& error) {
  return ffi::Error::Internal(error.what());
}

ffi::Error on_host(ffi::RemainingArgs operands, ffi::RemainingRets results, std::string_view name) {
  return on_stream(nullptr, operands, results, name);
}

XLA_FFI_DEFINE_HANDLER(
    kOnGpu, on_stream,
    ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>().RemainingArgs().RemainingRets().Attr<std::string_view>(
        "launcher"),
    {ffi::Traits::kCmdBufferCompatible});

XLA_FFI_DEFINE_HANDLER(kOnHost, on_host,
                       ffi::Ffi::Bind().RemainingArgs().RemainingRets().Attr<std::string_view>("launcher"));

}  // namespace

void offer_to_xla(const std::string& name, const Launcher& launcher, const std::vector<Role>& roles) {
  const std::lock_guard lock(offers().mutex);
  offers().by_name.try_emplace(name, Offer{launcher, roles});
}

void* xla_handler(bool on_gpu) { return reinterpret_cast<void*>(on_gpu ? kOnGpu : kOnHost); }

}  // namespace segsort::python
