"""A jagged tensor's lists are segments of its values."""

from collections.abc import Callable
from typing import Any

import torch

from .. import _fields
from .._fields import Call


def run_on_lists(run: Callable[[str, Call], list[Any]], function: str, call: Call) -> list[Any]:
    keys = call["keys"]
    if call.get("axis") not in (1, 1 - keys.ndim) or keys._ragged_idx != 1:
        raise ValueError("keys is jagged, so axis must be its ragged one, and that must be the second")
    if "bounds" in call or "out" in call:
        raise ValueError("keys is jagged, which cannot go with other segments or with out")

    def values_of(array: Any, field: str) -> Any:
        if field == "per_segment":
            return array
        if array.layout != torch.jagged or array.shape[1] != keys.shape[1]:
            raise ValueError(f"{_fields.argument_for(field, call)} must be jagged, with the very offsets of keys")
        return array.values()

    offsets, lengths = keys.offsets(), keys.lengths()
    bounds = [offsets] if lengths is None else [offsets[:-1], offsets[:-1] + lengths]
    division = [_fields.FORMS.index("offsets"), _fields.CHECK_ON_DEVICE, -1, -1]
    flat = {**_fields.with_arrays(call, values_of), "axis": 0, "bounds": bounds, "division": division}
    if _fields.ORIGINS[call.get("origin", 0)] == "row":
        raise ValueError("keys is jagged, so origin must be 'segment', for its lists, or 'array', for its values()")
    results = run(function, flat)
    if function in ("sort", "rank"):
        extremes = {"min_seqlen": keys._maybe_min_seqlen, "max_seqlen": keys._maybe_max_seqlen}
        return [torch.nested.nested_tensor_from_jagged(result, offsets, lengths, **extremes) for result in results]
    return [result.unsqueeze(1 + ("several" in call)) for result in results] if "keepdims" in call else results
