// Finds the segments that overlap, in whatever order they come. Of two that do, one begins inside the other or where it
// does. That other is the faulty one, so those that are left are disjoint.
#pragma once

#include "grid/bit_tree.cuh"
#include "passes/bounds/given.cuh"

namespace segsort::bounds {

class Overlaps {
 public:
  SEGSORT_DEVICE Overlaps(const Tables& tables, i64 items) : tables_(tables), begins_(tables.begins_at, items) {}

  SEGSORT_DEVICE void note(const InRow& segment) const {
    if (!takes_part(segment) || !begins_.add(segment.begin())) return;
    simt::atomic_or(tables_.several_at + segment.begin() / 32, 1U << segment.begin() % 32);
  }

  // Once all are noted.
  SEGSORT_DEVICE bool holds_another(const InRow& segment) const {
    if (!takes_part(segment)) return false;
    const bool shares_begin = (tables_.several_at[segment.begin() / 32] >> segment.begin() % 32 & 1) != 0;
    return shares_begin || begins_.has_any(segment.begin() + 1, segment.end() - 1);
  }

 private:
  SEGSORT_DEVICE bool takes_part(const InRow& segment) const {
    return tables_.begins_at != nullptr && segment.given.faults == 0 &&
           segment.given.length > u64(tables_.disjoint_above);
  }

  const Tables& tables_;
  BitTree begins_;
};

}  // namespace segsort::bounds
