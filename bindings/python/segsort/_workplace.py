"""Where one call works: the library, device and stream of its keys."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._c_api import SIMULATED
from ._devices import HOST, device_numbered
from ._libraries import library_of
from ._views import View, dlpack_view


class Workplace:
    def __init__(self, keys: Any) -> None:
        self.library = library_of(keys, "keys")
        try:
            number = self.library.device(keys)
        except BufferError as error:
            raise ValueError(f"keys cannot be used: {error}") from error
        if isinstance(number, str) or (number == HOST) != SIMULATED:
            raise ValueError(f"keys is on {_name_of(number)}; {_WHERE_IT_MUST_BE}")
        self.number = number
        self.device = device_numbered(number)
        # Only the stream's own library knows to reuse or read its memory after the stream's work.
        self.must_wait = not self.library.has_stream
        if self.library.xp is None:  # it has only DLPack, and cannot allocate the results
            keys = importlib.import_module("numpy" if SIMULATED else "cupy").from_dlpack(keys)
            self.library = library_of(keys, "keys")
        self.keys = keys
        self.stream = self.library.stream(keys)

    def view(self, array: Any, argument: str, row_axis: int | None = None) -> View:
        """With `row_axis`, the rows along that axis may lie at any one distance from each other."""
        library = library_of(array, argument)
        try:
            if (number := library.device(array)) != self.number:
                raise ValueError(f"it is on {_name_of(number)}, and keys is on {_name_of(self.number)}")
            # Another library's array is ready on its own stream, not on this one.
            is_ready = library is self.library or number == HOST
            self.must_wait |= not is_ready
            view = library.view(array, self.stream) if is_ready else dlpack_view(array, self.stream)
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            raise (TypeError if isinstance(error, TypeError) else ValueError)(
                f"{argument} cannot be used: {error}"
            ) from error
        if view.contiguous or (row_axis is not None and view.row_stride(row_axis % len(view.shape)) is not None):
            return view
        hint = "" if row_axis is None else ", nor those of contiguous rows at one distance"
        raise ValueError(f"{argument} has strides that are not contiguous in row-major order{hint}; pass a copy")

    def empty(self, shape: tuple[int, ...], dtype: Any, argument: str = "") -> tuple[Any, View]:
        """The dtype is the library's own, or a name that the argument asks for."""
        xp, is_name = self.library.xp, type(dtype) is str
        if not is_name or hasattr(xp, dtype):
            array = self.library.empty(shape, getattr(xp, dtype) if is_name else dtype, self.keys)
            view = self.library.view(array, self.stream)
            if not is_name or view.dtype == dtype:
                return array, view
        raise TypeError(f"{argument} would need a result of {dtype}, which {xp.__name__} does not make")

    def copy(self, target: View, source: View) -> None:
        self.device.copy(target.pointer, source.pointer, source.size * source.itemsize, self.stream)

    def copy_strided(self, target: Any, source: Any) -> None:
        is_ours = library_of(source, "values") is self.library
        target[...] = source if is_ours else self.library.xp.from_dlpack(source)

    def fill(self, target: View, byte: int) -> None:
        self.device.fill(target.pointer, byte, target.size * target.itemsize, self.stream)

    def download(self, view: View) -> NDArray[Any]:
        array = np.empty(view.shape, view.dtype)
        self.device.copy(array.ctypes.data, view.pointer, array.nbytes, self.stream)
        self.device.wait(self.stream)
        return array


_WHERE_IT_MUST_BE = (
    "with SEGSORT_SIMULATOR=1 it must be on the CPU"
    if SIMULATED
    else "it must be on an NVIDIA GPU, unless SEGSORT_SIMULATOR=1 is set before segsort is imported"
)


def _name_of(device: int | str) -> str:
    return device if isinstance(device, str) else "the CPU" if device == HOST else f"GPU {device}"
