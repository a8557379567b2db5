// segsort, through its public API and with no hint of the segments' lengths.
#pragma once

#include "workload.h"

namespace bench {

class Sorter {
 public:
  explicit Sorter(const ItemTypes& types);

  // Allocates the scratch, and returns work that enqueues the sort.
  [[nodiscard]] std::function<void()> prepare(const Workload& workload, const Items& output) const;

 private:
  std::shared_ptr<segsort_handle> handle_;
};

}  // namespace bench
