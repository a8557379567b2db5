"""The library takes the offsets of one flat array. These functions make them, on the device and with no wait."""

import math
from collections.abc import Sequence
from typing import Any

from ._libraries import Library
from ._request import Request


def begins_and_ends(offsets: Sequence[Any]) -> tuple[Any, Any]:
    return (offsets[0][..., :-1], offsets[0][..., 1:]) if len(offsets) == 1 else (offsets[0], offsets[1])


def offsets_of(library: Library, request: Request) -> Any:
    """From its sizes or ids. A negative size counts as 0."""
    xp, given, items = library.xp, request.bounds[0], request.keys.shape[-1]
    if request.settings.segments == "segment_ids":
        offsets = _offsets_of_ids(library, library.signed(given), request.settings.num_segments or 0)
    else:
        sizes = library.cast(given, library.index_dtype())
        sizes = xp.clip(
            xp.where(sizes < 0, items + 1, sizes) if library.dtype(given).startswith("u") else sizes, 0, items + 1
        )
        first = library.zeros((*sizes.shape[:-1], 1), sizes.dtype, sizes)
        offsets = library.concat([first, library.running_sum(sizes)])
        if library.itemsize(given) < library.itemsize(offsets):  # what is out of range must stay so
            offsets = xp.clip(offsets, 0, items + 1)
    return _narrowed(library, offsets, given, items)


def flattened(library: Library, request: Request) -> Request:
    """The offsets along the last axis, as those of all rows end to end."""
    xp, rows, items = library.xp, request.rows, request.keys.shape[-1]
    all_items, segments = math.prod(rows) * items, request.segments_of_row[0]

    def for_all_rows(array: Any) -> Any:
        return xp.reshape(xp.broadcast_to(array, (*rows, segments)), (math.prod(rows) * segments,))

    begins, ends = begins_and_ends([library.cast(array, library.index_dtype()) for array in request.bounds])
    is_in_row = (0 <= begins) & (begins <= ends) & (ends <= items)
    starts = xp.reshape(library.arange(math.prod(rows), begins) * items, (*rows, 1))
    bounds = [for_all_rows(starts + xp.where(is_in_row, one, 0)) for one in (begins, ends)]
    return request.changed(
        settings=request.settings._replace(axis=0, max_length=request.settings.max_length or items),
        keys=xp.reshape(request.keys, (all_items,)),
        values=tuple(xp.reshape(array, (all_items, *request.item_shape(array))) for array in request.values),
        bounds=tuple(_narrowed(library, array, request.bounds[0], all_items) for array in bounds),
        k_per_segment=tuple(map(for_all_rows, request.k_per_segment)),
    )


def _offsets_of_ids(library: Library, ids: Any, count: int) -> Any:
    xp, rows, items = library.xp, tuple(ids.shape[:-1]), ids.shape[-1]
    if not rows:
        ids = ids if count < 2**31 else library.cast(ids, "int64")
        return xp.searchsorted(library.dense(ids), library.arange(count + 1, ids, ids.dtype))
    # One search serves all rows, once each has ids of its own.
    row = xp.reshape(library.arange(math.prod(rows), ids), (*rows, 1))
    apart = xp.clip(library.cast(ids, row.dtype), -1, count) + row * (count + 2)
    return xp.searchsorted(xp.reshape(apart, (-1,)), library.arange(count + 1, ids) + row * (count + 2)) - row * items


def _narrowed(library: Library, offsets: Any, given: Any, items: int) -> Any:
    """To the caller's dtype if that is wide enough, since a Sorter is built for it."""
    return library.cast(offsets, given.dtype) if items < 2**31 - 1 else offsets
