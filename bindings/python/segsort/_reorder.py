"""What an array library's own functions add to a dispatch: other axes, several values, derivatives and batches.

Frameworks trace these functions, so they look at shapes and never at memory.
"""

import math
from collections.abc import Callable
from typing import Any

from . import _masks
from ._gather import Run, by_positions, interpolated
from ._libraries import Library
from ._request import Bitmap, Request


def reorder(library: Library, request: Request, dispatch: Run) -> list[Any]:
    """Runs a valid request. `dispatch` takes those along the last axis, with at most one array of values."""
    settings, is_last = request.settings, request.is_along_last_axis
    if settings.positions and settings.origin == "array" and (library.traces or not is_last):
        return _counting_in_array(library, request, dispatch)
    if not is_last:
        return _along_another_axis(library, request, dispatch)
    if settings.result in ("float16", "bfloat16"):
        wider = reorder(library, request.with_settings(result="float32"), dispatch)
        return [library.cast(wider[0], settings.result)]
    keys_need_it = has_gradient(request) and library.has_derivative(request.keys)
    if keys_need_it and not settings.writes_keys:
        return interpolated(library, request, dispatch)
    room = 0 if settings.columns and not settings.columns_out else 1
    if keys_need_it or len(request.carried()) > room or any(map(library.has_derivative, request.moved())):
        return by_positions(library, request, dispatch, keys_need_it)
    if any(map(library.has_derivative, (request.keys, *request.values))):
        plain = [library.without_derivative(array) for array in (request.keys, *request.values)]
        request = request.changed(keys=plain[0], values=tuple(plain[1:]))
    return dispatch(request)


def has_gradient(request: Request) -> bool:
    """Whether some result has one with respect to the keys."""
    settings = request.settings
    return settings.question == "select" or (settings.writes_keys and settings.question != "unique")


def through_flags(library: Library, request: Request, run: Run) -> list[Any]:
    """For a `run` that takes and gives no bitmaps."""
    if request.masks is None or (
        len(request.masks) > 0 and not any([isinstance(mask, Bitmap) for mask in request.masks])
    ):
        return run(request)
    results = run(request.changed(masks=(_masks.all_flags(library, request),)))
    return [*results[:-1], Bitmap(library.pack_bits(results[-1]))] if _masks.gives_bitmap(request) else results


def _along_another_axis(library: Library, request: Request, dispatch: Run) -> list[Any]:
    axis, last = request.axis, len(request.keys.shape) - 1
    made = range(len(request.result_shape) - last)  # the axes that take the place of this one

    def run(request: Request) -> list[Any]:
        moved = request.changed(
            settings=request.settings._replace(axis=-1),
            keys=library.moveaxis(request.keys, axis, last),
            values=tuple(library.moveaxis(array, axis, last) for array in request.values),
            masks=request.masks and tuple(library.moveaxis(mask, axis, last) for mask in request.masks),
        )
        if request.settings.question == "unique":
            return reorder(library, moved, dispatch)
        places = tuple(last + i for i in made), tuple(axis + i for i in made)
        return [library.dense(library.moveaxis(result, *places)) for result in reorder(library, moved, dispatch)]

    return through_flags(library, request, run)


def _counting_in_array(library: Library, request: Request, dispatch: Run) -> list[Any]:
    xp, settings, axis, shape = library.xp, request.settings, request.axis, tuple(request.keys.shape)
    if settings.positions.endswith("32") and math.prod(shape) > 2**31:
        raise ValueError(f"positions up to {math.prod(shape) - 1} would not fit the dtype {settings.positions}")
    results = reorder(library, request.with_settings(origin="row", positions=library.index_dtype()), dispatch)
    found = results[at := len(request.sources())]
    step = math.prod(shape[axis + 1 :])
    row = library.arange(math.prod(request.rows), found)
    starts = row // max(step, 1) * (shape[axis] * step) + row % max(step, 1)
    starts = xp.reshape(starts, (*shape[:axis], *[1] * (len(found.shape) - len(shape) + 1), *shape[axis + 1 :]))
    results[at] = library.cast(xp.where(found < 0, found, starts + found * step), settings.positions)
    return results


def batched(library: Library, request: Request, flags: Request, size: int) -> Request:
    """For vmap: a batch of requests as one with an axis more. `flags` says which arrays start with that axis."""
    xp, settings = library.xp, request.settings

    def whole(array: Any, has_axis: bool) -> Any:
        return array if has_axis else xp.broadcast_to(array, (size, *array.shape))

    def each(field: str, convert: Callable[[Any, bool], Any]) -> tuple[Any, ...]:
        return tuple(map(convert, getattr(request, field) or (), getattr(flags, field) or ()))

    axis = settings.axis + (settings.axis >= 0)
    larger = request.changed(settings=settings._replace(axis=axis), keys=whole(request.keys, flags.keys))

    def by_row(array: Any, has_axis: bool) -> Any:
        if not settings.divides_rows or len(array.shape) - has_axis > 1:
            return whole(array, has_axis)
        rows, count = larger.rows, array.shape[-1]
        return xp.broadcast_to(
            xp.reshape(whole(array, has_axis), (size, *[1] * (len(rows) - 1), count)), (*rows, count)
        )

    return larger.changed(
        values=each("values", whole),
        masks=request.masks and each("masks", whole),
        bounds=each("bounds", by_row),
        k_per_segment=each("k_per_segment", by_row),
    )
