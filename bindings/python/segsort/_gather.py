"""Results that the array library gathers by positions, so that every kind of derivative follows from its own."""

import math
from collections.abc import Callable
from typing import Any

from . import _masks, _padding
from ._libraries import Library
from ._orders import order_named
from ._request import Request

Run = Callable[[Request], list[Any]]


def by_positions(library: Library, request: Request, dispatch: Run, gathers_keys: bool) -> list[Any]:
    settings = request.settings
    plain = request.changed(
        keys=library.without_derivative(request.keys),
        values=tuple([library.without_derivative(array) for array in request.ordering()]),
        fill=None if settings.columns else request.fill,
    ).with_settings(columns_out=0)
    dtype = settings.positions if settings.positions in ("int32", "int64") else library.index_dtype()
    is_flat = settings.question == "unique"
    found = dispatch(plain.with_settings(positions=dtype, origin="array" if is_flat else "row"))
    indices = library.cast(found[at := int(settings.writes_keys)], library.index_dtype())
    if is_flat:
        flat = request.map_inputs(lambda array: library.xp.reshape(library.without_derivative(array), (-1,)))
        request = flat.with_settings(axis=0)

    results = [_gathered(library, request, request.keys, indices, found[0])] if gathers_keys else found[:at]
    if gathers_keys and request.fills_nulls():
        results[0] = library.where(_masks.as_flags(library, found[-1], tuple(indices.shape)), results[0], found[0])
    results += [_moved(library, request, i, indices) for i in range(len(request.moved()))]
    if settings.positions:
        are_wanted = settings.origin == "row" or (settings.origin == "segment" and not settings.divides_rows)
        results.append(library.cast(found[at], settings.positions) if are_wanted else dispatch(plain)[at])
    return results + found[at + 1 :]


def interpolated(library: Library, request: Request, dispatch: Run) -> list[Any]:
    """The dispatch's own quantiles, plus a zero that has the derivative of their two neighbours, by their weights."""
    xp, exact = library.xp, dispatch(request.changed(keys=library.without_derivative(request.keys)))[0]

    def neighbour(method: str) -> Any:
        its = request.changed(fill=None).with_settings(method=method, result=None, writes_keys=True)
        return library.cast(by_positions(library, its, dispatch, True)[0], exact.dtype)

    low, high = neighbour("lower"), neighbour("higher")
    at_low, at_high = library.without_derivative(low), library.without_derivative(high)
    weight = library.cast(_weights(library, request, dispatch), exact.dtype)
    change = (1 - weight) * (low - at_low) + weight * (high - at_high)
    return [exact + xp.where(xp.isfinite(at_low) & xp.isfinite(at_high), change, 0)]


def _weights(library: Library, request: Request, dispatch: Run) -> Any:
    """Of the higher neighbours. They follow from each segment's count of keys, so consecutive integers show them."""
    keys, counts = library.without_derivative(request.keys), _masks.all_flags(library, request)
    counts = counts & ~library.xp.isnan(keys) if order_named(request.settings.order).nans == "omit" else counts
    numbered = request.changed(
        keys=library.running_sum(library.cast(counts, library.index_dtype())), masks=(counts,), fill=None
    )
    between = dispatch(numbered.with_settings(result=library.widest_float()))[0]
    lower = dispatch(numbered.with_settings(method="lower", result=None, writes_keys=True))[0]
    return library.xp.nan_to_num(between - library.cast(lower, between.dtype))  # where there are no keys


def _moved(library: Library, request: Request, index: int, indices: Any) -> Any:
    source, columns = request.moved()[index], request.columns()
    flags = columns[index].flags if index < len(columns) and request.settings.k is not None else None
    if not request.packs() or (request.writes_all() and flags is None):
        return _gathered(library, request, source, indices, None)
    is_column = index < len(columns)
    number = (
        _padding.for_keys(library, request)[index][0] if is_column else _padding.for_values(library, request, index)
    )
    shape = tuple(indices.shape) + request.item_shape(source)
    padding = library.full(shape, number, source) if number else library.zeros(shape, source.dtype, source)
    result = _gathered(library, request, source, indices, padding)
    if flags is None:
        return result
    are_valid = _gathered(library, request, flags, indices, library.zeros(shape, "bool", flags))
    return library.where(are_valid, result, padding)


def _gathered(library: Library, request: Request, source: Any, indices: Any, unused: Any) -> Any:
    """Where no item goes, a sort leaves the source's own, and packed results have `unused`."""
    xp, rows, item = library.xp, request.rows, request.item_shape(source)
    shape, items = tuple(indices.shape), request.keys.shape[-1]
    is_unused = None if request.writes_all() else indices < 0
    if is_unused is not None and not request.packs():
        indices, is_unused = xp.where(is_unused, library.arange(items, indices), indices), None
    if is_unused is not None:
        if items == 0:
            return unused
        indices = xp.where(is_unused, 0, indices)

    in_rows, ones = (*rows, math.prod(shape[len(rows) :])), (1,) * len(item)
    spread = xp.broadcast_to(xp.reshape(indices, in_rows + ones), in_rows + item) if item else indices
    if len(shape) == len(in_rows):
        result = library.gather(source, spread, len(rows))
    else:
        result = xp.reshape(library.gather(source, xp.reshape(spread, in_rows + item), len(rows)), shape + item)
    return result if is_unused is None else library.where(xp.reshape(~is_unused, shape + ones), result, unused)
