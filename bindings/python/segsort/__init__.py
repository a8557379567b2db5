"""Stable segmented sort and top-k on NVIDIA GPUs, for PyTorch, CuPy, JAX and other DLPack arrays."""

from importlib.metadata import version

from ._binding import SIMULATED, Error
from ._functions import argsort, sort, topk
from ._request import Bitmap, Sorted
from ._sorter import Sorter

__version__ = version("segsort")
__all__ = ["SIMULATED", "Bitmap", "Error", "Sorted", "Sorter", "argsort", "sort", "topk"]
