// Top-p of one segment, by the kernels' own rule and weights.
#pragma once

#include "host/items.h"

namespace segsort::host {

void top_p(const Spec& spec, const segsort_dispatch_args& args, Items& items, const Segment& segment);

}  // namespace segsort::host
