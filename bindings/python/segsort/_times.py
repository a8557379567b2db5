"""Dates and time spans are sorted as their counts, which are int64."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ._gather import Run
from ._libraries import default_library, library_of, with_functions
from ._orders import NANS, for_times, order_named, with_nans
from ._padding import NAT
from ._request import Request


def is_time(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "mM" and dtype.isnative


def _holds_times(array: Any) -> bool:
    return is_time(getattr(array, "dtype", None))


def has_times(request: Request) -> bool:
    return any(_holds_times(array) for array in (request.keys, *request.values, *request.out))


def run_on_counts(request: Request, run: Run) -> list[Any]:
    keys, settings, sources = request.keys, request.settings, request.sources()
    for source, array in zip(sources, request.out, strict=False):
        wanted, given = (getattr(one, "dtype", None) for one in (source, array))
        if (is_time(wanted) or is_time(given)) and wanted != given:
            raise TypeError(f"out has dtype {given}; it must be {wanted}")
    counted = request.changed(
        keys=_counts(keys),
        values=tuple(map(_counts, request.values)),
        out=(*map(_counts, request.out[: len(sources)]), *request.out[len(sources) :]),
        times=tuple(map(_holds_times, (keys, *request.moved()))),
    )
    if _holds_times(keys):
        if settings.question == "select":
            counted = _selecting(counted, keys.dtype)
        fill = "NaT" if request.fill is None and settings.question == "select" else request.fill
        counted = counted.with_settings(order=for_times(counted.settings.order))
        counted = counted if fill is None else counted.changed(fill=_count_of(fill, keys.dtype))
    results = run(counted)
    if request.out:
        return [*request.out, *results[len(request.out) :]]
    for i, source in enumerate(sources):
        if _holds_times(source):
            results[i] = _like(source, results[i]).view(source.dtype)
    return results


def _selecting(counted: Request, dtype: Any) -> Request:
    settings = counted.settings
    nans = order_named(settings.order).nans
    if settings.result or nans not in (*NANS, "omit"):
        raise TypeError(
            f"keys has dtype {dtype}, which needs a method that takes an item, such as 'lower', and nans='omit'"
            " to leave NaT out"
        )
    if nans != "omit":
        return counted
    masks = (*(counted.masks or ()), with_functions(counted.keys) != NAT)
    return counted.changed(masks=masks).with_settings(order=with_nans(settings.order, "last"))


def as_column(array: Any, order: str) -> Any:
    """Integers in the same order. NaT is the least count; one less wraps it round to the greatest."""
    if not _holds_times(array):
        return array
    counts, its = _counts(array), order_named(order)
    if its.nans == ("last" if its.descending else "first"):
        return counts
    return with_functions(counts) - 1


def fill_of_columns(columns: Any, fill: Any) -> Any:
    """A date or time span becomes its count, if that is the same for every column."""
    if not isinstance(fill, str | np.datetime64 | np.timedelta64) or not all(map(_holds_times, columns)):
        return fill
    counts = {_count_of(fill, column.dtype) for column in columns}
    return counts.pop() if len(counts) == 1 else fill


def rearranged(array: Any, rearrange: Callable[[Any], Any]) -> Any:
    """For a function that needs an array library, which an array of Numba's lacks."""
    if library_of(array, "keys").xp is not None:
        return rearrange(array)
    changed = default_library().dense(rearrange(with_functions(_counts(array))))
    return _like(array, changed).view(array.dtype) if _holds_times(array) else changed


def _counts(array: Any) -> Any:
    return array.view(np.int64) if _holds_times(array) else array


def _count_of(fill: Any, dtype: Any) -> int:
    try:
        return int(np.array(fill, dtype).view(np.int64))
    except (TypeError, ValueError) as error:
        raise TypeError(f"fill is {fill!r}, and keys has dtype {dtype}") from error


def _like(source: Any, result: Any) -> Any:
    """CuPy makes the results for Numba's arrays, and has no such dtypes."""
    return result if type(result) is type(source) or isinstance(result, np.ndarray) else _to_numba(result)


def _to_numba(array: Any) -> Any:
    return sys.modules["numba.cuda"].as_cuda_array(array)
