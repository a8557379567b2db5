// The caller's segments, in whichever form they come, checked as the kernels check them.
#pragma once

#include <vector>

#include "host/memory.h"
#include "io/given_segment.h"
#include "passes/problem.h"

namespace segsort::host {

struct Segment {
  i64 index;
  i64 begin;
  i64 length;
};

class Segments {
 public:
  // Longer segments must not overlap. The problem and the arguments must outlive this.
  Segments(const Problem& problem, const SegmentArguments& args, i64 longest_window);

  // One that is faulty is empty.
  [[nodiscard]] Segment operator[](i64 index) const;

  [[nodiscard]] u32 faults() const { return faults_; }
  [[nodiscard]] const bounds::Report& first_fault() const { return first_; }

 private:
  void add_row(i64 row);
  void add_row_of_ids(i64 row);
  void check_order(const GivenOrder& order);
  void find_overlaps(i64 longest_window);
  void report(bool is_of_id, i64 index, u32 faults, u64 first_number, u64 second_number);

  [[nodiscard]] Integers integers(const void* array) const {
    return {array, bounds_.are_wide ? 8U : 4U, bounds_.are_signed};
  }
  [[nodiscard]] i64 begin_of(i64 index) const;

  const SegmentArguments& args_;
  const GivenBounds& bounds_;
  const i64 per_row_ = args_.count / bounds_.rows;
  std::vector<GivenSegment> given_;  // none for rows of one length
  u32 faults_ = 0;
  bounds::Report first_{};
};

}  // namespace segsort::host
