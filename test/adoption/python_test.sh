#!/usr/bin/env bash
# A wheel that pip builds from a git URL passes the Python tests. The environment is kept, to save the downloads.
source "$(dirname "$0")/common.sh"
source "$source_dir/scripts/common.sh"

publish
quietly python3 -m venv builder
# Less optimised than a user's, which builds sooner.
quietly builder/bin/pip wheel --no-deps -Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O1 "git+$SEGSORT_URL"

# Only conda-forge has PyTorch without CUDA. Its Python may be another than the one that built the wheel.
python=$build/python/bin/python
if has_gpu || ! from_conda "$build/python" python=3.12 pip pytorch-cpu; then
  echo "PyTorch's tests are skipped, unless you have installed it into $build/python"
  quietly python3 -m venv "$build/python"
fi
quietly "$python" -m pip uninstall --yes segsort
quietly "$python" -m pip install --no-compile "$(echo segsort-*.whl)[dask,numba]" array-api-strict flatbuffers jax mypy pandas pytest scipy transformers

SEGSORT_SIMULATOR=0 "$python" -m pytest --quiet "$source_dir/test/python"
SEGSORT_SIMULATOR=1 "$python" -m pytest --quiet "$source_dir/test/python" -m needs_kernels

cat > typed.py << 'END'
import numpy, segsort
reveal_type(segsort.kthvalue(segsort.rank(numpy.zeros(2)), 1).values)
segsort.sort(numpy.zeros(2), nans="never")
END
expect 1 'Revealed type is "numpy.ndarray' "$python" -m mypy typed.py
expect 1 "Found 1 error" "$python" -m mypy typed.py
