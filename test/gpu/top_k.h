// segsort's top-k: the k least f32 keys of each segment, with their positions in it as i64.
#pragma once

#include <segsort/segsort.hpp>

#include "sorter.h"

namespace bench {

class TopK {
 public:
  TopK();

  // Of the types that results have.
  static constexpr ItemTypes kResultTypes{"f32+i64", SEGSORT_F32, SEGSORT_I64, 4, 8, {}, SEGSORT_INDEX_IN_SEGMENT};

  // Allocates the scratch, and returns work that enqueues the selection.
  [[nodiscard]] std::function<void()> prepare(const Workload& workload, int k, const Items& output) const;

 private:
  std::shared_ptr<const segsort::Handle> handle_;
};

// Whether the result is the start of each sorted segment. The values of `sorted` are positions in the array, as u32.
bool is_top_k(const Items& result, int k, const Workload& workload, const Items& sorted);

}  // namespace bench
