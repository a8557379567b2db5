"""What an array library's own functions add to a dispatch: other axes, several values, derivatives and batches.

Frameworks trace these functions, so they look at shapes and never at memory.
"""

import math
from collections.abc import Callable
from typing import Any

from . import _masks
from ._libraries import Library
from ._request import Bitmap, Request

Run = Callable[[Request], list[Any]]


def reorder(library: Library, request: Request, dispatch: Run) -> list[Any]:
    """Runs a valid request. `dispatch` takes those along the last axis, with at most one array of values."""
    settings, is_last = request.settings, request.axis == len(request.keys.shape) - 1
    if settings.positions and settings.origin == "array" and (library.traces or not is_last):
        return _counting_in_array(library, request, dispatch)
    if not is_last:
        return _along_another_axis(library, request, dispatch)
    keys_need_it = settings.writes_keys and library.has_derivative(request.keys)
    if keys_need_it or len(request.values) > 1 or any(map(library.has_derivative, request.values)):
        return by_positions(library, request, dispatch, keys_need_it)
    if library.has_derivative(request.keys):
        request = request.changed(keys=library.without_derivative(request.keys))
    return dispatch(request)


def through_flags(library: Library, request: Request, run: Run) -> list[Any]:
    """For a `run` that takes and gives no bitmaps."""
    if request.masks is None or (
        len(request.masks) > 0 and not any([isinstance(mask, Bitmap) for mask in request.masks])
    ):
        return run(request)
    results = run(request.changed(masks=(_masks.all_flags(library, request),)))
    return [*results[:-1], Bitmap(library.pack_bits(results[-1]))] if _masks.gives_bitmap(request) else results


def _along_another_axis(library: Library, request: Request, dispatch: Run) -> list[Any]:
    xp, axis, last = library.xp, request.axis, len(request.keys.shape) - 1
    made = range(len(request.result_shape) - last)  # the axes that take the place of this one

    def run(request: Request) -> list[Any]:
        moved = request.changed(
            settings=request.settings._replace(axis=-1),
            keys=xp.moveaxis(request.keys, axis, last),
            values=tuple(xp.moveaxis(array, axis, last) for array in request.values),
            masks=request.masks and tuple(xp.moveaxis(mask, axis, last) for mask in request.masks),
        )
        places = tuple(last + i for i in made), tuple(axis + i for i in made)
        return [library.dense(xp.moveaxis(result, *places)) for result in reorder(library, moved, dispatch)]

    return through_flags(library, request, run)


def _counting_in_array(library: Library, request: Request, dispatch: Run) -> list[Any]:
    xp, settings, axis, shape = library.xp, request.settings, request.axis, tuple(request.keys.shape)
    if settings.positions.endswith("32") and math.prod(shape) > 2**31:
        raise ValueError(f"positions up to {math.prod(shape) - 1} would not fit the dtype {settings.positions}")
    results = reorder(library, request.with_settings(origin="row", positions=library.index_dtype()), dispatch)
    found = results[settings.writes_keys]
    step = math.prod(shape[axis + 1 :])
    row = library.arange(math.prod(request.rows), found)
    starts = row // max(step, 1) * (shape[axis] * step) + row % max(step, 1)
    starts = xp.reshape(starts, (*shape[:axis], *[1] * (len(found.shape) - len(shape) + 1), *shape[axis + 1 :]))
    results[settings.writes_keys] = library.cast(xp.where(found < 0, found, starts + found * step), settings.positions)
    return results


def by_positions(library: Library, request: Request, dispatch: Run, gathers_keys: bool) -> list[Any]:
    """Finds the positions, and has the library gather by them. Every kind of derivative then follows from its own."""
    settings = request.settings
    plain = request.changed(keys=library.without_derivative(request.keys), values=())
    dtype = settings.positions if settings.positions in ("int32", "int64") else library.index_dtype()
    keys, positions, *mask = dispatch(plain.with_settings(positions=dtype, origin="row"))
    indices = library.cast(positions, library.index_dtype())

    results = [_gathered(library, request, request.keys, indices, keys) if gathers_keys else keys]
    results += [_gathered(library, request, array, indices, None) for array in request.values]
    if settings.positions:
        are_wanted = settings.origin == "row" or (settings.origin == "segment" and not settings.divides_rows)
        results.append(library.cast(positions, settings.positions) if are_wanted else dispatch(plain)[1])
    return results + mask


def _gathered(library: Library, request: Request, source: Any, indices: Any, unused: Any) -> Any:
    """Where no item goes, a sort leaves the source's own, and top-k has `unused` or zeros."""
    xp, rows, item = library.xp, request.rows, request.item_shape(source)
    shape, items = tuple(indices.shape), request.keys.shape[-1]
    is_unused = None if request.writes_all() else indices < 0
    if is_unused is not None and request.settings.k is None:
        indices, is_unused = xp.where(is_unused, library.arange(items, indices), indices), None
    if is_unused is not None:
        unused = library.zeros(shape + item, source.dtype, source) if unused is None else unused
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
