"""Stable segmented sort, top-k, top-p, quantiles, ranks and unique keys for NVIDIA GPUs. It takes CPU arrays too."""

from importlib.metadata import version

from ._api import argsort, group, kthvalue, median, quantile, rank, sort, topk, unique
from ._binding import SIMULATED
from ._devices import is_available
from ._sampling import LogitsProcessor, sample, top_p
from ._sorter import Sorter
from ._types import Bitmap, Error, Grouped, Packed, Sampled, Sorted, Unique, UniqueAll

__version__ = version("segsort")
__all__ = [
    "SIMULATED",
    "Bitmap",
    "Error",
    "Grouped",
    "LogitsProcessor",
    "Packed",
    "Sampled",
    "Sorted",
    "Sorter",
    "Unique",
    "UniqueAll",
    "argsort",
    "group",
    "is_available",
    "kthvalue",
    "median",
    "quantile",
    "rank",
    "sample",
    "sort",
    "top_p",
    "topk",
    "unique",
]
