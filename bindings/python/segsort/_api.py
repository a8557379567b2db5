"""The package's functions. docs/python-reference.md is made from their docstrings."""

from collections.abc import Sequence
from typing import Any

from ._answers import answer, answer_grouped, answer_packed
from ._calls import (
    add_operator,
    add_quantiles,
    add_results,
    add_segments,
    add_selection,
    add_unique,
    call_of,
    call_of_quantiles,
    count,
    flag,
    kind_of,
    one_column,
    several,
    word,
)
from ._fields import ANY_FLOAT, ANY_INTEGER, ANY_ORDER, BY_POSITION, METHODS
from ._types import (
    Array,
    Dim,
    Function,
    Grouped,
    Nans,
    Nulls,
    OmittedNans,
    Origin,
    QuantileMethod,
    RankMethod,
    SelectedNans,
    Sorted,
)


def sort(
    keys: Any,
    axis: int = -1,
    descending: bool | Sequence[bool] = False,
    *,
    dim: Dim = ...,
    values: Any = None,
    return_indices: bool = False,
    mask: Any = None,
    column_masks: Sequence[Any] | None = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: Nans | Sequence[Nans] = "greatest",
    nulls: Nulls | Sequence[Nulls] = "last",
    key: Function | None = None,
    less: Function | None = None,
    key_dtype: Any = None,
    origin: Origin = "segment",
    out: Any = None,
    stable: bool | None = None,
) -> Any:
    """Sorts each row or segment, stably, on the current stream of the keys' library.

    Returns the sorted keys; with `values` or `mask`, a tuple of the keys and those. Items outside every segment stay
    where they are.

    Args:
        keys: An array of bool, integers, floats, dates or time spans, with any strides. Or a tuple of up to 8 such
            columns, where ties in one go by the next. The sorted keys are then a tuple, and `descending`, `nans` and
            `nulls` may be.
        axis: The one that rows lie along.
        descending: Equal keys stay in input order all the same.
        dim: PyTorch's name for `axis`.
        values: Items that go with the keys, of any dtype, or a tuple of such arrays. They broadcast to the keys' shape,
            and further dimensions belong to one item.
        return_indices: Return `Sorted(values, indices)`, as `torch.sort` does. With `values`, the positions come after
            those; with segments too, `origin` must be "row" or "array".
        mask: Which keys are valid: a bool array, which may broadcast, a `Bitmap`, or a list of up to 8. A key is valid
            if all say so. The result's mask is a `Bitmap` if all are, from bit 0 and padded with zeros to whole words
            of 32 bits.
        column_masks: For each column, a mask of its own or None. The result's masks are a tuple like it.
        offsets: Divide each row into segments: segments + 1 integers, or a pair of begins and ends.
        sizes: Or the sizes of consecutive segments.
        segment_ids: Or each item's segment, from 0 and never decreasing.
        num_segments: With those ids. Without it, the call waits for the greatest of them, and cannot be traced.
        groups: Or each item's group, as integers of any width or bools, in any order: one row's, or an array that
            broadcasts to the keys' shape. A negative one belongs to no group. The groups are laid end to end, and then
            those items, which are sorted too. Positions count in the row.
        num_groups: As `num_segments`, for those.
        lengths: Or, for rows: how many items of each count, as an array that broadcasts to the keys' other axes.
        max_length: A promise that no segment is longer, which saves scratch and launches. A longer one is refused,
            and 0 promises nothing.
        check: By default the call waits for a check of the segments, and raises ValueError if one is faulty. With
            False you vouch for them, and it never waits.
        nans: "greatest", or "first" or "last" whatever the direction, or IEEE 754's "total_order".
        nulls: Whether invalid keys go "first" or "last", whatever the direction.
        key: Order by this function of a key: Python for Numba, or C++ source that defines `key`.
        less: Or by this comparison of two, which is slower. C++ source defines `less`.
        key_dtype: What `key` returns. By default Numba infers it, and C++ must return what it takes.
        origin: Positions count from the start of the "segment", of its "row", or of the flattened "array".
        out: The array or arrays to write to, which may be the input. Only the places of segments are written. A
            mask is always a new array.
        stable: Ignored, since every sort is.

    Example:
        >>> scores, ids = np.array([1.0, 4.0, 2.0, 9.0]), np.arange(4)
        >>> segsort.sort(scores, values=ids, sizes=np.array([3, 1]), descending=True)
        (array([4., 2., 1., 9.]), array([1, 2, 0, 3]))
    """
    call = call_of(keys, axis, dim, descending, nans, nulls, mask, column_masks)
    if return_indices is not False and flag("return_indices", return_indices):
        call["positions"] = ANY_INTEGER
    if values is not None:
        call["values"] = several(values)
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, origin, None, out)
    if key is not None or less is not None or key_dtype is not None:
        add_operator(call, key, less, key_dtype, nans)
    return answer("sort", call, keys, values)


