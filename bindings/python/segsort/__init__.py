"""Stable segmented sort, top-k, quantiles, ranks and unique keys on NVIDIA GPUs, for PyTorch, CuPy, JAX and others."""

from importlib.metadata import version

from ._api import argsort, kthvalue, median, quantile, rank, sort, topk, unique
from ._binding import SIMULATED
from ._sorter import Sorter
from ._types import Bitmap, Error, Sorted, Unique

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
