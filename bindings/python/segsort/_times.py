"""Dates and time spans are sorted as their counts, which are int64."""

import sys
from typing import Any

import numpy as np

from ._orders import for_times
from ._reorder import Run
from ._request import Request


def is_time(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "mM" and dtype.isnative


def _holds_times(array: Any) -> bool:
    return is_time(getattr(array, "dtype", None))


def has_times(request: Request) -> bool:
    return any(_holds_times(array) for array in (request.keys, *request.values, *request.out))


def run_on_counts(request: Request, run: Run) -> list[Any]:
    keys = request.keys
    sources = [keys] * request.settings.writes_keys + list(request.values)
    for source, array in zip(sources, request.out, strict=False):
        wanted, given = (getattr(one, "dtype", None) for one in (source, array))
        if (is_time(wanted) or is_time(given)) and wanted != given:
            raise TypeError(f"out has dtype {given}; it must be {wanted}")
    counted = request.changed(
        keys=_counts(keys),
        values=tuple(map(_counts, request.values)),
        out=(*map(_counts, request.out[: len(sources)]), *request.out[len(sources) :]),
    )
    if _holds_times(keys):
        counted = counted.with_settings(order=for_times(request.settings.order))
        counted = counted if request.fill is None else counted.changed(fill=_count_of(request.fill, keys.dtype))
    results = run(counted)
    if request.out:
        return [*request.out, *results[len(request.out) :]]
    for i, source in enumerate(sources):
        if _holds_times(source):
            results[i] = _like(source, results[i]).view(source.dtype)
    return results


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
