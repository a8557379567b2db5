"""sort, argsort and topk."""

from typing import Any, Literal, TypedDict, Unpack, overload

from ._call import DEFAULT_DTYPE, Array, Request, Sorted, run
from ._handles import Order, handle_for
from ._operators import Function

Nans = Literal["greatest", "last", "first", "total_order"]
Nulls = Literal["first", "last"]


class Options(TypedDict, total=False):
    """What all three take."""

    dim: int
    stable: bool | None
    offsets: Any
    lengths: Any
    max_length: int | None
    check: bool
    nans: Nans
    nulls: Nulls
    key: Function | None
    less: Function | None
    key_dtype: Any
    out: Any


class SortOptions(Options, total=False):
    descending: bool


class TopKOptions(Options, total=False):
    by_position: bool
    fill: Any
    k_per_segment: Any
    dtype: Any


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
        keys: An array of bool, integers or floats. Each row is contiguous; rows may be apart, or broadcast.
        values: Items that go with the keys, of any dtype. Further dimensions belong to one item, up to 256 bytes.
        mask: Which keys are valid: a bool array, a Bitmap, or a list of up to 8. A key is valid if all say so.
        return_indices: Return the positions in place of values, as torch.sort does.
        descending: Equal keys stay in input order all the same.
        axis: Or `dim`. It must be the last.
        stable: Ignored, since every sort is.
        offsets: For keys of one dimension: segments + 1 integers, or a pair of begins and ends.
        lengths: Or, for rows: how many items of each count, as an array with the other dimensions of the keys.
        max_length: A promise that no segment is longer, which saves scratch and launches.
        check: Raise for bad offsets or lengths, at the cost of a wait. Otherwise a faulty segment is skipped.
        nans: "greatest", or "first" or "last" whatever the direction, or IEEE 754's "total_order".
        nulls: Whether invalid keys go "first" or "last" (the default), whatever the direction.
        key: Order by this function of a key: Python for Numba, or C++ source that defines `key`.
        less: Or by this comparison of two, which is slower. C++ source defines `less`.
        key_dtype: What `key` returns. By default Numba infers it, and C++ must return what it takes.
        out: The array, or the pair, to write to. It may be the input. Only the places of segments are written.
    """
    if return_indices and values is not None:
        raise ValueError("return_indices and values cannot go together")
    request = _request(
        keys, axis, options, SortOptions, values=values, mask=mask, positions=DEFAULT_DTYPE if return_indices else None
    )
    return _run(request, options.get("descending", False), options)


def argsort(
    keys: Array, axis: int = -1, *, dtype: Any = None, mask: Any = None, **options: Unpack[SortOptions]
) -> Array:
    """The positions, each within its row or segment, that would sort the keys. Places outside every segment get -1.

    `dtype` is a 32- or 64-bit integer: by default that of `out`, or the one that the library indexes with. The other
    arguments are those of `sort`.
    """
    positions = DEFAULT_DTYPE if dtype is None else dtype
    request = _request(keys, axis, options, SortOptions, mask=mask, writes_keys=False, positions=positions)
    result: Array = _run(request, options.get("descending", False), options)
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
    input. The results have a last axis of k. A segment may be shorter, or ask for fewer through the array
    `k_per_segment`; its other places get the key `fill` and the position -1. By default that key is 0, and `out` keeps
    what it has there. With `values`, those take the place of the positions. With `mask`, the results' mask comes third.
    The other arguments are those of `sort` and `argsort`.
    """
    dtype = options.get("dtype")
    if values is not None and dtype is not None:
        raise ValueError("dtype is that of the positions, and with values there are none")
    positions = None if values is not None else DEFAULT_DTYPE if dtype is None else dtype
    top_k = {"top_k": True, "k": k, "k_per_segment": options.get("k_per_segment"), "fill": options.get("fill")}
    request = _request(keys, axis, options, TopKOptions, values=values, mask=mask, positions=positions, **top_k)
    return _run(request, largest, options)


def _request(keys: Any, axis: int, options: Options, known: Any, **fields: Any) -> Request:
    if not options.keys() <= known.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(options.keys() - known.__optional_keys__)!r}")
    for name, number in ("axis", axis), ("dim", options.get("dim", -1)):
        if number != -1 and number != len(getattr(keys, "shape", ())) - 1:
            raise ValueError(f"{name} is {number}; only the last axis can be sorted")
    get: Any = options.get
    return Request(
        keys,
        get("offsets"),
        out=get("out"),
        max_length=get("max_length"),
        check=get("check"),
        lengths=get("lengths"),
        **fields,
    )


def _run(request: Request, descending: bool, options: Options) -> Any:
    get: Any = options.get
    order = Order(
        descending,
        get("nans", "greatest"),
        get("nulls", "last"),
        get("key"),
        get("less"),
        get("key_dtype"),
        bool(get("by_position")),
    )
    return run(request, lambda signature, device: handle_for(signature, order, device))
