// What the masks pass is to do, before any item is sorted.
#pragma once

#include "basics.h"

namespace segsort::masks {

struct Tables {
  i64 items;
  u32* packed;  // if not null, it gets all masks of the input as one bitmap

  // The masks of the output start as those of the input, or as zeros, for these of their items.
  i64 first_output;
  i64 outputs;
  bool start_as_input;
};

}  // namespace segsort::masks
