// Hands out scratch. With no memory it only counts, so one routine both sizes and carves, and the two cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "passes/clear/tables.h"

namespace segsort {

class Arena {
 public:
  // The memory may have any alignment, or be null.
  explicit Arena(void* memory)
      : memory_(static_cast<std::byte*>(memory)), skipped_(-reinterpret_cast<std::uintptr_t>(memory) % kAlignment) {}

  void* take_bytes(i64 bytes) {
    void* block = at(used_);
    used_ += round_up(static_cast<std::size_t>(bytes), kAlignment);
    return block;
  }

  template <class T>
  T* take(i64 count) {
    return static_cast<T*>(take_bytes(count * i64{sizeof(T)}));
  }

  // From the part that is zero when the planner starts.
  template <class Counters>
  Counters* take_counters() {
    const std::size_t offset = round_up(counters_used_, alignof(Counters));
    counters_used_ = offset + sizeof(Counters);
    if (counters_used_ > clear::kCounterBytes) throw std::logic_error("the passes' counters outgrow kCounterBytes");
    return static_cast<Counters*>(at(offset));
  }

  [[nodiscard]] void* all_counters() const { return at(0); }
  [[nodiscard]] std::size_t size() const { return used_ + kAlignment - 1; }

 private:
  static constexpr std::size_t kAlignment = 256;

  [[nodiscard]] void* at(std::size_t offset) const {
    return memory_ == nullptr ? nullptr : memory_ + skipped_ + offset;
  }

  std::byte* memory_;
  std::size_t skipped_;
  std::size_t counters_used_ = 0;
  std::size_t used_ = clear::kCounterBytes;
};

// Stands in for any radix key, to size a table.
struct alignas(16) WidestRadixKey {
  u64 halves[2];
};

}  // namespace segsort
