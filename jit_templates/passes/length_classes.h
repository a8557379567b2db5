// Which pass a segment is for, by its length. Each member is the longest of its class; a class may be empty.
#pragma once

#include "basics.h"

namespace segsort {

struct LengthClasses {
  int binned;    // the planner sorts it on the spot
  int bunched;   // a few lanes pick its best
  int picked;    // a warp does
  int pieced;    // it is sorted as a piece
  bool selects;  // whether a longer one goes to the select pass, or else to the passes for long segments
};

}  // namespace segsort
