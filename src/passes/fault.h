// What a check of the segments has found, as an error.
#pragma once

#include "passes/route.h"
#include "spec/error.h"

namespace segsort {

inline constexpr segsort_fault kNoFault{.segment = -1, .item = -1};

class FaultySegments : public Error {
 public:
  FaultySegments(const Route& route, const bounds::Report& report);

  [[nodiscard]] const segsort_fault& first() const { return first_; }

 private:
  segsort_fault first_;
};

}  // namespace segsort
