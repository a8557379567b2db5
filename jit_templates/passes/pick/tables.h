// What the host tells the pick pass.
#pragma once

namespace segsort::pick {

struct Tables {
  int segments_per_warp;
};

}  // namespace segsort::pick
