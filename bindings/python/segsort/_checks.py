"""check=True. The device says whether the bounds are sound; only if not are they brought to the host, to say why."""

from typing import Any

import numpy as np

from ._libraries import Library
from ._request import Request, Settings
from ._segments import begins_and_ends, offsets_of


def check(library: Library, request: Request) -> None:
    """Of a request along its last axis."""
    if request.bounds and _are_suspect(library, request):
        explain(request.settings, request.keys.shape[-1], *map(library.to_host, request.bounds))


def _are_suspect(library: Library, request: Request) -> bool:
    xp, settings = library.xp, request.settings
    bounds = [library.signed(array) for array in request.bounds]
    # A number that the bounds' dtype cannot hold would be converted to it.
    most = 2**31 - 1 if library.itemsize(bounds[0]) == 4 else 2**62
    items = min(request.keys.shape[-1], most)
    if settings.segments == "lengths":
        return bool(xp.any((bounds[0] < 0) | (bounds[0] > items)))
    if settings.segments == "segment_ids":
        ids = bounds[0]
        if xp.any(ids[..., 1:] < ids[..., :-1]) | xp.any(
            (ids < 0) | (ids > min((settings.num_segments or 0) - 1, most))
        ):
            return True
    if settings.segments == "sizes" and xp.any(bounds[0] < 0):
        return True
    if settings.segments != "offsets":
        bounds = [library.signed(offsets_of(library, request))]

    begins, ends = begins_and_ends(bounds)
    faulty = (ends < begins) | (begins < 0) | (ends > items)
    if settings.max_length:
        faulty = faulty | (ends - begins > min(settings.max_length, most))
    if len(bounds) == 1:
        return bool(xp.any(faulty))
    if not xp.any(faulty) | _overlap(xp, begins, ends):
        return False
    # They may only be out of order. Empty ones go last, where they overlap nothing.
    begins, ends = (xp.where(ends > begins, one, items) for one in (begins, ends))
    order = xp.argsort(begins, axis=-1)
    return bool(xp.any(faulty) | _overlap(xp, library.gather(begins, order, -1), library.gather(ends, order, -1)))


def _overlap(xp: Any, begins: Any, ends: Any) -> Any:
    return xp.any(begins[..., 1:] < ends[..., :-1])


def explain(settings: Settings, items: int, *bounds: Any) -> None:
    """Raises for the first fault, if there is one. The bounds are NumPy's."""
    if settings.segments == "lengths":
        lengths = bounds[0].ravel()
        for row in np.flatnonzero((lengths < 0) | (lengths > items))[:1]:
            raise ValueError(f"lengths has {lengths[row]} for row {row}; it must be from 0 to {items}")
        return
    for row in np.ndindex(bounds[0].shape[:-1]):
        try:
            _explain_row(settings, items, [array[row] for array in bounds])
        except ValueError as error:
            raise ValueError(f"{error}, in row {', '.join(map(str, row))}" if row else str(error)) from None


def _explain_row(settings: Settings, items: int, bounds: list[Any]) -> None:
    if settings.segments == "sizes":
        bounds = [np.concatenate([[0], np.cumsum(bounds[0].astype(object))])]
    elif settings.segments == "segment_ids":
        bounds = [_offsets_of_ids(bounds[0], settings.num_segments or 0)]
    _explain_segments(settings, items, *begins_and_ends(bounds))


def _offsets_of_ids(ids: Any, count: int) -> Any:
    for item in np.flatnonzero((ids < 0) | (ids >= count))[:1]:
        raise ValueError(f"segment_ids has {ids[item]} at {item}, and there are {count} segments")
    for item in np.flatnonzero(ids[1:] < ids[:-1])[:1]:
        raise ValueError(f"segment_ids falls from {ids[item]} to {ids[item + 1]} at {item + 1}; it must never decrease")
    return np.searchsorted(ids, np.arange(count + 1))


def _explain_segments(settings: Settings, items: int, begins: Any, ends: Any) -> None:
    def refuse(faulty: Any, complaint: str) -> None:
        for s in faulty[:1]:
            raise ValueError(f"{settings.segments} makes segment {s} [{begins[s]}, {ends[s]}), which {complaint}")

    refuse(np.flatnonzero(ends < begins), "ends before it begins")
    refuse(np.flatnonzero((begins < 0) | (ends > items)), f"is outside the {items} keys")
    refuse(np.flatnonzero(ends - begins > (settings.max_length or items)), "is longer than max_length")
    filled = np.flatnonzero(ends > begins)
    in_order = filled[np.argsort(begins[filled], kind="stable")]
    refuse(in_order[1:][begins[in_order[1:]] < ends[in_order[:-1]]], "overlaps another")
