// Arrays where a handle wants them, for tests that fill in a dispatch's arguments themselves.
#pragma once

#include <algorithm>
#include <deque>

#include "support/dispatch.h"

namespace test {

class Arrays {
 public:
  explicit Arrays(bool on_host) : on_host_(on_host) {}

  template <class T>
  T* add(const std::vector<T>& elements) {
    const Bytes bytes = bytes_of(elements);
    return reinterpret_cast<T*>(on_host_ ? host_.emplace_back(bytes).data() : device_.emplace_back(bytes).data());
  }

  Bytes contents(const void* array) const {
    const auto is_it = [&](const auto& one) { return one.data() == array; };
    return on_host_ ? *std::ranges::find_if(host_, is_it) : std::ranges::find_if(device_, is_it)->download();
  }

  template <class T>
  std::vector<T> elements(const void* array) const {
    return elements_of<T>(contents(array));
  }

  // With as much scratch as it needs.
  segsort_status dispatch(Config config, segsort_dispatch_args args) {
    config.flags |= on_host_ ? SEGSORT_BUILD_FOR_HOST : 0;
    args.struct_size = sizeof(args);
    if (const segsort_status status = segsort_scratch_size(handle_for(config), &args, &args.scratch_size))
      return status;
    args.scratch = add(Bytes(args.scratch_size, kUnwritten));
    return segsort_dispatch(handle_for(config), &args, nullptr);
  }

 private:
  bool on_host_;
  std::deque<Bytes> host_;
  std::deque<DeviceBytes> device_;
};

}  // namespace test
