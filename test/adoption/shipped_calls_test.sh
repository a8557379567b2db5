#!/usr/bin/env bash
# Usage: shipped_calls_test.sh BUILD FAKE_COMPILERS
# The shipped kernels are those that Python's common calls need. It takes python_test.sh's environment.
source "$(dirname "$0")/common.sh"

for keys in f32 bf16 f16 f64 int8 int16 int32 int64 time; do
  SEGSORT_CUDA_PATH=$2 quietly "$build/bin/ship_kernels" shipped 90 "$keys"
done

# The simulator builds a handle for each call. This compiler only tells its version, so no kernel runs.
cat > compiler << 'END'
#!/bin/sh
case " $* " in *" -E "*) exec c++ "$@" ;; esac
exit 1
END
chmod +x compiler
SEGSORT_SIMULATOR=1 SEGSORT_SIM_CXX=$PWD/compiler SEGSORT_CACHE_DIR=$PWD/cache \
  "$build/python/bin/python" "$source_dir/test/adoption/common_calls.py" cache shipped
