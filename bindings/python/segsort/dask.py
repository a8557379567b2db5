"""The package's functions on a Dask cluster. The kernels are compiled once, by the caller, and travel as a blob.

Chunks are GPU arrays, such as CuPy's, or NumPy's. Rows lie along the last axis, which must be one
chunk. Further keywords are those of `Sorter`; with no `archs`, the workers of the current client are asked for theirs.
"""

import math
import operator
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array
from dask.bag import Bag
from dask.delayed import Delayed, delayed
from distributed import get_client

from ._binding import native
from ._calls import count
from ._sorter import FunctionName, Sorter
from ._types import Grouped, QuantileMethod, RankMethod, Sampled, Sorted, Unique

__all__ = [
    "argsort",
    "group",
    "kthvalue",
    "median",
    "quantile",
    "rank",
    "sample",
    "sort",
    "sort_ragged",
    "top_p",
    "topk",
    "unique",
]


def sort(keys: da.Array, **options: Any) -> da.Array:
    """Sorts each row.

    Example:
        >>> segsort.dask.sort(dask.array.from_array(np.array([[2, 1], [4, 3]]), chunks=(1, -1))).compute().tolist()
        [[1, 2], [3, 4]]
    """
    return _map_rows(keys, "sort", options, [None])[0]


def argsort(keys: da.Array, *, dtype: Any = "int64", **options: Any) -> da.Array:
    """The positions within each row that would sort it.

    Example:
        >>> segsort.dask.argsort(dask.array.from_array(np.array([2, 1, 3]))).compute().tolist()
        [1, 0, 2]
    """
    return _map_rows(keys, "argsort", {**options, "positions_dtype": dtype}, [dtype])[0]


def topk(keys: da.Array, k: int, *, largest: bool = True, dtype: Any = "int64", **options: Any) -> Sorted[da.Array]:
    """The k largest or smallest keys of each row, and their positions.

    Example:
        >>> segsort.dask.topk(dask.array.from_array(np.array([2, 1, 3])), 2).indices.compute().tolist()
        [2, 0]
    """
    _check_rows(keys, k := count("k", k))
    options = {"descending": largest, **options, "positions_dtype": dtype}
    return Sorted(*_map_rows(keys, "topk", options, [None, dtype], [k, k], k=k))


def top_p(
    logits: da.Array,
    p: Any = None,
    k: Any = None,
    min_p: Any = None,
    temperature: Any = None,
    min_keep: Any = 1,
    joint: bool = False,
    **options: Any,
) -> da.Array:
    """The logits of each row that k, p and min_p keep. Each parameter is a number, or an array with one for each row.

    Example:
        >>> segsort.dask.top_p(dask.array.from_array(np.float32([[0, 3, 1, 2]])), 0.8).compute().tolist()
        [[-inf, 3.0, -inf, 2.0]]
    """
    given = {"p": p, "k": k, "min_p": min_p, "temperature": temperature, "min_keep": min_keep, "joint": joint}
    return _map_rows(logits, "top_p", options, [None], **given)[0]


def sample(
    logits: da.Array,
    p: Any = None,
    k: Any = None,
    min_p: Any = None,
    temperature: Any = None,
    min_keep: Any = 1,
    joint: bool = False,
    *,
    uniform: Any = None,
    seed: Any = None,
    offset: Any = None,
    dtype: Any = "int64",
    **options: Any,
) -> Sampled[da.Array]:
    """Draws one of the positions that `top_p` keeps in each row. With a seed, it or the offset must be an array.

    Example:
        >>> logits = dask.array.from_array(np.float32([[0, 3, 1, 2]]))
        >>> segsort.dask.sample(logits, 0.8, uniform=0.9).tokens.compute().tolist()
        [3]
    """
    _check_rows(logits, None)
    if seed is not None and np.size(seed) * np.size(offset) == 1 < math.prod(logits.shape[:-1]):
        raise ValueError("seed or offset must have one for each row; with two numbers, all chunks would draw alike")
    if uniform is None and seed is None:
        uniform = da.random.default_rng().random(logits.shape[:-1], "float32", chunks=logits.chunks[:-1])
    given = {"p": p, "k": k, "min_p": min_p, "temperature": temperature, "min_keep": min_keep, "joint": joint}
    given |= {"uniform": uniform, "seed": seed, "offset": offset}
    results = _map_rows(
        logits, "sample", {**options, "positions_dtype": dtype}, [dtype, "float32", "int32"], [1] * 3, **given
    )
    return Sampled(*[result[..., 0] for result in results])


