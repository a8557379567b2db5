"""Sorts on a Dask cluster. The kernels are compiled once, by the caller, and travel to the workers as a blob.

Chunks must be GPU arrays, such as CuPy's, or NumPy's on the simulator. Further keywords are those of `Sorter`; with no
`archs`, the workers of the current client are asked for theirs.
"""

import operator
from collections.abc import Sequence
from typing import Any, Literal

import dask.array as da
from dask.array.utils import meta_from_array
from dask.bag import Bag
from dask.delayed import Delayed, delayed
from distributed import get_client

from ._devices import visible_archs
from ._request import Sorted
from ._sorter import Sorter
from ._validation import count_from

__all__ = ["argsort", "sort", "sort_ragged", "topk"]


def sort(keys: da.Array, **options: Any) -> da.Array:
    """Sorts along the last axis, which must be one chunk."""
    return _map_rows(keys, "sort", options, keys.dtype)


def argsort(keys: da.Array, *, dtype: Any = "int64", **options: Any) -> da.Array:
    """The positions within each row that would sort it."""
    return _map_rows(keys, "argsort", {**options, "positions_dtype": dtype}, dtype)


def topk(keys: da.Array, k: int, *, largest: bool = True, dtype: Any = "int64", **options: Any) -> Sorted[da.Array]:
    """The k largest or smallest keys of each row, and their positions."""
    options = {"descending": largest, **options, "positions_dtype": dtype}
    pairs = _map_rows(keys, "topk", options, keys.dtype, count_from(k, "k", 0))
    metas = (meta_from_array(keys), meta_from_array(keys, dtype=dtype))
    return Sorted(*(pairs.map_blocks(operator.getitem, i, meta=meta) for i, meta in enumerate(metas)))


def sort_ragged(
    partitions: Bag | Sequence[Delayed],
    dtype: Any,
    *,
    offsets_dtype: Any = "int64",
    max_length: int | None = None,
    check: bool = True,
    **options: Any,
) -> Any:
    """Sorts the segments of each partition of a Bag or a list of Delayed, and returns the same kind of collection.

    A partition is a tuple (keys, offsets), or with `values_dtype` (keys, offsets, values), and so is its result.
    """
    if not isinstance(partitions, Bag | Sequence):
        raise TypeError(f"partitions is a {type(partitions).__name__}; it must be a Bag or a list of Delayed")
    sorter = _shared_sorter(dtype, "sort", {**options, "offsets_dtype": offsets_dtype})
    if isinstance(partitions, Bag):
        return partitions.map(_sort_partition, sorter, max_length, check)
    return [delayed(_sort_partition, pure=True)(partition, sorter, max_length, check) for partition in partitions]


def _map_rows(
    keys: Any, function: Literal["sort", "argsort", "topk"], options: dict[str, Any], dtype: Any, k: int | None = None
) -> da.Array:
    if not isinstance(keys, da.Array):
        raise TypeError(f"keys is a {type(keys).__name__}, not a Dask array")
    if keys.ndim == 0 or keys.numblocks[-1] != 1:
        raise ValueError(f"keys has {keys.numblocks} chunks; each row must be in one, as after rechunk({{-1: -1}})")
    if k is not None and k > keys.shape[-1]:
        raise ValueError(f"k is {k}, and the rows of keys have {keys.shape[-1]} items")
    chunks = keys.chunks if k is None else (*keys.chunks[:-1], (k,))
    sorter = _shared_sorter(keys.dtype, function, options)
    result: da.Array = keys.map_blocks(_sort_rows, sorter, k, chunks=chunks, meta=meta_from_array(keys, dtype=dtype))
    return result


def _shared_sorter(dtype: Any, function: Literal["sort", "argsort", "topk"], options: dict[str, Any]) -> Any:
    """One node of the graph, however many tasks use it."""
    archs = options.get("archs") or _archs_of_workers()
    return delayed(Sorter.from_blob, pure=True)(Sorter(dtype, function, **{**options, "archs": archs}).blob)


def _archs_of_workers() -> list[int]:
    try:
        client = get_client()
    except ValueError:  # the tasks will run in this process
        return visible_archs()
    return sorted({arch for archs in client.run(visible_archs).values() for arch in archs})


def _plain(array: Any) -> Any:
    """The chunks of a sliced array are views, and one that came in a message may lie anywhere in it."""
    if hasattr(array, "contiguous"):
        return array.contiguous()
    flags = getattr(array, "flags", None)
    return array if flags is None or (flags.c_contiguous and getattr(flags, "aligned", True)) else array.copy(order="C")


def _sort_rows(keys: Any, sorter: Sorter, k: int | None) -> Any:
    return sorter(_plain(keys), k)


def _sort_partition(partition: tuple[Any, ...], sorter: Sorter, max_length: int | None, check: bool) -> tuple[Any, ...]:
    if not isinstance(partition, tuple) or len(partition) not in (2, 3):
        raise TypeError("each of partitions must be a tuple (keys, offsets) or (keys, offsets, values)")
    keys, offsets, *values = map(_plain, partition)
    if not values:
        return sorter(keys, offsets=offsets, max_length=max_length, check=check), offsets
    sorted_keys, sorted_values = sorter(keys, offsets=offsets, values=values[0], max_length=max_length, check=check)
    return sorted_keys, offsets, sorted_values
