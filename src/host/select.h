// SEGSORT_SELECT on the host.
#pragma once

#include <vector>

#include "host/order.h"
#include "window/neighbours.h"

namespace segsort::host {

class Selector {
 public:
  // All must outlive it. It refuses fractions that a GPU would stop at.
  Selector(const Spec& spec, const segsort_dispatch_args& given, Items& items, Order& order);

  void select(const Segment& segment);

 private:
  void find_by_counts(i64 keys);
  void find_by_weights(const Segment& segment, std::span<const Entry> keys);
  void interpolate(const Segment& segment, std::span<const Entry> entries, const Neighbours& ranks, i64 output);

  const Spec& spec_;
  const segsort_dispatch_args& given_;
  Items& items_;
  Order& order_;
  std::vector<u64> wanted_;        // as WantedRanks has them
  std::vector<Neighbours> found_;  // for each of those, in this segment
  std::vector<i64> ranks_;
  std::vector<u64> sums_;
};

}  // namespace segsort::host
