"""With SEGSORT_SIMULATOR=1 the tests run on CPU arrays, and otherwise on the GPU. A missing library is skipped."""

import os

import numpy as np
import pytest
import segsort
from support import HAS_DEVICE, Arrays

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
if segsort.SIMULATED:
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["JAX_NUM_CPU_DEVICES"] = "4"

MAIN = "numpy" if segsort.SIMULATED else "cupy"


def arrays_of(name):
    if not HAS_DEVICE:
        pytest.skip("there is no GPU")
    return Arrays(pytest.importorskip(name))


@pytest.fixture(params=[MAIN, "torch", "jax"])
def each(request):
    return arrays_of(request.param)


@pytest.fixture
def main():
    return arrays_of(MAIN)


@pytest.fixture
def random():
    return np.random.default_rng(1)
