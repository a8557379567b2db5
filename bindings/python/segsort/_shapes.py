"""The shapes of results, for frameworks whose sizes may be symbols, and calls with one more axis for vmap.

arrays/plan.cpp decides the shapes when a call runs. PyTorch's opcheck and XLA's handler compare the two.
"""

import math
from typing import Any

from . import _fields
from ._fields import Call

Shape = tuple[Any, ...]
Axis = int | tuple[int, ...] | None
_NAMES = {kind: name for name, kind in _fields.KINDS.items()} | {
    _fields.ANY_INTEGER: "int64",
    _fields.ANY_FLOAT: "float64",
}


def axis_in(call: Call) -> Axis:
    return tuple(call["axes"]) if "axes" in call else call.get("axis")


def axes_of_row(axis: Axis, ndim: int) -> list[int]:
    given = range(ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    return [i for i in range(ndim) if i in given or i - ndim in given]


def around_row(axis: Axis, shape: Shape) -> tuple[Shape, Shape]:
    """What comes before the axis that rows lie along, and after it. Several count as one, which is the last."""
    if isinstance(axis, int):
        return shape[:axis], shape[axis:][1:]
    return tuple([shape[i] for i in range(len(shape)) if i not in axes_of_row(axis, len(shape))]), ()


def arranged(function: str, call: Call, shape: Shape, segments: Any, places: Any, one: Any) -> Shape:
    """The axes of the results, given those of the keys, and those for a row's segments and for a segment's places."""
    before, after = around_row(axis := axis_in(call), shape)
    selects = _fields.has_one_for_each_segment(function, call)
    made = (segments,) if _fields.divides_rows(call) and (selects or function == "top_k") else ()
    if not selects:
        return () if axis is not None and not shape and places == 1 else (*before, *made, places, *after)
    kept = [one if i in axes_of_row(axis, len(shape)) else shape[i] for i in range(len(shape))]
    rest = kept if call.get("keepdims") and not made else (*before, *made, *after)
    return (*((places,) if call.get("several") else ()), *rest)


def results_of(function: str, call: Call) -> list[tuple[Shape, Any]]:
    """The shape and the dtype of each: that of an input, or a name."""
    keys, segments = call["keys"], _segments_of_row(call)
    before, after = around_row(axis_in(call), tuple(keys.shape))
    if _fields.packs(function, call):
        most = (
            math.prod(keys.shape) if function == "unique" else math.prod(before + after) * segments * call.get("k", 0)
        )
        shape: Shape = (call["size"] if "size" in call else most,)
    elif function == "select":
        wanted = (
            math.prod(call["wanted"][0].shape)
            if "wanted" in call
            else len(call.get("ranks") or call.get("fractions") or ())
        )
        shape = arranged(function, call, tuple(keys.shape), segments, wanted, 1)
    else:
        length = math.prod([keys.shape[i] for i in axes_of_row(axis_in(call), keys.ndim)])
        shape = arranged(
            function, call, tuple(keys.shape), segments, call.get("k", 0) if function == "top_k" else length, 1
        )

    positions = [_NAMES[call["positions"]]] if call.get("positions") else []
    if _fields.interpolates(function, call):
        dtype = str(keys.dtype).rpartition(".")[2]
        dtype = dtype if "float" in dtype and call["result"] == _fields.ANY_FLOAT else _NAMES[call["result"]]
        weights = ["float64" if dtype == "float64" else "float32"] * len(positions)
        return [(shape, dtype), *[((*shape, 2), name) for name in positions + weights]]
    if function == "top_p" and positions:
        return [(shape, name) for name in (*positions, "float32", "int32")]
    if function == "group":
        return [(shape, positions[0]), ((*before, segments + 1), positions[0])]
    has_keys = function != "rank" and call.get("writes_keys", True)
    results = [(shape, column.dtype) for column in (keys, *call.get("columns", ())) if has_keys]
    results += [((*shape, *array.shape[keys.ndim :]), array.dtype) for array in call.get("values", ())]
    results += [(shape, _NAMES[call["result"]])] if function in ("rank", "unique") else []
    results += [(shape, name) for name in positions]
    if _fields.packs(function, call):
        results.append(((math.prod(before + after) * segments + 1,), _NAMES[call["result"]]))
    if call.get("inverse"):
        results.append((tuple(keys.shape), _NAMES[call["result"]]))
    masks = {"flags": (shape, "bool"), "bitmap": (((math.prod(shape) + 31) // 32 * 4,), "uint8")}
    return results + [masks[kind] for kind in _fields.masks_of_results(function, call) if kind]


def _segments_of_row(call: Call) -> Any:
    if not _fields.divides_rows(call):
        return 1
    form, bounds = _fields.FORMS[call["division"][0]], call["bounds"]
    has_one_more = form == "offsets" and len(bounds) == 1
    return call["division"][2] if form in ("segment_ids", "groups") else bounds[0].shape[-1] - int(has_one_more)


def is_flat(function: str, call: Call) -> bool:
    """Whether something counts through all rows together or serves them all, so that rows can be neither added
    nor split off."""
    has_bitmaps = "bitmap" in _fields.masks_of_results(function, call) or any(
        [offset >= 0 for offset in call.get("mask_places", ())[1::2]]
    )
    given = call.get("given", 0) >> 2 * _fields.PARAMETERS.index("seed") & 15
    numbers_rows = given & 3 == _fields.AS_NUMBER and given >> 2 != _fields.AS_ARRAY
    is_one = _fields.packs(function, call) or "wanted" in call
    return is_one or numbers_rows or has_bitmaps or _fields.ORIGINS[call.get("origin", 0)] == "array"


def batched(xp: Any, call: Call, has_axis: list[bool], size: Any) -> Call:
    """A batch of calls as one. `has_axis` says which of `arrays_in` start with the batch's. It must not be flat."""
    axis, in_turn = axis_in(call), iter(has_axis)
    shape = tuple(call["keys"].shape)[has_axis[0] :]
    rows, is_one_row = sum(around_row(axis, shape), ()), axis is None or not shape

    def widened(array: Any, field: str) -> Any:
        is_batched = next(in_turn)
        is_of_rows = _fields.is_of_rows(field, call)
        if field in ("bounds", "per_segment") and _fields.divides_rows(call) and array.ndim - is_batched == 1:
            if not is_batched:
                return array  # it serves every row as it is
            count = array.shape[-1]
            if not is_of_rows:
                before, after = around_row(axis, (1,) * len(shape))
                return array.reshape((size, *before, count, *after))
            return xp.broadcast_to(array.reshape((size, *[1] * len(rows), count)), (size, *rows, count))
        own = tuple(array.shape)[is_batched:]
        leading = rows if is_of_rows else shape
        array = array.reshape((size if is_batched else 1, *[1] * (len(leading) - len(own)), *own))
        array = xp.broadcast_to(array, (size, *leading, *own[len(leading) :]))
        is_flattened = is_one_row and field != "per_segment"
        return array.reshape((size, math.prod(shape), *own[len(shape) :])) if is_flattened else array

    wide: Call = _fields.with_arrays(call, widened)
    if isinstance(axis, tuple) and not is_one_row:
        wide["axes"] = [one + (one >= 0) for one in axis]
    else:
        wide["axis"] = axis + (axis >= 0) if isinstance(axis, int) and not is_one_row else 1
    if len(wide.get("bounds", ())) == 2:
        wide["bounds"] = [
            xp.broadcast_to(one, max([tuple(b.shape) for b in wide["bounds"]], key=len)) for one in wide["bounds"]
        ]
    return wide
