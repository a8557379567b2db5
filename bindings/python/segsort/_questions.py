"""What segments are sorted for: kthvalue, median, quantile, rank and unique."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Unpack

import numpy as np

from . import _dtypes, _times
from ._arguments import Division, Nans, Nulls, order_of, request_of
from ._call import is_compiling, library_for, run
from ._columns import are_columns, call_on_columns
from ._libraries import library_of
from ._operators import Function
from ._orders import flag_from, require_among
from ._request import A_COLUMN, DEFAULT_DTYPE, Array, Bitmap, Request, Shape, Sorted, Unique
from ._validation import count_from

MOST_SELECTED = 16
QuantileMethod = Literal["linear", "lower", "higher", "nearest", "midpoint"]
RankMethod = Literal["ordinal", "min", "max", "dense", "average"]


class SelectOptions(Division, total=False):
    mask: Any
    nans: Nans | Literal["omit", "propagate"]
    fill: Any
    keepdims: bool


class QuantileOptions(SelectOptions, total=False):
    keepdim: bool


class KthOptions(SelectOptions, total=False):
    descending: bool
    origin: Literal["segment", "row", "array"]
    dtype: Any
    key: Function | None
    less: Function | None
    key_dtype: Any


class TieOptions(Division, total=False):
    mask: Any
    dtype: Any
    key: Function | None
    less: Function | None
    key_dtype: Any


class RankOptions(TieOptions, total=False):
    descending: bool
    nans: Nans
    nulls: Nulls


class UniqueOptions(TieOptions, total=False):
    descending: bool | Sequence[bool]
    nans: Nans | Sequence[Nans]
    nulls: Nulls | Sequence[Nulls]
    column_masks: Sequence[Any]
    size: int | None
    fill: Any


_QUANTILE_OPTIONS, _KTH_OPTIONS = QuantileOptions.__optional_keys__, KthOptions.__optional_keys__
_RANK_OPTIONS, _UNIQUE_OPTIONS = RankOptions.__optional_keys__, UniqueOptions.__optional_keys__


def kthvalue(
    keys: Array, k: int | Sequence[int], axis: int | None = -1, keepdim: bool = False, **options: Unpack[KthOptions]
) -> Sorted[Array]:
    """The k-th least key of each row or segment, from 1, and its position, as in `torch.kthvalue`.

    Of equal keys the earlier counts as less. NaNs are greatest, unless `nans` says otherwise. A segment with fewer
    keys gives `fill` and the position -1. Several k, and the other arguments, are as in `quantile` and `argsort`.
    """
    ranks, is_scalar = _numbers_in(k, "k")
    for number in ranks:
        if isinstance(number, float):
            raise TypeError("k is a float, not an integer")
        if not 1 <= number <= 2**40:
            raise ValueError(f"k is {number}; it must be from 1 to 2**40")
    request = _asking(keys, axis, options, _KTH_OPTIONS, True, len(ranks), _dtype_in(options))
    wanted = tuple([float(operator.index(number) - 1) for number in ranks])
    request = request.with_settings(question="select", method="ranks", wanted=wanted)
    keeps = flag_from(keepdim or options.get("keepdims"), "keepdims")
    values, indices = [_reduced(result, keys, axis, request, is_scalar, keeps) for result in run(request)]
    return Sorted(values, indices)


def quantile(
    keys: Array, q: Any, axis: int | None = -1, *, method: QuantileMethod = "linear", **options: Unpack[QuantileOptions]
) -> Array:
    """The quantiles of each row or segment, as in `numpy.quantile`, with no full sort.

    The axis is dropped or, if rows have segments, has one result for each. With several q, their axis comes first.
    Interpolating methods give floats of the keys' dtype, or of the widest that the library has; the others give keys.

    Args:
        q: A number from 0 to 1, or up to 16 of them. An array of them is read on the host.
        axis: Or `dim`. With None, all keys are one row.
        mask: Which keys are valid, as in `sort`. The others are left out.
        nans: With "propagate", the default, a NaN makes its segment's result NaN. "omit" leaves them out, and the
            orders of `sort` count them as keys.
        fill: What a segment with no keys gives: by default NaN, or 0 where the result is an integer.
        keepdims: Or `keepdim`. Leave the axis of whole rows, with a length of 1.

    The arguments for segments are those of `sort`.
    """
    require_among("method", method, ("linear", "lower", "higher", "nearest", "midpoint"))
    fractions, is_scalar = _numbers_in(q, "q")
    for number in fractions:
        if not 0 <= number <= 1:
            raise ValueError(f"q is {number}; it must be from 0 to 1")
    interpolates = method in ("linear", "midpoint")
    request = _asking(keys, axis, {"nans": "propagate", **options}, _QUANTILE_OPTIONS, not interpolates, len(fractions))
    wanted, result = tuple([float(number) for number in fractions]), DEFAULT_DTYPE if interpolates else None
    request = request.with_settings(question="select", method=method, wanted=wanted, result=result)
    keeps = flag_from(options.get("keepdim") or options.get("keepdims"), "keepdims")
    found: Array = _reduced(run(request)[0], keys, axis, request, is_scalar, keeps)
    return found


def median(
    keys: Array, axis: int | None = -1, *, method: QuantileMethod = "linear", **options: Unpack[QuantileOptions]
) -> Array:
    """The `quantile` at 0.5. As in NumPy, it lies between two middle keys; `method="lower"` gives PyTorch's."""
    return quantile(keys, 0.5, axis, method=method, **options)


