// Which kernels a dispatch needs. Classes of segments that cannot occur cost neither launches nor scratch.
#pragma once

#include "dispatch/problem.h"
#include "spec/image.h"

namespace segsort {

struct Steps {
  i64 longest_piece;
  bool pieces;         // a segment may be more than short
  bool long_segments;  // a segment may not fit on chip
  bool plan;
  bool lists;
  bool partition;
  int merge_passes = 0;

  Steps(const Spec& spec, const Image& image, const Extent& extent)
      : longest_piece(i64{image.piece_warps} * kPieceItemsPerWarp),
        pieces(extent.longest > kLongestShort),
        long_segments(extent.longest > longest_piece),
        plan(spec.offset.exists() || !pieces || long_segments),
        lists(plan && pieces),
        partition(long_segments && !spec.less.exists()) {
    while (spec.less.exists() && longest_piece << merge_passes < extent.longest) ++merge_passes;
  }
};

}  // namespace segsort