def argsort(
    keys: Array | Sequence[Array],
    axis: int = -1,
    descending: bool | Sequence[bool] = False,
    *,
    dim: Dim = ...,
    dtype: Any = None,
    mask: Any = None,
    column_masks: Sequence[Any] | None = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: Nans | Sequence[Nans] = "greatest",
    nulls: Nulls | Sequence[Nulls] = "last",
    key: Function | None = None,
    less: Function | None = None,
    key_dtype: Any = None,
    origin: Origin = "segment",
    out: Any = None,
    stable: bool | None = None,
) -> Array:
    """The positions that would sort each row or segment. Places outside every segment get -1.

    Args:
        dtype: Of the positions, a 32- or 64-bit integer: by default that of `out`, or the one that the library
            indexes with.

    The other arguments are those of `sort`.

    Example:
        >>> segsort.argsort(np.array([3.0, np.nan, 1.0]))
        array([2, 0, 1])
    """
    call = call_of(keys, axis, dim, descending, nans, nulls, mask, column_masks)
    call["positions"], call["writes_keys"] = kind_of(dtype, ANY_INTEGER), False
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, origin, None, out)
    if key is not None or less is not None or key_dtype is not None:
        add_operator(call, key, less, key_dtype, nans)
    found: Array = answer("sort", call, keys)
    return found


def topk(
    keys: Any,
    k: int,
    axis: int = -1,
    largest: bool | Sequence[bool] = True,
    sorted: bool = True,
    *,
    dim: Dim = ...,
    values: Any = None,
    return_indices: bool = False,
    dtype: Any = None,
    k_per_segment: Any = None,
    fill: Any = None,
    by_position: bool = False,
    packed: bool = False,
    size: int | None = None,
    mask: Any = None,
    column_masks: Sequence[Any] | None = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: OmittedNans | Sequence[Nans] = "greatest",
    nulls: Nulls | Sequence[Nulls] = "last",
    key: Function | None = None,
    less: Function | None = None,
    key_dtype: Any = None,
    origin: Origin = "segment",
    out: Any = None,
    stable: bool | None = None,
) -> Any:
    """The k largest keys of each row or segment and their positions, as `Sorted(values, indices)`.

    Of equal keys the earlier are taken. In the results an axis of k takes the place of the rows', after one for
    segments if rows have them. A segment with fewer items leaves places unused, and those have the position -1.
    Segments may overlap, as rolling windows do, within [limits](c-api.md#windows). With `mask`, the results' mask
    comes third.

    Args:
        k: At most the length of a row, unless rows have segments.
        largest: With False, the smallest.
        sorted: With False, the same items may come in any order, which is quicker for a large k.
        values: They take the place of the positions, unless `return_indices` asks for those too. Unused ones are -1 if
            they are integers, NaT if times, and else 0.
        k_per_segment: An array that lowers k for each segment.
        fill: The key for unused places and for masked items. By default it is the worst for the direction: an
            infinity, an end of the integers' range, or NaT. Without it, `out` keeps what it has in unused places.
        by_position: Give the same items, but in input order. It cannot go with "omit", or pack masked keys.
        packed: Give only the items that are found, with no masked ones, flat and with no gaps. Their offsets come
            last: `Packed(values, indices, offsets)`. It takes one column of keys. With groups in several rows, `origin`
            must be "array".
        size: With `packed`, as in `unique`.
        nans: With "omit", NaNs and masked items are never taken, so their places stay unused.

    The other arguments are those of `sort` and `argsort`.

    Example:
        >>> best = segsort.topk(np.array([-5.0, -7.0, -1.0]), 2, sizes=np.array([2, 1]))
        >>> best.values.tolist(), best.indices.tolist()
        ([[-5.0, -7.0], [-1.0, -inf]], [[0, 1], [0, -1]])
    """
    call = call_of(keys, axis, dim, largest, nans, nulls, mask, column_masks, "largest", False, True)
    if values is None or flag("return_indices", return_indices):
        call["positions"] = ANY_INTEGER if dtype is None else kind_of(dtype, ANY_INTEGER)
    elif dtype is not None:
        raise ValueError("dtype is that of the positions, and with values there are none")
    if values is not None:
        call["values"] = several(values)
    call["k"] = k if type(k) is int else count("k", k)
    if k_per_segment is not None:
        call["per_segment"] = [k_per_segment]
    if by_position is not False and flag("by_position", by_position):
        call["order"] += BY_POSITION
    # A derivative must find the same order, and asks for the default positions.
    if sorted is not True and not flag("sorted", sorted) and values is None and dtype is None:
        call["order"] += ANY_ORDER
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, origin, fill, out)
    if key is not None or less is not None or key_dtype is not None:
        add_operator(call, key, less, key_dtype, nans)
    if packed is not False and flag("packed", packed):
        if out is not None:
            raise ValueError("packed cannot go with out")
        call["result"] = kind_of(dtype, ANY_INTEGER)
        return answer_packed("top_k", call, keys, values, size)
    if size is not None:
        raise ValueError("size needs packed")
    return answer("top_k", call, keys, values)


