"""A sort that is compiled ahead of its calls."""

import copy
from collections.abc import Sequence
from ctypes import c_size_t
from typing import Any, Literal, Self

import numpy as np

from . import _c_api as c
from . import _dtypes
from ._call import Request, run
from ._functions import Nans, Nulls
from ._handles import Handle, Item, Order, Signature, build, handle_of_blob
from ._operators import Function
from ._segments import count_from


class Sorter:
    """Holds the kernels of one sort, for any number of threads. It pickles as its blob, so another process compiles
    nothing.

    Args:
        dtype: Of the keys.
        function: Which of the package's functions a call is like.
        offsets_dtype: Of the offsets; with none, it sorts rows.
        lengths_dtype: Of the rows' lengths, if calls are to take them.
        values_dtype: Of the values, if any. NumPy's ("float32", 3) is an item of three floats.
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
        signature = Signature(
            top_k=function == "topk",
            writes_keys=function != "argsort",
            keys=_dtypes.require(_dtypes.name_of(dtype), "keys"),
            values=None if values_dtype is None else _item_of(values_dtype),
            positions=_integer(positions_dtype or "int64", "positions_dtype") if has_positions else None,
            offsets=_integer(offsets_dtype, "offsets_dtype"),
            k_per_segment=_integer(k_per_segment_dtype, "k_per_segment_dtype"),
            nullable=nulls is not None,
            lengths=_integer(lengths_dtype, "lengths_dtype"),
        )
        order = Order(
            signature.top_k if descending is None else descending,
            nans,
            nulls or "last",
            key,
            less,
            key_dtype,
            by_position,
        )
        self._handle = build(signature, order, [count_from(arch, "an item of archs", 0, bits=31) for arch in archs])

    @classmethod
    def from_blob(cls, blob: bytes) -> Self:
        """A blob is code: load only those that you would trust as a library."""
        sorter = cls.__new__(cls)
        sorter.__setstate__(bytes(memoryview(blob)))
        return sorter

    @staticmethod
    def validate_blob(blob: bytes) -> None:
        """Raises unless the blob is whole and is for the current device. Nothing in it is compiled or loaded."""
        data = bytes(memoryview(blob))
        c.check(c.library().segsort_validate_blob(data, c_size_t(len(data)), None))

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
        offsets: Any = None,
        lengths: Any = None,
        values: Any = None,
        mask: Any = None,
        k_per_segment: Any = None,
        fill: Any = None,
        max_length: int | None = None,
        check: bool = False,
        out: Any = None,
    ) -> Any:
        """Takes and returns what its function does."""
        built = self._handle.signature
        if not built.top_k and (k is not None or k_per_segment is not None or fill is not None):
            raise ValueError("fill, k and k_per_segment are for topk, and the sorter is not")
        request = Request(
            keys,
            offsets,
            values,
            mask,
            out,
            max_length,
            check,
            k=k,
            k_per_segment=k_per_segment,
            lengths=lengths,
            fill=fill,
        )
        return run(
            request._replace(writes_keys=built.writes_keys, positions=built.positions, top_k=built.top_k),
            self._if_it_takes,
        )

    def __getstate__(self) -> bytes:
        return self.blob

    def __setstate__(self, blob: bytes) -> None:
        self._handle = handle_of_blob(blob)
        _ = self._handle.signature  # refuses what Python cannot call

    def _if_it_takes(self, given: Signature, device: int) -> Handle:
        built = self._handle.signature
        for argument in ("keys", "offsets", "lengths", "k_per_segment"):
            if (dtype := getattr(given, argument)) != (wanted := getattr(built, argument)):
                raise TypeError(f"{argument} is {dtype or 'missing'}, and the sorter was built for {wanted or 'none'}")
        size, wanted_size = (signature.values.size if signature.values else 0 for signature in (given, built))
        if size != wanted_size:
            raise TypeError(f"values has {size} bytes for each key, and the sorter was built for {wanted_size}")
        if given.nullable and not built.nullable:
            raise TypeError("mask is given, and the sorter was built with no nulls")
        return self._handle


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