def kthvalue(keys: da.Array, k: int | Sequence[int], *, dtype: Any = "int64", **options: Any) -> Sorted[da.Array]:
    """The k-th least key of each row, from 1, and its position.

    Example:
        >>> segsort.dask.kthvalue(dask.array.from_array(np.array([[5, 3, 4]])), 2).values.compute().tolist()
        [4]
    """
    return Sorted(*_select(keys, "kthvalue", {**options, "positions_dtype": dtype}, [None, dtype], k))


def quantile(keys: da.Array, q: Any, *, method: QuantileMethod = "linear", **options: Any) -> da.Array:
    """The quantiles of each row. With several q, their axis comes first.

    Example:
        >>> segsort.dask.quantile(dask.array.from_array(np.array([[4.0, 1.0, 2.0]])), [0, 0.75]).compute().tolist()
        [[1.0], [3.0]]
    """
    is_widened = method in ("linear", "midpoint") and "float" not in str(getattr(keys, "dtype", ""))
    dtype = options.get("result_dtype") or ("float64" if is_widened else None)
    return _select(keys, "quantile", {**options, "method": method}, [dtype], q)[0]


def median(keys: da.Array, *, method: QuantileMethod = "linear", **options: Any) -> da.Array:
    """The `quantile` at 0.5.

    Example:
        >>> segsort.dask.median(dask.array.from_array(np.array([[4.0, 1.0]]))).compute().tolist()
        [2.5]
    """
    return quantile(keys, 0.5, method=method, **options)


def rank(keys: da.Array, *, method: RankMethod = "ordinal", dtype: Any = None, **options: Any) -> da.Array:
    """Each item's rank in its row, from 1.

    Example:
        >>> segsort.dask.rank(dask.array.from_array(np.array([7.0, 1.0, 7.0])), method="average").compute().tolist()
        [2.5, 1.0, 2.5]
    """
    dtype = ("float64" if method == "average" else "int64") if dtype is None else dtype
    return _map_rows(keys, "rank", {**options, "method": method, "result_dtype": dtype}, [dtype])[0]


def unique(keys: da.Array, **options: Any) -> Unique[da.Array]:
    """The different keys of each row, packed, with their counts and offsets. The first two have chunks of unknown size.

    Example:
        >>> found = segsort.dask.unique(dask.array.from_array(np.array([[5, 3, 5], [8, 8, 8]]), chunks=(1, -1)))
        >>> [array.compute().tolist() for array in found]
        [[3, 5, 8], [1, 2, 3], [0, 2, 3]]
    """
    _check_rows(keys, None)
    rows = keys.rechunk(dict.fromkeys(range(1, keys.ndim), -1)) if keys.ndim > 2 else keys
    sorter = _shared_sorter(keys.dtype, "unique", options)
    found = [delayed(_unique_of_rows, pure=True)(chunk, sorter) for chunk in rows.to_delayed().ravel()]

    def joined(index: int, dtype: Any, sizes: Sequence[float]) -> da.Array:
        meta = meta_from_array(keys, ndim=1, dtype=dtype)
        return da.concatenate(
            [da.from_delayed(one[index], (size,), meta=meta) for one, size in zip(found, sizes, strict=True)]
        )

    unknown, dtype = [np.nan] * len(found), options.get("result_dtype") or "int64"
    sizes = joined(2, dtype, [size * math.prod(keys.shape[1:-1]) for size in rows.chunks[0]] if keys.ndim > 1 else [1])
    offsets = da.concatenate([da.zeros_like(sizes, shape=(1,)), sizes]).cumsum(0, dtype)
    return Unique(joined(0, keys.dtype, unknown), joined(1, dtype, unknown), offsets)


