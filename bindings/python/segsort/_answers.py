"""Hands a call to its keys' framework, and its results to the caller."""

import importlib
import sys
from typing import Any

from . import _eager, _fields
from ._calls import are_columns, count
from ._fields import Call
from ._types import Bitmap, Grouped, Packed, Sorted, Unique, UniqueAll

# A framework's module here is imported only once the user has imported the framework. Each has the functions `run`,
# `greatest`, `first` and `uniform`.
_FRAMEWORKS = (("torch", "Tensor", ".torch"), ("torch.fx", "Proxy", ".torch"), ("jax", "Array", ".jax"))
_by_type: dict[type, Any] = {}

# What spares a call its wait for a count.
_NEEDS = {
    "segment_ids": "segment_ids needs num_segments",
    "groups": "groups needs num_groups",
    "unique": "unique needs size",
    "top_k": "packed needs size",
}


def framework_of(array: Any) -> Any:
    compiler = sys.modules.get("torch.compiler")
    if compiler is not None and compiler.is_dynamo_compiling():  # it would watch the table, and compile again
        from . import torch

        return torch
    return _by_type.get(type(array)) or _by_type.setdefault(type(array), _find(array))


def _find(array: Any) -> Any:
    for framework, array_type, module in _FRAMEWORKS:
        if isinstance(array, getattr(sys.modules.get(framework), array_type, ())):
            return importlib.import_module(module, __package__)
    return _eager


def count_segments(call: Call) -> None:
    """Ids with no count have as many as their greatest needs."""
    if "bounds" in call and call["division"][2] == -1 and (form := _fields.FORMS[call["division"][0]]) in _NEEDS:
        greatest = framework_of(call["bounds"][0]).greatest(call["bounds"][0], _NEEDS[form])
        if type(greatest) is int and greatest >= 2**40:
            raise ValueError(f"{form} has {greatest}, which is too many; unique's inverse makes sparse ids dense")
        call["division"][2] = max(greatest, -1) + 1


def answer(function: str, call: Call, keys: Any, values: Any = None) -> Any:
    """The results take the forms of these two arguments.

    A framework gives those that the call has, in this order: keys, values, other numbers, positions, offsets,
    the inverse and masks.
    """
    if "bounds" in call:
        count_segments(call)
    results = framework_of(call["keys"]).run(function, call)
    has_positions = "positions" in call and call.get("writes_keys", True)
    if values is None and keys is call["keys"]:
        if not call["order"] & _fields.HAS_MASKS or function in ("select", "rank"):
            return Sorted(results[0], results[1]) if has_positions else results[0]
        if has_positions and "masks" in call and "mask_places" not in call:
            return results[0], results[1], results[2]
    parts, masks = _grouped(function, call, results, keys, values, int("positions" in call))
    if has_positions and values is None and not masks:
        return Sorted(parts[0], parts[1])
    return parts[0] if len(parts + masks) == 1 else tuple(parts + masks)


def answer_packed(function: str, call: Call, keys: Any, values: Any, size: Any) -> Any:
    """With no size, it waits for the count of results."""
    if size is not None:
        size = count("size", size)
        call["size"] = max(size, 1)
    if "bounds" in call:
        count_segments(call)
    results = framework_of(call["keys"]).run(function, call)
    numbers, inverses = int(function == "unique") + int("positions" in call), int("inverse" in call)
    if size is None or size == 0:
        at, first = (
            1 + len(call.get("columns", ())) + len(call.get("values", ())) + numbers,
            framework_of(results[0]).first,
        )
        found = 0 if size == 0 else framework_of(results[at]).greatest(results[at], _NEEDS[function], True)
        kinds = (
            ["items"] * at
            + ["whole"] * (1 + inverses)
            + [kind for kind in _fields.masks_of_results(function, call) if kind]
        )
        results = [
            results[i]
            if kinds[i] == "whole"
            else first((found + 31) // 32 * 4 if kinds[i] == "bitmap" else found, results[i])
            for i in range(len(kinds))
        ]
    parts, masks = _grouped(function, call, results, keys, values, numbers + 1 + inverses)
    if function == "top_k":
        return Packed(parts[0], parts[1], parts[2]) if values is None else tuple(parts)
    if numbers + inverses == 1:
        return tuple(parts + masks) if masks else Unique(parts[0], parts[1], parts[2])
    index, inverse = parts[2] if "positions" in call else None, parts[-1] if inverses else None
    return UniqueAll(parts[0], parts[1], parts[1 + numbers], index, inverse, masks[0] if masks else None)


def answer_grouped(call: Call) -> Grouped[Any]:
    count_segments(call)
    results = framework_of(call["keys"]).run("group", call)
    return Grouped(results[0], results[1])


def _grouped(
    function: str, call: Call, results: list[Any], keys: Any, values: Any, others: int
) -> tuple[list[Any], list[Any]]:
    """The keys, the values and so many others; and apart from them any mask. Proxies of torch.fx have no length."""
    kinds = _fields.masks_of_results(function, call)
    columns, carried = len(kinds), len(call.get("values", ()))
    each = [results[i] for i in range(columns + carried + others + len([kind for kind in kinds if kind]))]
    parts = [tuple(each[:columns])] if are_columns(keys) and columns else each[:columns]
    parts += [tuple(each[columns:][:carried])] if isinstance(values, (tuple, list)) else each[columns:][:carried]
    parts += each[columns + carried :][:others]
    rest = each[columns + carried + others :]
    if not rest:
        return parts, []
    masks = [None if kind is None else Bitmap(rest.pop(0)) if kind == "bitmap" else rest.pop(0) for kind in kinds]
    return parts, [tuple(masks)] if are_columns(keys) else masks
