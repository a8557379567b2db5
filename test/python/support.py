import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import segsort

ON_GPU = segsort.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"

needs_gpu = pytest.mark.skipif(not ON_GPU, reason="there is no GPU")


class Arrays:
    """Moves NumPy arrays to one library, on the device that the tests use."""

    def __init__(self, module):
        self.module = module
        self.name = module.__name__

    def __call__(self, values, dtype=None):
        host = np.array(values, dtype)
        if self.name == "torch":
            return self.module.from_numpy(host).to(DEVICE)
        return self.module.numpy.asarray(host) if self.name == "jax" else self.module.asarray(host)


def arrays_of(name):
    return Arrays(pytest.importorskip(name))


def to_host(array):
    return array.get() if hasattr(array, "get") else np.asarray(array.cpu() if hasattr(array, "cpu") else array)


def same(array, expected):
    np.testing.assert_array_equal(to_host(array), expected)


def order_of_segments(keys, offsets):
    """Positions within each segment, by NumPy's stable sort."""
    return np.concatenate([np.argsort(part, kind="stable") for part in np.split(keys, offsets[1:-1])])


def example_named(name):
    sys.path.append(str(Path(__file__).parents[2] / "examples"))
    return importlib.import_module(name)


def run_python(code, **environment):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)


class OnlyDLPack:
    """An array of no known library, from before DLPack had versions."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()
