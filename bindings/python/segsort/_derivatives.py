"""Results are their sources' items, so their derivatives follow from the positions that the items came from."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _fields
from ._fields import Call
from ._shapes import Axis, Shape, around_row, axes_of_row, axis_in


class Operations(NamedTuple):
    """What differs between frameworks."""

    gather: Callable[[Any, int, Any], Any]  # an array along an axis, by indices with its other sizes
    arange: Callable[[Any, Any], Any]  # a count, beside an array
    cast: Callable[[Any, Any], Any]  # an array to the dtype of another
    moveaxis: Callable[[Any, Any, Any], Any]
    where: Callable[[Any, Any, Any], Any]
    broadcast_to: Callable[[Any, Shape], Any]


class Layout(NamedTuple):
    """All that a derivative needs of a call."""

    function: str
    shape: Shape  # of the keys
    axis: Axis
    several: bool  # the results' first axis is for several ranks
    has_unused: bool  # some places may have the position -1
    masks: list[str | None]  # of the keys that a top-k hides where they are null


def sources_of(function: str, call: Call) -> list[Any]:
    """The arrays whose items are the first results, in the same order."""
    if function in ("rank", "unique", "top_p", "group"):
        return []
    keys = [call["keys"], *call.get("columns", ())] if call.get("writes_keys", True) else []
    return [*keys, *call.get("values", ())]


def keeps_logits(call: Call) -> bool:
    """For a top-p whose logits have a derivative: whether its result is those, or else a draw."""
    if _fields.METHODS["top_p"][call["method"]] == "probabilities":
        raise ValueError("probabilities=True has no derivative: detach the logits, or take the softmax of top_p's")
    return "positions" not in call


def with_trail(
    function: str, call: Call, run: Callable[[str, Call], list[Any]], index_kind: int
) -> tuple[list[Any], Layout, list[Any]]:
    """The call's own results, and its trail: the positions in their rows or, if packed, in the array; and then any
    weights or masks."""
    at, is_weighed = len(sources_of(function, call)), _fields.interpolates(function, call)
    masks = _fields.masks_of_results(function, call) if function == "top_k" and call["order"] > 15 else []
    may_lack = _fields.omits(call) or (
        function == "select" and (call["order"] & _fields.HAS_MASKS or 0 in call["keys"].shape)
    )
    packs, has_groups = _fields.packs(function, call), _fields.form_of(call) == "groups"
    has_unused = bool(may_lack) or packs or any([field in call for field in ("bounds", "per_segment", "weights")])
    axis = axis_in(call) if call["keys"].ndim > 0 and not packs else None
    layout = Layout(function, call["keys"].shape, axis, "several" in call, has_unused, masks)

    origin, needed = _fields.ORIGINS[call.get("origin", 0)], "array" if packs else "row"
    origin = "row" if origin == "segment" and (has_groups or not _fields.divides_rows(call)) else origin
    if origin == needed and call.get("positions") in (_fields.ANY_INTEGER, index_kind):
        results = run(function, call)
        return results, layout, results[at:]
    found = run(function, {**call, "positions": index_kind, "origin": _fields.ORIGINS.index(needed)})
    results = run(function, call) if "positions" in call else found[:at] + found[at + 1 + is_weighed :]
    return results, layout, found[at:]


def terms_of(xp: Operations, layout: Layout, trail: list[Any], source: int) -> list[tuple[Any, Any]]:
    """A result is a sum of terms. Each has folded indices into the source's rows, and their factors: weights, bools
    that say where there is an item at all, or None if there is one everywhere."""
    positions = trail[0]
    if layout.function == "select" and len(trail) > 1:
        sides = [[folded(xp, layout, array[..., side], 0) for array in trail] for side in (0, 1)]
        return [(xp.where(indices < 0, 0, indices), weights) for indices, weights in sides]
    indices, factors = folded(xp, layout, positions, 0), None
    if layout.has_unused and layout.function == "sort":  # items outside every segment stay where they are
        before, after = around_row(layout.axis, tuple(layout.shape))
        own = xp.arange(layout.shape[len(before)], indices).reshape((-1, *[1] * len(after)))
        indices = xp.where(indices < 0, xp.broadcast_to(own, indices.shape), indices)
    elif layout.has_unused:
        factors = indices >= 0
        indices = xp.where(factors, indices, 0)
    if source < len(layout.masks) and layout.masks[source]:
        mask = trail[1 + len([kind for kind in layout.masks[:source] if kind])]
        if layout.masks[source] == "bitmap":
            bit = xp.arange(math.prod(positions.shape), positions)
            mask = (xp.cast(mask, bit)[bit // 8] >> bit % 8 & 1).reshape(positions.shape) != 0
        factors = folded(xp, layout, mask, 0)  # unused places are false there too
    return [(indices, factors)]


def folded(xp: Operations, layout: Layout, result: Any, item_axes: int) -> Any:
    """With one axis for all of a row's places, where the keys have the row."""
    if isinstance(layout.axis, int) and not layout.several and result.ndim - item_axes == len(layout.shape):
        return result
    before, after = around_row(layout.axis, tuple(layout.shape))
    if isinstance(layout.axis, tuple):
        return (
            xp.moveaxis(result, 0, -1).reshape((*before, len(result)))
            if layout.several
            else result.reshape((*before, 1))
        )
    shape = tuple((moved := xp.moveaxis(result, 0, len(before)) if layout.several else result).shape)
    end = len(shape) - len(after) - item_axes
    return moved.reshape((*before, math.prod(shape[len(before) : end]), *shape[end:]))


def as_rows(xp: Operations, layout: Layout, source: Any) -> Any:
    """With the keys' shape in front of its items', and one axis for each row."""
    shape, item = tuple(layout.shape), tuple(source.shape)[len(layout.shape) :]
    source = source if tuple(source.shape) == (*shape, *item) else xp.broadcast_to(source, (*shape, *item))
    if isinstance(layout.axis, int):
        return source
    axes, before = axes_of_row(layout.axis, len(shape)), around_row(layout.axis, shape)[0]
    moved = xp.moveaxis(source, tuple(axes), tuple(range(len(before), len(shape))))
    return moved.reshape((*before, math.prod([shape[i] for i in axes]), *item))


def spread(xp: Operations, array: Any, item: Shape) -> Any:
    """Indices or factors, for each element of an item."""
    return xp.broadcast_to(array.reshape((*array.shape, *[1] * len(item))), (*array.shape, *item)) if item else array


def gathered(
    xp: Operations, layout: Layout, trail: list[Any], index: int, source: Any, result: Any
) -> list[tuple[Any, Any]]:
    """The items and the factors of each term, in the shape of the result. There are none if rows are empty."""
    item, at = tuple(source.shape)[len(layout.shape) :], len(around_row(layout.axis, tuple(layout.shape))[0])
    rows = as_rows(xp, layout, source)

    def unfolded(array: Any) -> Any:
        shape = tuple(result.shape)
        if not layout.several:
            return array if array.ndim == result.ndim and isinstance(layout.axis, int) else array.reshape(shape)
        place = len(shape) - 1 if isinstance(layout.axis, tuple) else at
        return xp.moveaxis(array.reshape((*shape[1 : place + 1], shape[0], *shape[place + 1 :])), place, 0)

    if layout.has_unused and rows.shape[at] == 0:
        return []
    return [
        (
            unfolded(xp.gather(rows, at, spread(xp, indices, item))),
            None if factors is None else unfolded(spread(xp, factors, item)),
        )
        for indices, factors in terms_of(xp, layout, trail, index)
    ]
