"""Any library with DLPack and the array API. The others differ from it."""

import functools
import importlib
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from .. import _dtypes
from .._binding import native
from .._devices import HOST
from .._request import Request, Shape

_CPU, _CUDA, _CUDA_MANAGED = 1, 2, 13  # DLPack's devices
_LEGACY_STREAM = 1

_name_of_dtype = functools.lru_cache(maxsize=None, typed=True)(_dtypes.name_of)


class _Address(int):
    view: object  # keeps the memory alive


class Library:
    has_stream = False  # else work uses the default stream, and is awaited
    is_mutable = True
    traces = False  # its arrays may have no memory, so it runs requests itself: see Library.dispatch

    def __init__(self, namespace: Any) -> None:
        self.xp = namespace

    # ---- Where an array is ----

    def refuse_unusable(self, array: Any) -> None:
        pass

    def device(self, array: Any) -> int | str:
        """The number of a GPU, HOST, or else a description."""
        if not hasattr(array, "__dlpack_device__"):
            array = self.exported(array)
        kind, number = array.__dlpack_device__()
        if kind in (_CUDA, _CUDA_MANAGED):
            return int(number)
        return HOST if kind == _CPU else f"DLPack device type {int(kind)}"

    def stream_reader(self, device: int) -> Callable[[], int]:
        """It gives the current one."""
        return lambda: 0

    def address(self, array: Any) -> int:
        view = native.View(self._capsule(array))
        address = _Address(view.address)
        address.view = view
        return address

    def strides(self, array: Any) -> Sequence[int] | None:
        """In bytes; none if the memory does not hold the elements as they are."""
        view = native.View(self._capsule(array))
        return [view.itemsize * step for step in view.strides]

    def itemsize(self, array: Any) -> int:
        return native.View(self._capsule(array)).itemsize

    def dtype(self, array: Any) -> str:
        return _name_of_dtype(array.dtype)

    def is_writable(self, array: Any) -> bool:
        return native.is_writable(self._capsule(self.exported(array)))

    def is_dense(self, array: Any) -> bool:
        strides = self.strides(array)
        return strides is not None and _are_dense(array.shape, strides, self.itemsize(array))

    def row_stride(self, array: Any, axis: int) -> int | None:
        """In items, if the rows along the axis are contiguous and evenly spaced. Later axes are an item's."""
        shape, strides, size = array.shape, self.strides(array), self.itemsize(array)
        if strides is None or not _are_dense(shape[axis:], strides[axis:], size):
            return None
        steps = [step for extent, step in zip(shape[:axis], strides[:axis], strict=True) if extent > 1]
        item = size * math.prod(shape[axis + 1 :])
        if not steps or 0 in shape:
            return int(shape[axis])
        return (
            steps[-1] // item if steps[-1] % item == 0 and _are_dense(shape[:axis], strides[:axis], steps[-1]) else None
        )

    def likeness(self, arrays: Sequence[Any]) -> tuple[Any, ...] | None:
        """Equal for arrays that differ only in their addresses; none if the library cannot tell quickly."""
        return None

    def _capsule(self, array: Any) -> Any:
        """The array's own library makes the default stream wait for its contents."""
        stream = None if self.device(array) == HOST else _LEGACY_STREAM
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # how a producer says that it predates versions
            return array.__dlpack__(stream=stream)

    # ---- Making arrays. A dtype is the library's own, or a name. ----

    def index_dtype(self) -> str:
        return _dtypes.name_of(self.xp.__array_namespace_info__().default_dtypes()["indexing"])

    def has_dtype(self, name: str) -> bool:
        return hasattr(self.xp, name)

    def widest_float(self) -> str:
        return "float64" if self.has_dtype("float64") else "float32"

    def own_dtype(self, dtype: Any) -> Any:
        return getattr(self.xp, dtype) if type(dtype) is str else dtype

    def beside(self, like: Any) -> dict[str, Any]:
        """The keywords that put a new array on the device of this one."""
        return {"device": like.device}

    def allocator(self, shape: Shape, dtype: Any, like: Any) -> Callable[[], Any]:
        return functools.partial(self.xp.empty, shape, dtype=self.own_dtype(dtype), **self.beside(like))

    def zeros(self, shape: Shape, dtype: Any, like: Any) -> Any:
        return self.xp.zeros(shape, dtype=self.own_dtype(dtype), **self.beside(like))

    def full(self, shape: Shape, number: Any, like: Any) -> Any:
        return self.xp.full(shape, number, dtype=like.dtype, **self.beside(like))

    def arange(self, count: int, like: Any, dtype: Any = None) -> Any:
        return self.xp.arange(count, dtype=self.own_dtype(dtype or self.index_dtype()), **self.beside(like))

    def copy(self, array: Any) -> Any:
        """A dense one."""
        copied = self.allocator(tuple(array.shape), array.dtype, array)()
        self.assign(copied, array)
        return copied

    def dense(self, array: Any) -> Any:
        return array if self.is_dense(array) else self.copy(array)

    def cast(self, array: Any, dtype: Any) -> Any:
        return self.xp.astype(array, self.own_dtype(dtype), copy=False)

    def signed(self, integers: Any) -> Any:
        """Some libraries cannot compute with wide unsigned integers. One too large for that becomes negative."""
        return self.cast(integers, self.index_dtype()) if self.dtype(integers).startswith("u") else integers

    def moveaxis(self, array: Any, source: Any, target: Any) -> Any:
        return self.xp.moveaxis(array, source, target)

    def concat(self, arrays: Sequence[Any]) -> Any:
        """Along the last axis."""
        return self.xp.concat(arrays, axis=-1)

    def running_sum(self, array: Any) -> Any:
        return self.xp.cumulative_sum(array, axis=-1)

    def gather(self, array: Any, indices: Any, axis: int) -> Any:
        """The indices have the array's shape, but for the axis."""
        return self.xp.take_along_axis(array, indices, axis=axis)

    def where(self, condition: Any, chosen: Any, otherwise: Any) -> Any:
        return self.xp.where(condition, chosen, otherwise)

    def pack_bits(self, flags: Any) -> Any:
        """Eight flags to a byte, the first in its lowest bit, in whole words of 32."""
        xp = self.xp
        flags = xp.reshape(flags, (-1,))
        padded = self.concat([flags, self.zeros((-flags.shape[0] % 32,), "bool", flags)])
        bits = xp.reshape(self.cast(padded, "uint8"), (padded.shape[0] // 8, 8))
        return xp.sum(bits << self.arange(8, flags, "uint8"), axis=1, dtype=xp.uint8)

    def unpack_bits(self, packed: Any) -> Any:
        bits = self.xp.reshape(packed, (math.prod(packed.shape), 1)) >> self.arange(8, packed, "uint8")
        return self.xp.reshape(bits & 1 != 0, (8 * bits.shape[0],))

    # ---- Between arrays, and between libraries ----

    def assign(self, target: Any, source: Any) -> None:
        target[...] = source

    def note_written(self, array: Any) -> None:
        pass

    def exported(self, array: Any) -> Any:
        """In a form that every library can take. CuPy gives DLPack to an array that has only CUDA's interface."""
        return array if hasattr(array, "__dlpack__") else importlib.import_module("cupy").asarray(array)

    def adopt(self, array: Any) -> Any:
        """Another library's array, in the same memory if it can be."""
        return self.xp.from_dlpack(array)

    def last_of(self, offsets: Any) -> Any:
        """The count of unique keys. It waits, unless a framework can keep it as a symbol."""
        return int(offsets[-1])

    def first(self, count: Any, array: Any) -> Any:
        """A view, unless that would keep much more memory alive than it shows."""
        return array[:count] if 2 * count >= array.shape[0] else self.copy(array[:count])

    # ---- Frameworks ----

    def has_contents(self, array: Any) -> bool:
        return True

    def at_once(self) -> AbstractContextManager[Any]:
        """Inside, arrays that have contents give results that have, even while a function is traced."""
        return nullcontext()

    def with_every_dtype(self) -> AbstractContextManager[Any]:
        """Inside, the library takes other libraries' arrays as they are."""
        return nullcontext()

    def needs_operator(self, request: Request) -> bool:
        """Whether the framework must see the call."""
        return False

    def has_derivative(self, array: Any) -> bool:
        return False

    def without_derivative(self, array: Any) -> Any:
        return array

    def as_result(self, array: Any) -> Any:
        """For what may be a view of an array that nothing else refers to."""
        return array

    def dispatch(self, request: Request) -> list[Any]:
        """For a library that traces: runs a request along the last axis, with at most one array of values."""
        raise NotImplementedError


def _are_dense(shape: Sequence[int], strides: Sequence[int], unit: int) -> bool:
    for extent, stride in zip(reversed(shape), reversed(strides), strict=True):
        if extent != 1 and stride != unit:
            return 0 in shape
        unit *= extent
    return True
