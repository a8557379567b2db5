"""sort, argsort and topk."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack, overload

from ._arguments import Options, call, order_of
from ._columns import are_columns, call_on_columns
from ._orders import flag_from
from ._request import DEFAULT_DTYPE, Array, Sorted


class SortOptions(Options, total=False):
    descending: bool | Sequence[bool]
    column_masks: Sequence[Any]


class TopKOptions(Options, total=False):
    by_position: bool
    fill: Any
    k_per_segment: Any
    dtype: Any
    column_masks: Sequence[Any]


_SORT_OPTIONS, _TOP_K_OPTIONS = SortOptions.__optional_keys__, TopKOptions.__optional_keys__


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
        keys: An array of bool, integers, floats, dates or time spans, with any strides. Or a tuple of up to 8 such
            columns, where ties in one go by the next. The sorted keys are then a tuple, and `descending`, `nans` and
            `nulls` may be.
        column_masks: For each column, a mask of its own or None. The result's masks are a tuple like it.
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
        num_segments: With those ids. Without it, the call waits for the greatest of them.
        lengths: Or, for rows: how many items of each count, as an array with the other dimensions of the keys.
        max_length: A promise that no segment is longer, which saves scratch and launches.
        check: By default the call waits for a check of the segments, and raises ValueError if one is faulty. With
            False you vouch for them, and it never waits.
        origin: Positions count from the start of the "segment", of its "row", or of the flattened "array".
        nans: "greatest", or "first" or "last" whatever the direction, or IEEE 754's "total_order".
        nulls: Whether invalid keys go "first" or "last" (the default), whatever the direction.
        key: Order by this function of a key: Python for Numba, or C++ source that defines `key`.
        less: Or by this comparison of two, which is slower. C++ source defines `less`.
        key_dtype: What `key` returns. By default Numba infers it, and C++ must return what it takes.
        out: The array, or the pair, to write to. It may be the input. Only the places of segments are written.
    """
    if return_indices is not False:
        return_indices = flag_from(return_indices, "return_indices")
    if return_indices and values is not None:
        raise ValueError("return_indices and values cannot go together")
    descending, positions = options.get("descending", False), DEFAULT_DTYPE if return_indices else None
    if are_columns(keys):
        return call_on_columns(keys, values, mask, options, _SORT_OPTIONS, descending, axis, None, True, positions)
    return call(keys, values, mask, options, order_of(options, _SORT_OPTIONS, descending), axis, None, True, positions)


@overload
def argsort(
    keys: tuple[Array, ...], axis: int = -1, *, dtype: Any = None, mask: Any = None, **options: Unpack[SortOptions]
) -> Array: ...
@overload
def argsort(
    keys: Array, axis: int = -1, *, dtype: Any = None, mask: Any = None, **options: Unpack[SortOptions]
) -> Array: ...
def argsort(keys: Any, axis: int = -1, *, dtype: Any = None, mask: Any = None, **options: Unpack[SortOptions]) -> Any:
    """The positions, each within its row or segment, that would sort the keys. Places outside every segment get -1.

    `dtype` is a 32- or 64-bit integer: by default that of `out`, or the one that the library indexes with. The other
    arguments are those of `sort`.
    """
    descending, positions = options.get("descending", False), DEFAULT_DTYPE if dtype is None else dtype
    if are_columns(keys):
        return call_on_columns(keys, None, mask, options, _SORT_OPTIONS, descending, axis, None, False, positions)
    return call(keys, None, mask, options, order_of(options, _SORT_OPTIONS, descending), axis, None, False, positions)


@overload
def topk(
    keys: Array,
    k: int,
    axis: int = -1,
    largest: bool | Sequence[bool] = True,
    sorted: bool = True,
    **options: Unpack[TopKOptions],
) -> Sorted[Array]: ...
@overload
def topk(
    keys: Any,
    k: int,
    axis: int = -1,
    largest: bool | Sequence[bool] = True,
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
    largest: bool | Sequence[bool] = True,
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
    `k_per_segment`; its other places get the key `fill` and the position -1, though with no `fill`, `out` keeps what it
    has there. By default `fill` is the worst key for the direction: an infinity, an end of the integers' range, or NaT.
    Masked items get it as their key too, and the results' mask comes third. `values` take the place of the positions;
    unused ones are -1 if they are integers, NaT if times, and else 0. Segments may overlap, as rolling windows do.
    The other arguments are those of `sort` and `argsort`.
    """
    dtype = options.get("dtype")
    if values is not None and dtype is not None:
        raise ValueError("dtype is that of the positions, and with values there are none")
    positions = None if values is not None else DEFAULT_DTYPE if dtype is None else dtype
    if k is None:
        raise TypeError("k is a NoneType, not an integer")
    if are_columns(keys):
        return call_on_columns(keys, values, mask, options, _TOP_K_OPTIONS, largest, axis, k, True, positions)
    return call(keys, values, mask, options, order_of(options, _TOP_K_OPTIONS, largest), axis, k, True, positions)