def kthvalue(
    keys: Array,
    k: int | Sequence[int],
    axis: int | None = -1,
    keepdim: bool = False,
    *,
    dim: Dim = ...,
    keepdims: bool = False,
    descending: bool = False,
    dtype: Any = None,
    fill: Any = None,
    mask: Any = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: SelectedNans = "greatest",
    key: Function | None = None,
    less: Function | None = None,
    key_dtype: Any = None,
    origin: Origin = "segment",
    out: Any = None,
) -> Sorted[Array]:
    """The k-th least key of each row or segment and its position, as `Sorted(values, indices)`.

    Of equal keys the earlier counts as less. A segment with fewer keys gives `fill` and the position -1.

    Args:
        k: A number from 1, or several.
        nans: By default they are the greatest keys, as in `torch.kthvalue`.

    The other arguments are those of `quantile` and `argsort`.

    Example:
        >>> found = segsort.kthvalue(np.array([[5, 3, 4], [0, 9, 8]]), 2)
        >>> found.values.tolist(), found.indices.tolist()
        ([4, 8], [2, 2])
    """
    call = call_of(one_column(keys), axis, dim, descending, nans, "last", mask, selects=True)
    call["positions"] = kind_of(dtype, ANY_INTEGER)
    add_selection(call, "k", k, 0, keepdim or keepdims)
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, origin, fill, out)
    if key is not None or less is not None or key_dtype is not None:
        add_operator(call, key, less, key_dtype, nans)
    found: Sorted[Array] = answer("select", call, keys)
    return found


