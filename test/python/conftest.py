"""With SEGSORT_SIMULATOR=1 the tests run on CPU arrays, and otherwise on the GPU. A missing library is skipped."""

import os

import numpy as np
import pytest
import segsort
from support import arrays_of

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
if segsort.SIMULATED:
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["JAX_NUM_CPU_DEVICES"] = "4"

MAIN = "numpy" if segsort.SIMULATED else "cupy"


@pytest.fixture(params=[MAIN, "torch", "jax"])
def each(request):
    return arrays_of(request.param)


@pytest.fixture
def main():
    return arrays_of(MAIN)


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def no_more_builds(monkeypatch, tmp_path):
    """Once it is called, a build fails the test: it would leave a file in a new cache."""
    yield lambda: monkeypatch.setenv("SEGSORT_CACHE_DIR", str(tmp_path))
    assert not list(tmp_path.iterdir())