def rank(
    keys: Array, axis: int | None = -1, *, method: RankMethod = "ordinal", **options: Unpack[RankOptions]
) -> Array:
    """Each item's rank in its row or segment, from 1, with SciPy's methods for ties. Items outside every segment get 0.

    Both zeros are equal, and so are all NaNs and all nulls. `dtype` is a 32- or 64-bit integer or float: by default the
    one that the library indexes with, and for "average" its widest float. The other arguments are those of `sort`.
    """
    require_among("method", method, ("ordinal", "min", "max", "dense", "average"))
    request = _asking(keys, axis, options, _RANK_OPTIONS, False)
    found: Array = run(request.with_settings(question="rank", method=method, result=_dtype_in(options)))[0]
    return found


def unique(keys: Any, axis: int | None = -1, **options: Unpack[UniqueOptions]) -> Any:
    """The different keys of each row or segment, in order, with their counts and new offsets.

    All rows' segments are packed into flat arrays. Keys are equal as in `rank`, and the first of them stands for all.
    With `mask`, the keys' mask comes fourth. `keys` may be a tuple of columns, of up to 128 bits in all.

    Args:
        size: The length of the results, so that the call need not wait for their count; `jax.jit` and `vmap` need it.
            Keys past it are left out, though the offsets count them. Places that are left over have the count 0.
        fill: The key for those places. By default it is the worst for the direction, as in `topk`.
        dtype: Of the counts and offsets.

    The other arguments are those of `sort`.
    """
    size = options.get("size")
    size = None if size is None else count_from(size, "size", 0)
    asked = {"question": "unique", "result": _dtype_in(options), "size": None if size is None else max(size, 1)}

    def completed(request: Request) -> Request:
        return _along(axis, request, options).with_settings(**asked)

    if are_columns(keys):
        mask, descending, along = options.get("mask"), options.get("descending", False), _axis_for(axis, options)
        results = call_on_columns(
            keys, None, mask, options, _UNIQUE_OPTIONS, descending, along, None, True, None, completed
        )
    else:
        results = run(_asking(keys, axis, options, _UNIQUE_OPTIONS, True).with_settings(**asked))
    values, counts, offsets, *masks = results
    if size is None or size == 0:
        count = library_for(offsets, "keys").last_of(offsets) if size is None else 0
        values, counts, *masks = [_first(count, result) for result in (values, counts, *masks)]
    return (values, counts, offsets, *masks) if masks else Unique(values, counts, offsets)


