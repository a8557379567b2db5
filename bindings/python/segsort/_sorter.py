"""A sort that is compiled ahead of its calls."""

import copy
from collections.abc import Sequence
from typing import Any, Literal, Self, Unpack

import numpy as np

from . import _dtypes
from ._arguments import Nans, Nulls, SegmentOptions, call, refuse_unknown
from ._binding import native
from ._handles import Handle, Item, Signature, build, handle_of_blob
from ._operators import Function
from ._orders import flag_from, for_times, name_of_order, order_named
from ._times import is_time
from ._validation import count_from


class CallOptions(SegmentOptions, total=False):
    k_per_segment: Any
    fill: Any


_CALL_OPTIONS = CallOptions.__optional_keys__


class Sorter:
    """Holds the kernels of one sort, for any number of threads. It pickles as its blob, so another process compiles
    nothing.

    Args:
        dtype: Of the keys.
        function: Which of the package's functions a call is like.
        offsets_dtype: Of the offsets, sizes or ids; with none, it sorts rows.
        lengths_dtype: Of the rows' lengths, if calls are to take them.
        values_dtype: Of the values, if any. NumPy's ("float32", 3) is an item of three floats. For a tuple of
            values, give the bytes of all: ("uint8", 12).
        positions_dtype: Of the positions that argsort gives, and topk with no values.
        k_per_segment_dtype: Of that array, if topk is to take one.
        by_position: Whether topk gives its items in input order.
        descending: By default only for topk, which then gives the largest.
        nulls: Where they go. With none, calls take no mask.
        archs: Compute capabilities, such as [80, 90]; then no GPU is needed. By default the current device's.
    """

    def __init__(
        self,
        dtype: Any,
        function: Literal["sort", "argsort", "topk"] = "sort",
        *,
        offsets_dtype: Any = None,
        lengths_dtype: Any = None,
        values_dtype: Any = None,
        positions_dtype: Any = "int64",
        k_per_segment_dtype: Any = None,
        by_position: bool = False,
        descending: bool | None = None,
        nans: Nans = "greatest",
        nulls: Nulls | None = None,
        key: Function | None = None,
        less: Function | None = None,
        key_dtype: Any = None,
        archs: Sequence[int] = (),
    ) -> None:
        if function not in ("sort", "argsort", "topk"):
            raise ValueError(f"function is {function!r}; it must be 'sort', 'argsort' or 'topk'")
        if function == "argsort" and values_dtype is not None:
            raise ValueError("values_dtype does not go with argsort")
        if function != "topk" and by_position:
            raise ValueError("by_position goes only with topk")
        if not isinstance(archs, Sequence):
            raise TypeError("archs must be a list, such as [90]")
        has_positions = function != "sort" and values_dtype is None
        name = _dtypes.name_of(dtype)
        of_times = name.startswith(("datetime64", "timedelta64")) and is_time(np.dtype(name))
        signature = Signature(
            top_k=function == "topk",
            writes_keys=function != "argsort",
            keys="int64" if of_times else _dtypes.require(name, "keys"),
            values=None if values_dtype is None else _item_of(values_dtype),
            positions=_integer(positions_dtype or "int64", "positions_dtype") if has_positions else None,
            origin="segment",
            offsets=_integer(offsets_dtype, "offsets_dtype"),
            k_per_segment=_integer(k_per_segment_dtype, "k_per_segment_dtype"),
            nullable=nulls is not None,
            lengths=_integer(lengths_dtype, "lengths_dtype"),
        )
        descending = signature.top_k if descending is None else flag_from(descending, "descending")
        order = name_of_order(descending, nans, nulls or "last", by_position, key, less, key_dtype)
        archs = [count_from(arch, "an item of archs", 0, bits=31) for arch in archs]
        self._take(build(signature, order_named(for_times(order) if of_times else order), archs))

    @classmethod
    def from_blob(cls, blob: bytes) -> Self:
        """A blob is code: load only those that you would trust as a library."""
        sorter = cls.__new__(cls)
        sorter.__setstate__(bytes(memoryview(blob)))
        return sorter

    @staticmethod
    def validate_blob(blob: bytes) -> None:
        """Raises unless the blob is whole and is for the current device. Nothing in it is compiled or loaded."""
        native.validate_blob(bytes(memoryview(blob)))

    @property
    def blob(self) -> bytes:
        return self._handle.blob

    def describe(self) -> dict[str, Any]:
        return copy.deepcopy(self._handle.description)

    def __call__(
        self,
        keys: Any,
        k: int | None = None,
        *,
        axis: int = -1,
        values: Any = None,
        mask: Any = None,
        **options: Unpack[CallOptions],
    ) -> Any:
        """Takes and returns what its function does."""
        refuse_unknown(options, _CALL_OPTIONS)
        top_k, writes_keys, positions, origin = self._results
        if not top_k and (k is not None or options.get("k_per_segment") is not None or options.get("fill") is not None):
            raise ValueError("fill, k and k_per_segment are for topk, and the sorter is not")
        if top_k and k is None:
            raise TypeError("k is a NoneType, not an integer")
        return call(keys, values, mask, {**options, "origin": origin}, self._order, axis, k, writes_keys, positions)

    def __getstate__(self) -> bytes:
        return self.blob

    def __setstate__(self, blob: bytes) -> None:
        self._take(handle_of_blob(blob))

    def _take(self, handle: Handle) -> None:
        built = handle.signature  # refuses what Python cannot call
        self._handle, self._order = handle, f"sorter {handle.digest}"
        self._results = built.top_k, built.writes_keys, built.positions, built.origin


def _integer(dtype: Any, argument: str) -> str | None:
    return None if dtype is None else _dtypes.require(_dtypes.name_of(dtype), argument, _dtypes.INTEGERS)


def _item_of(dtype: Any) -> Item:
    if builtin := _dtypes.BUILTINS.get(_dtypes.name_of(dtype)):
        return Item.of(builtin.size)
    if isinstance(itemsize := getattr(dtype, "itemsize", None), int) and not isinstance(dtype, np.dtype):
        return Item.of(itemsize)
    try:
        as_numpy = np.dtype(dtype)
    except TypeError as error:
        raise TypeError(f"values_dtype cannot be used: {error}") from error
    return Item.of(as_numpy.base.itemsize, int(np.prod(as_numpy.shape)))
