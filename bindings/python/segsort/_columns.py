"""Several columns of keys. A request has them twice: as what orders the items, and among the values that are moved."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _masks, _times
from ._arguments import refuse_unknown, request_of, several
from ._call import is_compiling, library_for, run
from ._orders import flag_from, name_of_order
from ._request import Bitmap, Request, Sorted
from ._validation import check_mask

MOST_COLUMNS = 8


def are_columns(keys: Any) -> bool:
    return isinstance(keys, (tuple, list)) and len(keys) > 0 and not isinstance(keys[0], int | float | list | tuple)


def call_on_columns(
    columns: Any,
    values: Any,
    mask: Any,
    options: Mapping[str, Any],
    known: frozenset[str],
    descending: Any,
    axis: int,
    k: int | None,
    writes_keys: bool,
    positions: Any,
    completed: Callable[[Request], Request] = lambda request: request,
) -> Any:
    """As `call` of _arguments.py. `completed` may make the request another question, before it runs."""
    refuse_unknown(options, known)
    count, by_position = len(columns), options.get("by_position", False)
    if count > MOST_COLUMNS:
        raise ValueError(f"keys has {count} columns; the limit is {MOST_COLUMNS}")
    if any([options.get(name) is not None for name in ("key", "less", "key_dtype")]):
        raise ValueError("key and less cannot go with several columns")
    direction = "descending" if k is None else "largest"
    directions = [flag_from(one, direction) for one in _for_each(descending, count, direction)]
    nans = _for_each(options.get("nans", "greatest"), count, "nans")
    nulls = _for_each(options.get("nulls", "last"), count, "nulls")
    given = _for_each(options.get("column_masks"), count, "column_masks")
    given = [(() if own is None else several(own)) + (() if mask is None else several(mask)) for own in given]
    flags = [_flags_of(masks, columns[0]) for masks in given]

    names, ordering = [], []
    for i in range(count):
        name = name_of_order(directions[i], nans[i], nulls[i], by_position, None, None, None)
        names += [name] if flags[i] is None else [name, "mask"]
        ordering.append(columns[i] if is_compiling() else _times.as_column(columns[i], name))
        ordering += [] if flags[i] is None else [flags[i]]

    carried = () if values is None else several(values)
    with_masks = [i for i in range(count) if writes_keys and flags[i] is not None]
    moved = (*columns, *carried) if writes_keys else ()
    request = request_of(ordering[0], (*ordering[1:], *moved), None, options, names[0], axis, k, False, positions)
    if request.fill is not None and not is_compiling():
        request = request.changed(fill=_times.fill_of_columns(columns, request.fill))
    are_as_given = len(ordering) == count and all([ordering[i] is columns[i] for i in range(count)])
    columns_out = count if writes_keys and k is None and are_as_given else 0
    request = request.with_settings(columns=",".join(names), columns_out=columns_out)
    results, sorted_flags = _run_with_flags(request, [flags[i] for i in with_masks], completed)
    if not writes_keys:
        return results[0]
    masks: list[Any] = [None] * count
    for i, found in zip(with_masks, sorted_flags, strict=True):
        gives_bitmap = all([isinstance(one, Bitmap) for one in given[i]])
        masks[i] = Bitmap(library_for(found, "mask").pack_bits(found)) if gives_bitmap else found
    rest = [tuple(results[count:])] if isinstance(values, tuple | list) else results[count:]
    if not with_masks and values is None and len(rest) <= 1:
        return Sorted(tuple(results[:count]), rest[0]) if rest else tuple(results)
    return (tuple(results[:count]), *rest, *([tuple(masks)] if with_masks else []))


def _run_with_flags(
    request: Request, flags: list[Any], completed: Callable[[Request], Request]
) -> tuple[list[Any], list[Any]]:
    """They move as more values do. But `out` has no arrays for them, so with that they take a sort of their own."""
    if flags and request.out:
        with_flags = request.changed(values=(*request.values, *flags), out=())
        sorted_flags = run(with_flags.with_settings(positions=None))[-len(flags) :]  # first: `out` may be the input
        return run(request), sorted_flags
    results, first = run(completed(request.changed(values=(*request.values, *flags)))), len(request.moved())
    return results[:first] + results[first + len(flags) :], results[first : first + len(flags)]


def _for_each(given: Any, count: int, argument: str) -> list[Any]:
    given = given.tolist() if isinstance(given, np.ndarray) and argument != "column_masks" else given
    if not isinstance(given, tuple | list) or isinstance(given, Bitmap):
        return [given] * count
    if len(given) != count:
        raise ValueError(f"{argument} has {len(given)} items, and keys has {count} columns")
    return list(given)


def _flags_of(masks: tuple[Any, ...], keys: Any) -> Any:
    """Of the items that all of them say are valid; none if there are no masks."""
    flags = None
    for mask in masks:
        library = library_for(mask.bits if isinstance(mask, Bitmap) else mask, "mask")
        check_mask(library, mask, tuple(keys.shape))
        own = _masks.as_flags(library, mask, tuple(keys.shape))
        flags = own if flags is None else flags & own
    return flags