def _first(count: Any, result: Any) -> Any:
    if isinstance(result, Bitmap):
        return Bitmap(_first((count + 31) // 32 * 4, result.bits))
    if isinstance(result, tuple):
        return tuple([None if one is None else _first(count, one) for one in result])
    return _rearranged(result, lambda array: library_for(array, "keys").first(count, array))


def _dtype_in(options: Mapping[str, Any]) -> Any:
    return DEFAULT_DTYPE if options.get("dtype") is None else options["dtype"]


def _asking(
    keys: Any,
    axis: int | None,
    options: Mapping[str, Any],
    known: frozenset[str],
    writes_keys: bool,
    k: int | None = None,
    positions: Any = None,
) -> Request:
    order, mask = order_of(options, known, options.get("descending", False), k is not None), options.get("mask")
    request = request_of(keys, None, mask, options, order, _axis_for(axis, options), k, writes_keys, positions)
    return _along(axis, request, options)


def _axis_for(axis: int | None, options: Mapping[str, Any]) -> int:
    if options.get("dim", 0) is None:
        raise TypeError("dim is None; for all keys as one row, give axis=None")
    return -1 if axis is None else axis


def _along(axis: int | None, request: Request, options: Mapping[str, Any]) -> Request:
    """No axis makes one row of all keys."""
    if axis is not None:
        return request
    if request.bounds or "dim" in options:
        raise ValueError("axis is None, which cannot go with segments or dim")
    flags = [mask for mask in request.masks or () if not isinstance(mask, Bitmap)]
    for name, array in [(A_COLUMN, one) for one in request.values] + [("mask", one) for one in flags]:
        if tuple(array.shape) != tuple(request.keys.shape):
            raise ValueError(f"{name} has shape {tuple(array.shape)}, and keys has {tuple(request.keys.shape)}")
    return request.map_inputs(lambda array: _reshaped(array, 0, (math.prod(array.shape),)))


def _numbers_in(given: Any, argument: str) -> tuple[list[Any], bool]:
    """And whether it is one alone."""
    is_scalar = isinstance(given, int | float) or not (
        isinstance(given, list | tuple | range) or getattr(given, "ndim", 0) > 0
    )
    several = [given] if is_scalar else given
    count = several.shape[0] if hasattr(several, "shape") else len(several)
    if count > MOST_SELECTED:
        raise ValueError(f"{argument} has {count} numbers; the limit is {MOST_SELECTED}")
    numbers = [_on_host(one, argument) for one in several]
    for number in numbers:
        if not isinstance(number, int | float) and type(number).__name__ not in ("SymInt", "SymFloat"):
            raise TypeError(f"{argument} has a {type(number).__name__}; it must be a number, or a list of them")
    return numbers, is_scalar


def _on_host(number: Any, argument: str) -> Any:
    """A float32 stands for its shortest decimal, as it was typed. Widened, 0.7 would be less, and take another key."""
    if isinstance(number, int | float) or not hasattr(number, "item") or number.ndim > 0:
        return number
    if not library_of(np.asarray(number) if isinstance(number, np.generic) else number, argument).has_contents(number):
        raise TypeError(f"{argument} is traced; it must be known when the function is")
    return float(str(np.float32(number.item()))) if _dtypes.name_of(number.dtype) == "float32" else number.item()


def _reduced(result: Any, keys: Any, axis: int | None, request: Request, is_scalar: bool, keeps_axis: bool) -> Any:
    """A selection gives an axis for its ranks in place of the rows', after any for segments."""
    own = request.settings.axis % len(request.keys.shape)
    divides_rows = len(result.shape) > len(request.keys.shape)
    of_ranks, shape = own + int(divides_rows), tuple(result.shape)
    rest = shape[:of_ranks] + shape[of_ranks + 1 :]
    if keeps_axis and not divides_rows:
        rest = (1,) * len(keys.shape) if axis is None else (*rest[:own], 1, *rest[own:])
    reshaped = _reshaped(result, of_ranks, rest if is_scalar else (shape[of_ranks], *rest))
    return library_for(reshaped, "keys").as_result(reshaped)


def _reshaped(array: Any, first_axis: int, shape: Shape) -> Any:
    def rearrange(array: Any) -> Any:
        library = library_for(array, "keys")
        return library.xp.reshape(library.moveaxis(array, first_axis, 0) if first_axis else array, shape)

    return _rearranged(array, rearrange)


def _rearranged(array: Any, rearrange: Callable[[Any], Any]) -> Any:
    return rearrange(array) if is_compiling() else _times.rearranged(array, rearrange)
