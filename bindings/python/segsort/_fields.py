"""A call is a dict of the fields of arrays/call.h that it sets. These are the numbers that they hold."""

from collections.abc import Callable
from typing import Any

import numpy as np

Call = dict[str, Any]

# An array as the compiled module takes it: its address, its dtype's name and size, its shape, its strides in bytes or
# None if it is dense, its device, and anything that must live meanwhile.
View = tuple[Any, ...]
HOST = -1

# Each word stands for its place.
FUNCTIONS = ("sort", "top_k", "select", "rank", "unique", "top_p", "group")
NANS = ("greatest", "last", "first", "total_order", "omit", "propagate")
NULLS = ("not_nullable", "first", "last")
ORIGINS = ("segment", "row", "array")
FORMS = ("offsets", "sizes", "segment_ids", "groups", "lengths")
METHODS = {
    "select": ("ranks", "lower", "higher", "nearest", "linear", "midpoint", "inverted_cdf"),
    "rank": ("ordinal", "min", "max", "dense", "average"),
    "top_p": ("logits", "probabilities"),
}
CHECK_FIRST, CHECK_ON_DEVICE, VOUCHED_FOR, ONLY_CHECK = range(4)

# Of positions and other results. The last two are the widest that the library has, or the dtype of `out`.
KINDS = {"int32": 4, "int64": 5, "uint32": 9, "uint64": 10, "float16": 12, "bfloat16": 13, "float32": 14, "float64": 15}
ANY_INTEGER, ANY_FLOAT = -1, -2

# The order has seven bits for each column: the direction, the NaNs' place, the nulls' place, and this.
ORDER_BITS, HAS_MASKS = 7, 64
BY_POSITION, ANY_ORDER = 1 << 56, 1 << 57

# Of top-p. "given" has two bits for each, and then one for `joint`, and one that says that many segments share a seed.
PARAMETERS = ("p", "min_p", "temperature", "uniform", "k", "min_keep", "seed", "offset")
AS_NUMBER, AS_ARRAY, JOINT, ONE_SEED = 1, 2, 1 << 16, 1 << 17

LISTS_OF_ARRAYS = ("columns", "values", "bounds", "per_segment", "masks", "weights", "wanted", "out")


def order_of(descending: bool, nans: str, nulls: str) -> int:
    return int(descending) + 2 * NANS.index(nans) + 16 * NULLS.index(nulls)


def interpolates(function: str, call: Call) -> bool:
    return function == "select" and METHODS[function][call["method"]] in ("linear", "midpoint")


def has_one_for_each_segment(function: str, call: Call) -> bool:
    """Whether the results have no axis for a segment's places."""
    return function == "select" or (function == "top_p" and "positions" in call)


def packs(function: str, call: Call) -> bool:
    """Whether all rows' results lie end to end, with offsets."""
    return function == "unique" or (function == "top_k" and "result" in call)


def omits(call: Call) -> bool:
    return NANS[call["order"] >> 1 & 7] == "omit"


def form_of(call: Call) -> str | None:
    return FORMS[call["division"][0]] if "bounds" in call else None


def divides_rows(call: Call) -> bool:
    return "bounds" in call and FORMS[call["division"][0]] != "lengths"


def masks_of_results(function: str, call: Call) -> list[str | None]:
    """For each column whose keys are written: "flags", "bitmap" or None."""
    if function in ("select", "rank", "top_p", "group") or not call.get("writes_keys", True):
        return []
    if function == "top_k" and "result" in call:
        return [None]
    places = call.get("mask_places", [-1, -1] * len(call.get("masks", ())))
    with_flags = [places[i] for i in range(0, len(places), 2) if places[i + 1] < 0]
    return [
        ("flags" if column in with_flags or -1 in with_flags else "bitmap")
        if call["order"] >> ORDER_BITS * column & HAS_MASKS
        else None
        for column in range(1 + len(call.get("columns", ())))
    ]


def arrays_in(call: Call) -> list[tuple[str, Any]]:
    """Each after its field."""
    return [("keys", call["keys"]), *[(field, array) for field in LISTS_OF_ARRAYS for array in call.get(field, ())]]


def with_arrays(call: Call, convert: Callable[[Any, str], Any]) -> Call:
    """`convert` takes an array and its field, in the order of `arrays_in`."""
    keys = convert(call["keys"], "keys")
    lists = {field: [convert(array, field) for array in call[field]] for field in LISTS_OF_ARRAYS if field in call}
    return {**call, "keys": keys, **lists}


def is_of_rows(field: str, call: Call) -> bool:
    """Whether its arrays start with the axes of the rows, and not with all those of the keys."""
    return field == "per_segment" or (field == "bounds" and form_of(call) != "groups")


def argument_for(field: str, call: Call) -> str:
    """The caller's name for it."""
    names = {"columns": "a column of keys", "masks": "mask", "wanted": "q"}
    names["per_segment"] = "a parameter" if "given" in call else "k_per_segment"
    return FORMS[call["division"][0]] if field == "bounds" else names.get(field, field)


def name_of_dtype(dtype: Any) -> str:
    """NumPy's, which all libraries use."""
    if not isinstance(dtype, np.dtype | type | str):
        return str(dtype).rpartition(".")[2]
    try:
        as_numpy = np.dtype(dtype)
    except TypeError:
        return str(dtype)
    return str(as_numpy.name) if as_numpy.isnative and as_numpy.fields is None else str(as_numpy)
