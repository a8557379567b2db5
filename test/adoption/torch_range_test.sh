#!/usr/bin/env bash
# One wheel passes PyTorch's tests with the oldest version that it supports, and with the newest that pip has.
source "$(dirname "$0")/common.sh"

quietly python3 -m venv builder
quietly builder/bin/pip wheel --no-deps "$source_dir"
for wanted in torch==2.10.0 torch; do
  python=$build/${wanted/==/-}/bin/python
  quietly python3 -m venv "${python%/bin/python}"
  quietly "$python" -m pip uninstall --yes segsort
  quietly "$python" -m pip install --upgrade --no-compile "$wanted" pytest segsort-*.whl
  "$python" -m pytest --quiet "$source_dir"/test/python/test_torch*.py
done
