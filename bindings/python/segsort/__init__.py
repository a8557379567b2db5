"""Stable segmented sort, top-k, quantiles, ranks and unique keys on NVIDIA GPUs, for PyTorch, CuPy, JAX and others."""

from importlib.metadata import version

from ._binding import SIMULATED, Error
from ._functions import argsort, sort, topk
from ._questions import kthvalue, median, quantile, rank, unique
from ._request import Bitmap, Sorted, Unique
from ._sorter import Sorter

__version__ = version("segsort")
__all__ = [
    "SIMULATED",
    "Bitmap",
    "Error",
    "Sorted",
    "Sorter",
    "Unique",
    "argsort",
    "kthvalue",
    "median",
    "quantile",
    "rank",
    "sort",
    "topk",
    "unique",
]
