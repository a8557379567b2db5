// The shapes of the kernels' blocks, by architecture and item size.
#pragma once

#include <vector>

#include "spec/image.h"
#include "spec/spec.h"
#include "vocabulary.h"

namespace segsort {

struct KernelTuning {
  KernelId id;
  BlockShape block;
};

struct Tuning {
  int piece_warps;
  int aimed_piece_length;  // of a partition's ways
  std::vector<KernelTuning> kernels;
};

Tuning tune(const Spec& spec, Arch arch);

}  // namespace segsort
