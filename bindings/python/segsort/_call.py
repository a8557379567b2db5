"""One call: checks its arrays, allocates the results and the scratch, and dispatches."""

import ctypes
import math
import sys
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from typing import Any, Generic, NamedTuple, TypeVar

from . import _c_api as c
from . import _dtypes
from ._handles import Handle, Item, Signature
from ._libraries import library_of
from ._masks import Masks
from ._segments import Offsets, Rows, count_from, number_of_each
from ._views import View
from ._workplace import Workplace

DEFAULT_DTYPE = object()  # of positions: the one that the array library indexes with


Array = TypeVar("Array")


class Sorted(NamedTuple, Generic[Array]):
    """Keys in order and their positions, under PyTorch's names."""

    values: Array
    indices: Array


class Request(NamedTuple):
    keys: Any
    offsets: Any = None
    values: Any = None
    mask: Any = None
    out: Any = None
    max_length: int | None = None
    check: bool = False
    writes_keys: bool = True
    positions: Any = None  # their dtype
    top_k: bool = False
    k: Any = None
    k_per_segment: Any = None
    lengths: Any = None
    fill: Any = None


class _Result(NamedTuple):
    field: str
    shape: tuple[int, ...]
    dtype: str
    source: View | None  # the input that it reorders; none for positions
    source_dtype: Any  # as the array library has it


def run(request: Request, find_handle: Callable[[Signature, int], Handle]) -> Any:
    """Returns those of the keys, the values or positions, and the mask that the request asks for."""
    torch = sys.modules.get("torch")
    if torch is not None and torch.compiler.is_compiling():
        return torch.compiler.disable(run)(request, find_handle)
    place = Workplace(request.keys)
    with place.device:
        call = _Call(place, request)
        results = call.dispatch(find_handle(call.signature, place.number))
    if len(results) == 1:
        return results[0]
    return Sorted(*results) if request.values is None and request.mask is None else tuple(results)


