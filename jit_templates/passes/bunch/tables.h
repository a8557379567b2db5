// What the host tells the bunch pass.
#pragma once

namespace segsort::bunch {

struct Tables {
  int segments_per_warp;
};

}  // namespace segsort::bunch
