"""How each array library shows its arrays, allocates, and names its current stream."""

import functools
import sys
from typing import Any

import numpy as np

from . import _dtypes
from ._devices import HOST
from ._views import View, dlpack_device, dlpack_view

_dtype_name = functools.cache(_dtypes.name_of)


class Library:
    """Any with DLPack and the array API, such as JAX. It names no stream, so work uses the default and is awaited."""

    has_stream = False

    def __init__(self, namespace: Any) -> None:
        self.xp = namespace

    def device(self, array: Any) -> int | str:
        return dlpack_device(array)

    def stream(self, like: Any) -> int:
        return 0

    def view(self, array: Any, stream: int) -> View:
        return dlpack_view(array, stream)

    def without_gradient(self, array: Any) -> Any:
        return array

    def note_written(self, array: Any) -> None:
        pass

    def is_mutable(self) -> bool:
        return self.xp is None or not self.xp.__name__.startswith("jax")

    def index_dtype(self) -> str:
        return _dtypes.name_of(self.xp.__array_namespace_info__().default_dtypes()["indexing"])

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        return self.xp.empty(shape, dtype=dtype, device=like.device)

    def pack_bits(self, flags: Any) -> Any:
        """Eight flags to a byte, the first in its lowest bit."""
        xp = self.xp
        flags = xp.reshape(flags, (-1,))
        padded = xp.concat([flags, xp.zeros(-flags.shape[0] % 8, dtype=xp.bool, device=flags.device)])
        bits = xp.reshape(xp.asarray(padded, dtype=xp.uint8, device=flags.device), (padded.shape[0] // 8, 8))
        return xp.sum(bits << xp.arange(8, dtype=xp.uint8, device=flags.device), axis=1, dtype=xp.uint8)

    def unpack_bits(self, packed: Any, count: int) -> Any:
        xp = self.xp
        bits = xp.reshape(packed, (packed.shape[0], 1)) >> xp.arange(8, dtype=xp.uint8, device=packed.device)
        return xp.reshape(bits & 1 != 0, (-1,))[:count]


class NumPy(Library):
    def device(self, array: Any) -> int | str:
        return HOST

    def view(self, array: Any, stream: int) -> View:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("it is a masked array; pass its data, and mask=~its.mask")
        if array.dtype.hasobject:
            raise TypeError("it holds Python objects")
        dtype, flags = _dtype_name(array.dtype), array.flags
        return View(
            array.ctypes.data,
            array.shape,
            dtype,
            array.itemsize,
            flags.c_contiguous,
            flags.writeable,
            array,
            array.strides,
        )


class Torch(Library):
    has_stream = True

    def device(self, array: Any) -> int | str:
        return int(array.get_device()) if array.is_cuda or array.is_cpu else str(array.device)

    def stream(self, like: Any) -> int:
        return int(self.xp.cuda.current_stream(like.get_device()).cuda_stream) if like.is_cuda else 0

    def view(self, array: Any, stream: int) -> View:
        if array.requires_grad and self.xp.is_grad_enabled():
            raise ValueError("it requires a gradient, which a sort does not carry; detach it, or gather by argsort")
        if array.is_nested:
            raise TypeError("it is a nested tensor; pass its values() and offsets()")
        is_stored = not array.is_neg() and not array.is_conj()
        plain = is_stored and array.is_contiguous()
        view = View(array.data_ptr(), tuple(array.shape), _dtype_name(array.dtype), array.itemsize, plain, True, array)
        if is_stored and not plain:
            view.strides = tuple(array.itemsize * step for step in array.stride())
        return view

    def without_gradient(self, array: Any) -> Any:
        return array.detach() if array.requires_grad else array

    def note_written(self, array: Any) -> None:
        """So that autograd refuses to use what the tensor held before."""
        self.xp.autograd.graph.increment_version(array)

    def index_dtype(self) -> str:
        return "int64"


class CuPy(Library):
    has_stream = True

    def device(self, array: Any) -> int | str:
        return int(array.device.id)

    def stream(self, like: Any) -> int:
        return int(self.xp.cuda.get_current_stream(like.device.id).ptr)

    def view(self, array: Any, stream: int) -> View:
        dtype = _dtype_name(array.dtype)
        return View(
            array.data.ptr, array.shape, dtype, array.itemsize, array.flags.c_contiguous, True, array, array.strides
        )

    def index_dtype(self) -> str:
        return "int64"

    # These allocate on the device whose context is current.

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Any) -> Any:
        return self.xp.empty(shape, dtype)

    def pack_bits(self, flags: Any) -> Any:
        return self.xp.packbits(flags.ravel(), bitorder="little")

    def unpack_bits(self, packed: Any, count: int) -> Any:
        return self.xp.unpackbits(packed, bitorder="little")[:count].view(bool)


_by_type: dict[type, Library] = {}
_instance = functools.cache(lambda kind, namespace: kind(namespace))


def library_of(array: Any, argument: str) -> Library:
    """For an array that has only DLPack, its `xp` is None."""
    if type(array) not in _by_type:
        _by_type[type(array)] = _find_library(array, argument)
    return _by_type[type(array)]


def _find_library(array: Any, argument: str) -> Any:
    for module, array_type, kind in (
        ("numpy", "ndarray", NumPy),
        ("torch", "Tensor", Torch),
        ("cupy", "ndarray", CuPy),
    ):
        if isinstance(array, getattr(sys.modules.get(module), array_type, ())):
            return _instance(kind, sys.modules[module])
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"{argument} is a {type(array).__name__}, not an array with DLPack and contents")
    return _instance(Library, array.__array_namespace__() if hasattr(array, "__array_namespace__") else None)
