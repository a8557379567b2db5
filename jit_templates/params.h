// The parameter of every kernel: the caller's arguments, and each pass's tables. The operators' states follow it.
#pragma once

#include "io/arguments.h"
#include "passes/bounds/tables.h"
#include "passes/bunch/tables.h"
#include "passes/clear/tables.h"
#include "passes/cumulate/tables.h"
#include "passes/filter/tables.h"
#include "passes/found/tables.h"
#include "passes/gaps/tables.h"
#include "passes/gather/tables.h"
#include "passes/groups/tables.h"
#include "passes/length_classes.h"
#include "passes/long_sort/tables.h"
#include "passes/masks/tables.h"
#include "passes/pack/tables.h"
#include "passes/pick/tables.h"
#include "passes/pieces/tables.h"
#include "passes/place/tables.h"
#include "passes/plan/tables.h"
#include "passes/quantiles/tables.h"
#include "passes/rank_runs/tables.h"
#include "passes/reorder/tables.h"
#include "passes/select/tables.h"
#include "passes/tally/tables.h"
#include "passes/ties/tables.h"

namespace segsort {

struct Params {
  Arguments args;  // must come first: see io/operator.cuh
  LengthClasses classes;
  clear::Tables clear;
  plan::Tables plan;
  bunch::Tables bunch;
  pick::Tables pick;
  select::Tables select;
  filter::Tables filter;
  rank_runs::Tables rank_runs;
  long_sort::Tables long_sort;
  tally::Tables tally;
  pieces::Tables pieces;
  reorder::Tables reorder;
  gaps::Tables gaps;
  pack::Tables pack;
  ties::Tables ties;
  place::Tables place;
  gather::Tables gather;
  quantiles::Tables quantiles;
  cumulate::Tables cumulate;
  groups::Tables groups;
  found::Tables found;
  bounds::Tables bounds;
  masks::Tables masks;
};

}  // namespace segsort
