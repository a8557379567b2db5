// While the passes that sort write to a copy in scratch, the caller's outputs wait here.
#pragma once

#include "basics.h"

namespace segsort::sorted_copy {

struct Tables {
  void* keys_out;
  void* values_out;
  u32* mask_out;
};

}  // namespace segsort::sorted_copy