def quantile(
    keys: Array,
    q: Any,
    axis: int | Sequence[int] | None = -1,
    keepdim: bool = False,
    *,
    dim: Dim = ...,
    keepdims: bool = False,
    method: QuantileMethod | None = None,
    weights: Any = None,
    interpolation: QuantileMethod | None = None,
    fill: Any = None,
    mask: Any = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: SelectedNans = "propagate",
    out: Any = None,
) -> Array:
    """The quantiles of each row or segment, as in `numpy.quantile`, with no full sort.

    The axis is dropped or, if rows have segments, has one result for each. With several q, their axis comes first.
    Segments may overlap, as rolling windows do, [if they fit on chip](c-api.md#windows): 8704 items on an H100.
    With weights or more than 16 q, segments are sorted whole, and must not overlap.

    Args:
        q: A number from 0 to 1, or any number of them. An array of them is read on the host, unless it is traced or a
            CUDA graph is being captured; a wrong q then stops the stream. Results have no derivative by q.
        axis: With several, a row lies along them all. With None, all keys are one row.
        keepdim: PyTorch's name for `keepdims`.
        keepdims: Leave the axis of whole rows, with a length of 1.
        method: "lower", "higher", "nearest" and "inverted_cdf" give keys. "linear", the default, and "midpoint"
            interpolate: in the keys' dtype, or for integers in the widest float that the library has.
        weights: For each key, or for each place along the axis or axes. The method is then "inverted_cdf", and a sum
            that misses its q only by rounding counts as reaching it. A segment gives `fill` if its weights are all 0,
            or one is negative or not finite.
        interpolation: PyTorch's name for `method`.
        fill: What a segment with no keys gives: by default NaN or NaT, or 0 where the result is an integer.
        mask: Which keys are valid, as in `sort`. The others are left out.
        nans: With "propagate", a NaN makes its segment's result NaN. "omit" leaves them out, and the orders of `sort`
            count them as keys.

    The other arguments are those of `sort`.

    Example:
        >>> segsort.quantile(np.array([4.0, 1.0, 3.0, 2.0, 9.0]), [0.25, 0.75])
        array([2., 4.])
    """
    if interpolation is not None and method not in (None, "linear", interpolation):
        raise ValueError(f"method is {method!r}, and interpolation is {interpolation!r}; give only one")
    call = call_of_quantiles(keys, axis, dim, nans, mask)
    add_quantiles(call, q, interpolation or method, weights, keepdim or keepdims)
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, "segment", fill, out)
    found: Array = answer("select", call, keys)
    return found


def median(
    keys: Array,
    axis: int | Sequence[int] | None = -1,
    keepdim: bool = False,
    *,
    dim: Dim = ...,
    keepdims: bool = False,
    method: QuantileMethod | None = None,
    weights: Any = None,
    fill: Any = None,
    mask: Any = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: SelectedNans = "propagate",
    out: Any = None,
) -> Array:
    """The `quantile` at 0.5. As in NumPy, it lies between two middle keys; `method="lower"` gives PyTorch's.

    The arguments are those of `quantile`.

    Example:
        >>> prices, shops = np.array([4.0, 1.0, np.nan, 2.0, 7.0, 8.0]), np.array([0, 0, 0, 0, 1, 1])
        >>> segsort.median(prices, segment_ids=shops, nans="omit")
        array([2. , 7.5])
    """
    call = call_of_quantiles(keys, axis, dim, nans, mask)
    add_quantiles(call, 0.5, method, weights, keepdim or keepdims)
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, "segment", fill, out)
    found: Array = answer("select", call, keys)
    return found


def rank(
    keys: Array | Sequence[Array],
    axis: int | None = -1,
    *,
    dim: Dim = ...,
    method: RankMethod = "ordinal",
    descending: bool | Sequence[bool] = False,
    dtype: Any = None,
    mask: Any = None,
    column_masks: Sequence[Any] | None = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: OmittedNans | Sequence[Nans] = "greatest",
    nulls: Nulls | Sequence[Nulls] = "last",
    key: Function | None = None,
    less: Function | None = None,
    key_dtype: Any = None,
) -> Array:
    """Each item's rank in its row or segment, from 1. Items outside every segment get 0, unless `nans` is "omit".

    NaNs and nulls are keys too, in the places that a sort gives them. Both zeros are equal, and so are all NaNs and
    all nulls.

    Args:
        axis: With None, all keys are one row, and the result is flat.
        method: What equal keys get, as in SciPy's `rankdata`: "ordinal", "min", "max", "dense" or "average".
        dtype: A 32- or 64-bit integer or float: by default the one that the library indexes with, and for "average"
            or "omit" its widest float.
        nans: With "omit", NaNs and masked items are left out. Like those outside every segment, they then get NaN, or
            0 as an integer. That takes one column.

    The other arguments are those of `sort`.

    Example:
        >>> segsort.rank(np.array([7.0, 1.0, 7.0]), method="average")
        array([2.5, 1. , 2.5])
    """
    call = call_of(keys, axis, dim, descending, nans, nulls, mask, column_masks, omits=True)
    call["method"] = word("method", method, METHODS["rank"])
    call["result"] = kind_of(dtype, ANY_FLOAT if method == "average" or nans == "omit" else ANY_INTEGER)
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    if key is not None or less is not None or key_dtype is not None:
        add_operator(call, key, less, key_dtype, nans)
    found: Array = answer("rank", call, call["keys"])
    return found


