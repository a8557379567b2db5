// Segments of f32 keys on the GPU, with room for their sorted keys and positions.
#pragma once

#include <segsort/segsort.hpp>
#include <vector>

#include "check/gpu.h"

namespace segsort::command {

using TrialSorter = Sorter<float, int, int>;

class Problem {
 public:
  // A k of 0 is a sort. The sorter must outlive the problem.
  Problem(const TrialSorter& sorter, std::vector<float> keys, const std::vector<int>& lengths, int k);

  void dispatch() const { sorter_.dispatch(args_); }

  // Throws, naming the first wrong item, unless the output is that of a stable sort on the host, descending.
  void verify() const;

 private:
  const TrialSorter& sorter_;
  std::vector<float> keys_;
  std::vector<int> offsets_;
  std::size_t outputs_;
  gpu::Memory keys_in_, offsets_in_, keys_out_, positions_out_;
  gpu::Memory scratch_{nullptr, nullptr};
  TrialSorter::Args args_;
};

}  // namespace segsort::command
