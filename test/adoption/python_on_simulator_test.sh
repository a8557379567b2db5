#!/usr/bin/env bash
# The Python tests pass on the simulator too, where the kernels serve every call. It takes python_test.sh's environment.
source "$(dirname "$0")/common.sh"

SEGSORT_SIMULATOR=1 "$build/python/bin/python" -m pytest --quiet "$source_dir/test/python"
