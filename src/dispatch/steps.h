// Which kernels a dispatch needs. Classes of segments that cannot occur cost neither launches nor scratch.
#pragma once

#include "dispatch/problem.h"
#include "spec/image.h"

namespace segsort {

struct Steps {
  i64 longest_piece;
  bool pieces;     // a segment may be more than short
  bool partition;  // a segment may not fit on chip
  bool plan;
  bool lists;

  Steps(const Spec& spec, const Image& image, const Extent& extent)
      : longest_piece(i64{image.piece_warps} * kPieceItemsPerWarp),
        pieces(extent.longest > kLongestShort),
        partition(extent.longest > longest_piece),
        plan(spec.offset.exists() || !pieces || partition),
        lists(plan && pieces) {}
};

}  // namespace segsort
