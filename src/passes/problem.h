// What the host knows of a dispatch from its arguments. It never learns a count from the GPU, so these are upper
// bounds.
#pragma once

#include "passes/bounds/tables.h"
#include "passes/place/tables.h"
#include "policy.h"

namespace segsort {

// How the caller gives segments that have bounds on the device.
struct GivenBounds {
  bounds::Form form = bounds::Form::kReadable;
  bool are_consecutive = false;  // offsets
  bool may_overlap = false;
  bool have_reader = false;
  bool are_wide = false;
  bool are_signed = false;
  bool are_shared = false;  // by all rows
  bool share_k = false;
  i64 rows = 1;
  i64 row_length = 0;
};

// One that is to be checked. Its entries may be null where only scratch is sized.
struct GivenOrder {
  bool exists = false;
  bool is_wide = false;
  const void* entries = nullptr;
};

enum class Check { kNone, kFirst, kOnly };

// What the caller asks of masks, beyond what the passes that sort do.
struct MaskWork {
  bool packs = false;          // some of the input's have bytes
  bool starts_output = false;  // some of the output's have places that no item may go to
  bool pads_output = false;    // to the end of a word
  bool fills_nulls = false;
  i64 outputs = 0;
};

struct Problem {
  i64 items;  // that segments can reach
  i64 segments;
  i64 longest;  // no valid segment is longer
  i64 k = 0;
  bool has_offsets = false;
  bool has_lengths = false;
  bool skips_filter = false;  // which may take more scratch
  i64 items_with_gaps = 0;    // among which those outside every segment are to be copied
  i64 items_to_fill = 0;      // the extent of the outputs, if some may be unused and are to be filled
  GivenBounds bounds{};
  GivenOrder order{};
  Check check = Check::kNone;
  MaskWork masks{};
  bool is_in_place = false;  // which takes the same scratch
  bool packs = false;
  bool has_top_k = false;     // before top-p, in all rows
  bool wants_items = false;   // as quantiles, of which a segment has all or none
  i64 batches_of_ranks = 0;   // in which the wanted ones are listed in scratch, if they are
  u32 id_size = 0;            // these two are for SEGSORT_GROUP
  i64 offsets_of_groups = 0;  // in a row
  place::InOrder to_place{};  // if it has items, that is all the work

  [[nodiscard]] bool has_one_length() const { return !has_offsets && !has_lengths; }
  [[nodiscard]] i64 most_kept() const { return lesser(k, longest); }

  [[nodiscard]] bool is_small(const SelectPolicy& policy) const {
    return has_offsets && segments <= policy.few_segments && items <= policy.most_per_warp;
  }

  // The items of all segments together, unless they overlap.
  [[nodiscard]] i64 items_in_segments() const {
    return segments > items / greater<i64>(longest, 1) ? items : segments * longest;
  }
  [[nodiscard]] i64 mean_length() const { return greater<i64>(items_in_segments() / greater<i64>(segments, 1), 1); }
};

}  // namespace segsort
