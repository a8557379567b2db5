"""sort, argsort and topk."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict, Unpack, overload

from ._call import is_compiling, run, run_on_keys
from ._operators import Function
from ._orders import name_of_order
from ._request import DEFAULT_DTYPE, Array, Bitmap, Request, Settings, Sorted

Nans = Literal["greatest", "last", "first", "total_order"]
Nulls = Literal["first", "last"]


class SegmentOptions(TypedDict, total=False):
    """What every call takes, a Sorter's too."""

    dim: int
    offsets: Any
    sizes: Any
    segment_ids: Any
    num_segments: int | None
    lengths: Any
    max_length: int | None
    check: bool
    out: Any


class Options(SegmentOptions, total=False):
    stable: bool | None
    origin: Literal["segment", "row", "array"]
    nans: Nans
    nulls: Nulls
    key: Function | None
    less: Function | None
    key_dtype: Any


class SortOptions(Options, total=False):
    descending: bool


class TopKOptions(Options, total=False):
    by_position: bool
    fill: Any
    k_per_segment: Any
    dtype: Any


_SORT_OPTIONS, _TOP_K_OPTIONS = SortOptions.__optional_keys__, TopKOptions.__optional_keys__
_KINDS_OF_BOUNDS = frozenset(("offsets", "sizes", "segment_ids", "lengths"))
_ASCENDING, _DESCENDING = (name_of_order(down, "greatest", "last", False, None, None, None) for down in (False, True))


@overload
def sort(keys: Array, axis: int = -1, **options: Unpack[SortOptions]) -> Array: ...
@overload
def sort(
    keys: Array, axis: int = -1, *, return_indices: Literal[True], **options: Unpack[SortOptions]
) -> Sorted[Array]: ...
@overload
def sort(
    keys: Any,
    axis: int = -1,
    *,
    values: Any = None,
    mask: Any = None,
    return_indices: bool = False,
    **options: Unpack[SortOptions],
) -> Any: ...
def sort(
    keys: Any,
    axis: int = -1,
    *,
    values: Any = None,
    mask: Any = None,
    return_indices: bool = False,
    **options: Unpack[SortOptions],
) -> Any:
    """Sorts each row or segment, stably, on the current stream of the keys' library.

    Returns the sorted keys; with `values` or `mask`, a tuple of the keys and those. Items outside every segment stay
    where they are.

    Args:
        keys: An array of bool, integers, floats, dates or time spans, with any strides.
        values: Items that go with the keys, of any dtype, or a tuple of such arrays. Further dimensions belong to one
            item, up to 256 bytes.
        mask: Which keys are valid: a bool array, a Bitmap, or a list of up to 8. A key is valid if all say so.
        return_indices: Return the positions in place of values, as torch.sort does.
        descending: Equal keys stay in input order all the same.
        axis: Or `dim`: the one that rows lie along.
        stable: Ignored, since every sort is.
        offsets: Divide each row into segments: segments + 1 integers, or a pair of begins and ends.
        sizes: Or the sizes of consecutive segments.
        segment_ids: Or each item's segment, from 0 and never decreasing.
        num_segments: With those ids. Without it, the call waits for the last of them.
        lengths: Or, for rows: how many items of each count, as an array with the other dimensions of the keys.
        max_length: A promise that no segment is longer, which saves scratch and launches.
        check: Raise for bad segments or lengths, at the cost of a wait. Otherwise a segment out of range is
            skipped, and segments that overlap lose items.
        origin: Positions count from the start of the "segment", of its "row", or of the flattened "array".
        nans: "greatest", or "first" or "last" whatever the direction, or IEEE 754's "total_order".
        nulls: Whether invalid keys go "first" or "last" (the default), whatever the direction.
        key: Order by this function of a key: Python for Numba, or C++ source that defines `key`.
        less: Or by this comparison of two, which is slower. C++ source defines `less`.
        key_dtype: What `key` returns. By default Numba infers it, and C++ must return what it takes.
        out: The array, or the pair, to write to. It may be the input. Only the places of segments are written.
    """
    if return_indices and values is not None:
        raise ValueError("return_indices and values cannot go together")
    order = _order(options, _SORT_OPTIONS, options.get("descending", False))
    return call(keys, values, mask, options, order, axis, None, True, DEFAULT_DTYPE if return_indices else None)