def unique(
    keys: Any,
    axis: int | None = -1,
    *,
    dim: Dim = ...,
    return_index: bool = False,
    return_inverse: bool = False,
    size: int | None = None,
    fill: Any = None,
    descending: bool | Sequence[bool] = False,
    dtype: Any = None,
    mask: Any = None,
    column_masks: Sequence[Any] | None = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    max_length: int | None = None,
    check: bool = True,
    nans: Nans | Sequence[Nans] = "greatest",
    nulls: Nulls | Sequence[Nulls] = "last",
    key: Function | None = None,
    less: Function | None = None,
    key_dtype: Any = None,
) -> Any:
    """The different keys of each row or segment, in order, as `Unique(values, counts, offsets)`.

    All rows' segments are packed into flat arrays. Keys are equal as in `rank`, and the first of them stands for all.
    With `mask`, the keys' mask comes fourth.

    Args:
        keys: An array, or a tuple of columns.
        axis: With None, all keys are one row.
        return_index: Give `UniqueAll`, whose `index` has each key's first position in the flattened array.
        return_inverse: Likewise; its `inverse` has the keys' shape, and says where each is among the `values`. Items
            outside every segment get -1. It makes dense groups of sparse ids or of several columns.
        size: The length of the results, so that the call need not wait for their count; `jax.jit`, `vmap` and CUDA
            graphs need it. Keys past it are left out, though the offsets count them. Places that are left over have
            the count 0.
        fill: The key for those places. By default it is the worst for the direction, as in `topk`.
        dtype: Of all those numbers.

    The other arguments are those of `sort`.

    Example:
        >>> segsort.unique(np.array([5, 3, 5, 8]), sizes=np.array([3, 1]))
        Unique(values=array([3, 5, 8]), counts=array([1, 2, 1]), offsets=array([0, 2, 3]))
    """
    call = call_of(keys, axis, dim, descending, nans, nulls, mask, column_masks)
    call["result"] = kind_of(dtype, ANY_INTEGER)
    add_unique(call, return_index, return_inverse)
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check)
    add_results(call, "segment", fill, None)
    if key is not None or less is not None or key_dtype is not None:
        add_operator(call, key, less, key_dtype, nans)
    return answer_packed("unique", call, keys, None, size)


def group(ids: Array, num_groups: int | None = None, *, dtype: Any = None, check: bool = True) -> Grouped[Array]:
    """Brings each group together, as `Grouped(order, offsets)`: group g is `order[offsets[g] : offsets[g + 1]]`.

    Its items stay in input order. Those with negative ids come after the last offset.

    Args:
        ids: Integers of any width, in any order. Each row along the last axis is grouped by itself.
        num_groups: Without it, the call waits for the greatest id, and cannot be traced.
        dtype: Of both results, as in `argsort`.
        check: As in `sort`. An id of `num_groups` or more is faulty.

    Example:
        >>> segsort.group(np.array([2, 0, -1, 2, 0]), 3)
        Grouped(order=array([1, 4, 0, 3, 2]), offsets=array([0, 2, 2, 4]))
    """
    call = {"keys": one_column(ids), "axis": -1, "order": 0, "positions": kind_of(dtype, ANY_INTEGER)}
    add_segments(call, None, None, None, ids, None, None, num_groups, None, check)
    return answer_grouped(call)
