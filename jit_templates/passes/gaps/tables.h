// Where the items outside every segment may be.
#pragma once

#include "basics.h"

namespace segsort::gaps {

// The least range of items around some gaps. It is empty unless begin < end.
struct Hull {
  i64 begin;
  i64 end;
};

// The pass's kernel is launched for each of the first two, or for the last alone.
enum class Step { kFind, kCopyHulls, kCopyAll };

struct Tables {
  Step step;
  i64 items;
  Hull* hulls;  // each for as many neighbouring gaps
  int hull_count;
};

}  // namespace segsort::gaps
