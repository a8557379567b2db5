// The scratch of top-p.
#pragma once

namespace segsort::nucleus {

struct Tables {
  void* maxima;  // of each segment's groups, as full keys
};

}  // namespace segsort::nucleus
