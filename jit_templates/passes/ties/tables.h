// What a launch of the ties pass is to do.
#pragma once

#include "basics.h"

namespace segsort::ties {

struct Tables {
  i64 filled_up_to;  // the outputs that no group took
  bool completes;    // what the launch before it has written
};

}  // namespace segsort::ties
