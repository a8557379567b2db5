// segsort, through its public API and with no hint of the segments' lengths.
#pragma once

#include "workload.h"

namespace bench {

// How the order and the input are given. The operators change neither, so every result can be checked against CUB's.
enum class Variant { kPlain, kLess, kProject, kRead };
constexpr std::array<std::string_view, 4> kVariantNames{"plain", "less", "project", "read"};

inline void check(segsort_status status) {
  if (status != SEGSORT_OK) throw std::runtime_error(segsort_last_error());
}

class Sorter {
 public:
  explicit Sorter(const ItemTypes& types, Variant variant = Variant::kPlain);

  // Allocates the scratch, and returns work that enqueues the sort.
  [[nodiscard]] std::function<void()> prepare(const Workload& workload, const Items& output) const;

  [[nodiscard]] const segsort_handle* handle() const { return handle_.get(); }

 private:
  Variant variant_;
  std::shared_ptr<segsort_handle> handle_;
};

}  // namespace bench