def argsort(
    keys: Array, axis: int = -1, *, dtype: Any = None, mask: Any = None, **options: Unpack[SortOptions]
) -> Array:
    """The positions, each within its row or segment, that would sort the keys. Places outside every segment get -1.

    `dtype` is a 32- or 64-bit integer: by default that of `out`, or the one that the library indexes with. The other
    arguments are those of `sort`.
    """
    order = _order(options, _SORT_OPTIONS, options.get("descending", False))
    result: Array = call(keys, None, mask, options, order, axis, None, False, DEFAULT_DTYPE if dtype is None else dtype)
    return result


@overload
def topk(
    keys: Array, k: int, axis: int = -1, largest: bool = True, sorted: bool = True, **options: Unpack[TopKOptions]
) -> Sorted[Array]: ...
@overload
def topk(
    keys: Any,
    k: int,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    values: Any = None,
    mask: Any = None,
    **options: Unpack[TopKOptions],
) -> Any: ...
def topk(
    keys: Any,
    k: int,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    values: Any = None,
    mask: Any = None,
    **options: Unpack[TopKOptions],
) -> Any:
    """The k largest keys of each row or segment, or with `largest=False` the smallest, and their positions.

    Of equal keys the earlier are taken. They are in order, whatever `sorted` says, or with `by_position` as in the
    input. In the results an axis of k takes the place of the rows', after one for segments if
    rows have them. A segment may be shorter, or ask for fewer through the array
    `k_per_segment`; its other places get the key `fill` and the position -1. By default that key is 0, and `out` keeps
    what it has there. With `values`, those take the place of the positions. With `mask`, the results' mask comes third.
    The other arguments are those of `sort` and `argsort`.
    """
    dtype = options.get("dtype")
    if values is not None and dtype is not None:
        raise ValueError("dtype is that of the positions, and with values there are none")
    positions = None if values is not None else DEFAULT_DTYPE if dtype is None else dtype
    if k is None:
        raise TypeError("k is a NoneType, not an integer")
    return call(keys, values, mask, options, _order(options, _TOP_K_OPTIONS, largest), axis, k, True, positions)


def refuse_unknown(options: Mapping[str, Any], known: frozenset[str]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"got an unexpected keyword argument {name!r}")


def _order(options: Mapping[str, Any], known: frozenset[str], descending: bool) -> str:
    if not options:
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
    only_keys = values is None and mask is None and len(options) == 0
    if only_keys and type(axis) is int and (k is None or type(k) is int) and not is_compiling():
        found = run_on_keys(keys, _of_rows(order, axis, k, writes_keys, positions))
        return found[0] if len(found) == 1 else Sorted(found[0], found[1])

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
        bool(get("check")),
    )
    k_per_segment, out = get("k_per_segment"), get("out")
    request = Request(
        settings,
        keys,
        () if values is None else _several(values),
        bounds,
        () if k_per_segment is None else (k_per_segment,),
        None if mask is None else _several(mask),
        get("fill"),
        () if out is None else _outputs(out),
    )
    results = run(request)
    if isinstance(values, tuple | list):
        first, end = int(writes_keys), int(writes_keys) + len(values)
        results = [*results[:first], tuple(results[first:end]), *results[end:]]
    if len(results) == 1:
        return results[0]
    return Sorted(results[0], results[1]) if values is None and mask is None else tuple(results)


def _of_rows(order: str, axis: int, k: int | None, writes_keys: bool, positions: Any) -> Settings:
    return tuple.__new__(Settings, (order, axis, k, writes_keys, positions, "segment", "rows", None, None, False))


def _segments_of(options: Mapping[str, Any]) -> tuple[str, tuple[Any, ...]]:
    given = [name for name in options if name in _KINDS_OF_BOUNDS and options[name] is not None]
    if not given:
        return "rows", ()
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} cannot go together")
    bounds = options[given[0]]
    is_pair = given[0] == "offsets" and isinstance(bounds, tuple) and len(bounds) == 2
    return given[0], tuple(bounds) if is_pair else (bounds,)


def _several(arrays: Any) -> tuple[Any, ...]:
    return tuple(arrays) if isinstance(arrays, tuple | list) and not isinstance(arrays, Bitmap) else (arrays,)


def _outputs(out: Any) -> tuple[Any, ...]:
    """Those for a tuple of values may be a tuple too."""
    if not isinstance(out, tuple | list) or len(out) == 0:
        return (out,)
    return tuple([array for part in out for array in _several(part)])
