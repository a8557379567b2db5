"""From the arguments that all functions share to a request."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._call import is_compiling, run, run_again_plainly, run_on_keys
from ._libraries import library_of
from ._operators import Function
from ._orders import flag_from, name_of_order
from ._request import Bitmap, Request, Settings, Sorted

Nans = Literal["greatest", "last", "first", "total_order"]
Nulls = Literal["first", "last"]


class Division(TypedDict, total=False):
    """What every call takes."""

    dim: int
    offsets: Any
    sizes: Any
    segment_ids: Any
    num_segments: int | None
    lengths: Any
    max_length: int | None
    check: bool


class SegmentOptions(Division, total=False):
    out: Any


class Options(SegmentOptions, total=False):
    stable: bool | None
    origin: Literal["segment", "row", "array"]
    nans: Nans | Sequence[Nans]
    nulls: Nulls | Sequence[Nulls]
    key: Function | None
    less: Function | None
    key_dtype: Any


_KINDS_OF_BOUNDS = frozenset(("offsets", "sizes", "segment_ids", "lengths"))
_OF_THE_ORDER = frozenset(("nans", "nulls", "by_position", "key", "less", "key_dtype"))
_ASCENDING, _DESCENDING = (name_of_order(down, "greatest", "last", False, None, None, None) for down in (False, True))


def refuse_unknown(options: Mapping[str, Any], known: frozenset[str]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"got an unexpected keyword argument {name!r}")


def order_of(options: Mapping[str, Any], known: frozenset[str], descending: Any, selects: bool = False) -> str:
    """A selection has more to do with NaNs than to order them."""
    if isinstance(descending, (tuple, list)) or (options and options.get("column_masks") is not None):
        raise ValueError("several directions and column_masks need a tuple of columns as keys")
    if type(descending) is not bool:
        descending = flag_from(descending, "descending" if "descending" in known else "largest")
    for option in options:
        if option in _OF_THE_ORDER or option not in known:
            break
    else:
        return _DESCENDING if descending else _ASCENDING
    refuse_unknown(options, known)
    get = options.get
    key, less = get("key"), get("less")
    name: Callable[..., str] = name_of_order
    if (key is not None or less is not None) and is_compiling():
        from .torch import namer_for

        name = namer_for(less if key is None else key)
    return name(
        descending,
        get("nans", "greatest"),
        get("nulls", "last"),
        get("by_position", False),
        key,
        less,
        get("key_dtype"),
        selects,
    )


def call(
    keys: Any,
    values: Any,
    mask: Any,
    options: Mapping[str, Any],
    order: str,
    axis: int,
    k: int | None,
    writes_keys: bool,
    positions: Any,
) -> Any:
    """Turns the arguments into a request, and its results into the form that they ask for."""
    if values is None and mask is None and type(axis) is int and (k is None or type(k) is int):
        plain, found = (order, axis, k, writes_keys, positions), None
        if len(options) == 0:
            found = run_on_keys(keys, plain)
        elif "offsets" in options and type(options["offsets"]) is not tuple and not is_compiling():
            check = options.get("check")
            if len(options) == 1 + (type(check) is bool):
                found = run_again_plainly(library_of(keys, "keys"), (keys, options["offsets"]), plain, check is False)
        if found is not None:
            return Sorted(found[0], found[1]) if writes_keys and positions is not None else found[0]

    results = run(request_of(keys, values, mask, options, order, axis, k, writes_keys, positions))
    if isinstance(values, (tuple, list)):
        first, end = int(writes_keys), int(writes_keys) + len(values)
        results = [*results[:first], tuple(results[first:end]), *results[end:]]
    if len(results) == 1:
        return results[0]
    return Sorted(results[0], results[1]) if values is None and mask is None else tuple(results)


def request_of(
    keys: Any,
    values: Any,
    mask: Any,
    options: Mapping[str, Any],
    order: str,
    axis: int,
    k: int | None,
    writes_keys: bool,
    positions: Any,
) -> Request:
    get = options.get
    segments, bounds = _segments_of(options)
    if "dim" in options:
        if axis not in (-1, options["dim"], options["dim"] + len(keys.shape), options["dim"] - len(keys.shape)):
            raise ValueError(f"axis is {axis}, and dim is {options['dim']}; give only one")
        axis = options["dim"]
    settings = Settings(
        order,
        axis,
        k,
        writes_keys,
        positions,
        get("origin", "segment"),
        segments,
        get("num_segments"),
        get("max_length"),
        _check_for(get("check") is None or flag_from(get("check"), "check"), bounds),
    )
    k_per_segment, out = get("k_per_segment"), get("out")
    return Request(
        settings,
        keys,
        () if values is None else several(values),
        bounds,
        () if k_per_segment is None else (k_per_segment,),
        None if mask is None else several(mask),
        get("fill"),
        () if out is None else _outputs(out),
    )


def _check_for(is_wanted: bool, bounds: tuple[Any, ...]) -> str:
    if len(bounds) == 0 or (is_wanted and not is_compiling()):
        return "first"
    return "on_device" if is_wanted else "vouched"


def _segments_of(options: Mapping[str, Any]) -> tuple[str, tuple[Any, ...]]:
    kind, bounds = "rows", None
    for name in options:
        if name in _KINDS_OF_BOUNDS and options[name] is not None:
            if bounds is not None:
                raise ValueError(f"{kind} and {name} cannot go together")
            kind, bounds = name, options[name]
    is_pair = kind == "offsets" and isinstance(bounds, tuple) and len(bounds) == 2
    return kind, () if bounds is None else tuple(bounds) if is_pair else (bounds,)


def several(arrays: Any) -> tuple[Any, ...]:
    return tuple(arrays) if isinstance(arrays, tuple | list) and not isinstance(arrays, Bitmap) else (arrays,)


def _outputs(out: Any) -> tuple[Any, ...]:
    """Those for a tuple of values may be a tuple too."""
    if not isinstance(out, tuple | list) or len(out) == 0:
        return (out,)
    return tuple([array for part in out for array in several(part)])
