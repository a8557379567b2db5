"""Usage: use_wheel.py CUDA_MAJOR. For wheel_test.sh, in an environment with only the wheel and that extra."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import segsort

os.environ.pop("LD_PRELOAD")  # the simulator's compiler is this machine's

assert segsort.sort(np.array([3, 1, 2], np.int32)).tolist() == [1, 2, 3]
if os.environ["SEGSORT_SIMULATOR"] == "0":
    assert segsort.Sorter("float32", archs=[80]).describe()["archs"] == [80]
    assert f"/libnvrtc.so.{sys.argv[1]}" in Path("/proc/self/maps").read_text()

try:
    segsort.Sorter.from_blob(b"no blob")
    sys.exit("no error was raised")
except segsort.Error as error:
    assert "SEGSORT_ERROR_BAD_BLOB" in str(error)

for library in re.findall(r"/\S*/lib(?:nvrtc|nvJitLink|fmt|boost)\S*", Path("/proc/self/maps").read_text()):
    assert library.startswith(sys.prefix), library
