// All that the kernels ask of the machine. The GPU and the simulator each have a version.
// Every lane of a warp takes part in every warp-wide call.
#pragma once

#ifdef __CUDACC__
#include "simt/cuda.cuh"
#else
#include "simt/sim.cuh"
#endif
