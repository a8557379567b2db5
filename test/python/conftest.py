"""The tests run on the GPU if there is one, and else on the CPU: on the host or the simulator. A missing library is
skipped."""

import os

import numpy as np
import pytest
import segsort
from support import ON_GPU, arrays_of

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
if not ON_GPU:
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["JAX_NUM_CPU_DEVICES"] = "4"

MAIN = "cupy" if ON_GPU else "numpy"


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


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_kernels: it runs an operator, which the host cannot")


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_kernels") and not (ON_GPU or segsort.SIMULATED):
        pytest.skip("this needs a GPU or the simulator")
