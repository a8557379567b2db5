// Refuses wrong shapes, dtypes, devices and numbers. Each step relies on those before it.
#pragma once

#include "arrays/plan.h"

namespace segsort::arrays {

void check_keys(const Call& call);
void check_bounds(const Plan& plan);
void check_other_inputs(const Plan& plan);
void check_outputs(const Plan& plan);

// Only for a call that is to run.
void check_devices(const Call& call);

}  // namespace segsort::arrays