def group(
    ids: da.Array, num_groups: int, *, dtype: Any = "int64", check: bool = True, **options: Any
) -> Grouped[da.Array]:
    """For each row, the order that brings its groups together, and their offsets in that.

    Example:
        >>> found = segsort.dask.group(dask.array.from_array(np.array([[1, 0, 1]])), 2)
        >>> [array.compute().tolist() for array in found]
        [[[1, 0, 2]], [[0, 1, 3]]]
    """
    options = {**options, "positions_dtype": dtype, "num_groups": count("num_groups", num_groups)}
    return Grouped(
        *_map_rows(ids, "group", options, [dtype, dtype], [None, num_groups + 1], num_groups=num_groups, check=check)
    )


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

    Example:
        >>> lists = [dask.delayed((np.array([2.0, 1.0, 0.0]), np.array([0, 2, 3])))]
        >>> segsort.dask.sort_ragged(lists, "float64")[0].compute()[0].tolist()
        [1.0, 2.0, 0.0]
    """
    if not isinstance(partitions, Bag | Sequence):
        raise TypeError(f"partitions is a {type(partitions).__name__}; it must be a Bag or a list of Delayed")
    sorter = _shared_sorter(dtype, "sort", {**options, "offsets_dtype": offsets_dtype})
    if isinstance(partitions, Bag):
        return partitions.map(_sort_partition, sorter, max_length, check)
    return [delayed(_sort_partition, pure=True)(partition, sorter, max_length, check) for partition in partitions]


def _check_rows(keys: Any, k: int | None) -> None:
    if not isinstance(keys, da.Array):
        raise TypeError(f"keys is a {type(keys).__name__}, not a Dask array")
    if keys.ndim == 0 or keys.numblocks[-1] != 1:
        raise ValueError(f"keys has {keys.numblocks} chunks; each row must be in one, as after rechunk({{-1: -1}})")
    if k is not None and k > keys.shape[-1]:
        raise ValueError(f"k is {k}, and the rows of keys have {keys.shape[-1]} items")


def _map_rows(
    keys: Any,
    function: FunctionName,
    options: dict[str, Any],
    dtypes: list[Any],
    lengths: Sequence[int | None] = (None,),
    **given: Any,
) -> list[da.Array]:
    """Each result has a dtype and a length of its rows, or None for the keys'. The sorter's calls take what is
    `given`; each array there has an item for each row."""
    _check_rows(keys, None)
    sorter = _shared_sorter(keys.dtype, function, options)
    by_row = {name: given.pop(name) for name in list(given) if getattr(given[name], "ndim", 0) > 0}
    columns = [
        da.broadcast_to(one, keys.shape[:-1])[..., None].rechunk((*keys.chunks[:-1], 1)) for one in by_row.values()
    ]
    found = keys.map_blocks(
        _of_rows, sorter, given, list(by_row), *columns, chunks=keys.chunks, meta=meta_from_array(keys)
    )
    return [
        found.map_blocks(
            operator.getitem,
            i,
            chunks=keys.chunks if length is None else (*keys.chunks[:-1], (length,)),
            meta=meta_from_array(keys, dtype=dtype),
        )
        for i, (dtype, length) in enumerate(zip(dtypes, lengths, strict=True))
    ]


def _select(
    keys: Any, function: FunctionName, options: dict[str, Any], dtypes: list[Any], wanted: Any
) -> list[da.Array]:
    each = list(wanted) if np.ndim(wanted) else [wanted]
    results = _map_rows(keys, function, options, dtypes, [len(each)] * len(dtypes), wanted=each)
    return [da.moveaxis(result, -1, 0) if np.ndim(wanted) else result[..., 0] for result in results]


def _shared_sorter(dtype: Any, function: FunctionName, options: dict[str, Any]) -> Any:
    """One node of the graph, however many tasks use it."""
    archs = options.get("archs") or _archs_of_workers()
    return delayed(Sorter.from_blob, pure=True)(Sorter(dtype, function, **{**options, "archs": archs}).blob)


def _archs_of_workers() -> list[int]:
    try:
        client = get_client()
    except ValueError:  # the tasks will run in this process
        return _visible_archs()
    return sorted({arch for archs in client.run(_visible_archs).values() for arch in archs})


def _visible_archs() -> list[int]:
    return native.visible_archs()


def _of_rows(keys: Any, sorter: Sorter, given: dict[str, Any], names: list[str], *columns: Any) -> list[Any]:
    """Each result keeps a last axis for a row's items."""
    by_row: list[Any] = [np.asarray(column[..., 0], like=keys) for column in columns]
    found = sorter(keys, **given, **dict(zip(names, by_row, strict=True)))
    results = list(found) if isinstance(found, tuple) else [found]
    if isinstance(found, Sampled):
        return [result[..., None] for result in results]
    return [np.moveaxis(result, 0, -1) for result in results] if "wanted" in given else results


def _unique_of_rows(keys: Any, sorter: Sorter) -> tuple[Any, Any, Any]:
    values, counts, offsets = sorter(keys)
    return values, counts, offsets[1:] - offsets[:-1]


def _sort_partition(partition: tuple[Any, ...], sorter: Sorter, max_length: int | None, check: bool) -> tuple[Any, ...]:
    if not isinstance(partition, tuple) or len(partition) not in (2, 3):
        raise TypeError("each of partitions must be a tuple (keys, offsets) or (keys, offsets, values)")
    keys, offsets, *values = partition
    if not values:
        return sorter(keys, offsets=offsets, max_length=max_length, check=check), offsets
    sorted_keys, sorted_values = sorter(keys, offsets=offsets, values=values[0], max_length=max_length, check=check)
    return sorted_keys, offsets, sorted_values