class _Call:
    def __init__(self, place: Workplace, request: Request) -> None:
        self._place, self._request = place, request
        has_offsets = request.offsets is not None
        if has_offsets and request.lengths is not None:
            raise ValueError("offsets and lengths cannot go together")
        array = place.keys if request.writes_keys else place.library.without_gradient(place.keys)
        keys = place.view(array, "keys", None if has_offsets else -1)
        _dtypes.require(keys.dtype, "keys")
        if not keys.shape:
            raise ValueError("keys has shape (); it must have a dimension to sort")
        self._args = args = c.DispatchArgs(
            ctypes.sizeof(c.DispatchArgs), keys.size, keys.pointer, flags=c.SPEND_SCRATCH
        )
        if not keys.contiguous:
            args.keys_stride = keys.row_stride(len(keys.shape) - 1)
            args.flags |= 0 if args.keys_stride else c.BROADCAST_KEYS

        segments = (
            Offsets(place, keys, request.offsets, request.max_length)
            if has_offsets
            else Rows(place, keys, request.lengths, request.max_length)
        )
        segments.describe(args)
        if request.check:
            segments.check(place, keys.size)
        self._segments = segments
        self._k_per_segment = None if request.k_per_segment is None else self._take_k_per_segment()
        self._writes_all = segments.cover_all and not self._k_per_segment
        if request.fill is not None:
            args.fill = _dtypes.bytes_of(request.fill, keys.dtype, "fill")
        elif request.top_k and request.out is None and not self._writes_all:
            args.fill = bytes(keys.itemsize)
        self._shape = (*segments.shape, self._take_k()) if request.top_k else keys.shape

        self._results = (
            [_Result("keys_out", self._shape, keys.dtype, keys, place.keys.dtype)] if request.writes_keys else []
        )
        values = None if request.values is None else self._take_values(keys)
        positions = None if request.positions is None else self._take_positions()
        self._masks = None if request.mask is None else Masks(place, keys, request.mask)
        k_dtype = self._k_per_segment.dtype if self._k_per_segment else None
        self.signature = Signature(
            request.top_k,
            request.writes_keys,
            keys.dtype,
            values,
            positions,
            segments.dtype,
            k_dtype,
            bool(self._masks),
            segments.lengths_dtype,
        )

    def dispatch(self, handle: Handle) -> list[Any]:
        place, args, library = self._place, self._args, c.library()
        size = c_size_t()
        c.check(library.segsort_scratch_size(handle.pointer, byref(args), byref(size)))
        outputs = (
            [self._allocate(result) for result in self._results] if self._request.out is None else self._take_out()
        )
        for result, (_, view) in zip(self._results, outputs, strict=True):
            setattr(args, result.field, view.pointer)
        if self._masks:
            self._masks.describe(args)
            if self._request.writes_keys:
                self._masks.add_output(args, self._shape, not self._writes_all and not self._request.top_k)
        if size.value:
            _, scratch = place.empty((size.value,), "uint8")
            args.scratch, args.scratch_size = scratch.pointer, size.value

        status = library.segsort_dispatch(handle.pointer, byref(args), c_void_p(place.stream))
        if place.must_wait:
            place.device.wait(place.stream)
        c.check(status)
        if self._request.out is not None:
            for array, _ in outputs:
                library_of(array, "out").note_written(array)
        arrays = [array for array, _ in outputs]
        return [*arrays, self._masks.result()] if self._masks and self._request.writes_keys else arrays

    def _take_k(self) -> int:
        self._args.k = k = count_from(self._request.k, "k", 0)
        if isinstance(self._segments, Rows) and k > self._segments.length:
            raise ValueError(f"k is {k}, and the rows of keys have {self._segments.length} items")
        return k

    def _take_k_per_segment(self) -> View:
        view = number_of_each(self._place, self._request.k_per_segment, "k_per_segment", self._segments.shape)
        self._args.k_per_segment = view.pointer
        return view

    def _take_values(self, keys: View) -> Item:
        place, values = self._place, self._request.values
        axis = len(keys.shape) - 1
        view = place.view(values, "values", axis if isinstance(self._segments, Rows) else None)
        item_shape = view.shape[len(keys.shape) :]
        if view.shape[: len(keys.shape)] != keys.shape or 0 in item_shape:
            raise ValueError(f"values has shape {view.shape}; it must start with that of keys, {keys.shape}")
        self._args.values_in = view.pointer
        if not view.contiguous:
            self._args.values_stride = view.row_stride(axis)
            self._args.flags |= 0 if self._args.values_stride else c.BROADCAST_VALUES
        dtype = values.dtype if library_of(values, "values") is place.library else view.dtype
        self._results.append(_Result("values_out", self._shape + item_shape, view.dtype, view, dtype))
        return Item.of(view.itemsize, math.prod(item_shape))

    def _take_positions(self) -> str:
        asked = self._request.positions
        if asked is not DEFAULT_DTYPE:
            dtype = _dtypes.name_of(asked)
            if dtype not in _dtypes.INTEGERS:
                raise TypeError(f"dtype is {dtype}; it must be one of {', '.join(_dtypes.INTEGERS)}")
        elif self._request.out is not None:
            dtype = _dtypes.require(self._place.view(self._out_arrays()[-1], "out").dtype, "out", _dtypes.INTEGERS)
        else:
            dtype = self._place.library.index_dtype()
        self._results.append(_Result("values_out", self._shape, dtype, None, dtype))
        return dtype

    def _allocate(self, result: _Result) -> tuple[Any, View]:
        array, view = self._place.empty(
            result.shape, result.source_dtype, "values" if result.source else "the dtype of the positions"
        )
        if self._writes_all:
            return array, view
        if self._request.top_k:
            if result.source and result.field == "values_out":  # the kernels fill the others
                self._place.fill(view, 0)
        elif not result.source:
            self._place.fill(view, 0xFF)
        elif result.source.contiguous:
            self._place.copy(view, result.source)
        else:
            self._place.copy_strided(array, self._place.keys if result.field == "keys_out" else self._request.values)
        return array, view

    def _out_arrays(self) -> tuple[Any, ...]:
        out = self._request.out
        return tuple(out) if isinstance(out, tuple | list) and out else (out,)

    def _take_out(self) -> list[tuple[Any, View]]:
        arrays = self._out_arrays()
        if len(arrays) != len(self._results):
            raise ValueError(f"out has {len(arrays)} arrays; it must have {len(self._results)}, and none for a mask")
        outputs = [(array, self._place.view(array, "out")) for array in arrays]
        for result, (array, view) in zip(self._results, outputs, strict=True):
            _dtypes.require(view.dtype, "out", (result.dtype,))
            if view.shape != result.shape:
                raise ValueError(f"out has shape {view.shape}; it must be {result.shape}")
            if not view.writable or not library_of(array, "out").is_mutable():
                raise ValueError("out is read-only")
        return outputs
