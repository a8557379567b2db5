#!/usr/bin/env bash
# The same binary builds with the oldest compilers that it supports, from NVIDIA's wheels, and chooses between versions.
source "$(dirname "$0")/common.sh"

wheels=$build/cuda12/nvidia
if [[ ! -d $wheels ]]; then
  quietly python3 -m venv tools
  quietly tools/bin/pip install --target "$build/cuda12" nvidia-{cuda-nvrtc,nvjitlink,cuda-runtime,cuda-cccl}-cu12==12.4.*
fi
cuda13=$2
cuda12=$wheels/cuda_nvrtc:$wheels/nvjitlink
export SEGSORT_CUDA_PATH=$cuda12 SEGSORT_CACHE_MAX_BYTES=0
segsort=$build/bin/segsort

quietly "$segsort" build --arch 90 --algorithm top_k --keys bf16 --values i32 --index in_segment --offsets i32 -o blob
quietly timeout 300 "$segsort" build --arch 90 --keys i128 -o blob  # some code for these keeps it busy for ever
quietly "$segsort" build --arch 75 --keys f64 --offsets i64 -o blob
quietly "$segsort" build --arch 75 --keys f64 --offsets i64 -o again
cmp blob again || fail "one description gave two blobs"
cat > halves.cu << 'END'
#include <cuda_fp16.h>
#include <cuda/std/tuple>
static_assert(__CUDACC_VER_MAJOR__ == 12);
extern "C" __device__ void less(const __half* a, const __half* b, bool* result) { *result = *a < *b; }
END
quietly "$segsort" build --arch 80 --keys f16 --less less --code halves.cu -o blob

newer=(--keys i32 --less less_int --code "$build/test/operators_ltoir.ltoir" -o blob)
expect 1 "newer CUDA than nvJitLink 12.4" "$segsort" build --arch 90 "${newer[@]}"
expect 1 "has no target for sm_120" "$segsort" build --arch 120 --keys u8 -o blob
SEGSORT_CUDA_PATH=$wheels/cuda_nvrtc expect 1 "has no nvJitLink" "$segsort" build --arch 90 "${newer[@]}"
SEGSORT_CUDA_PATH=$cuda12:$cuda13 quietly "$segsort" build --arch 90 "${newer[@]}"
