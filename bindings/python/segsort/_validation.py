"""Refuses a request whose shapes, dtypes or numbers are wrong, by the name of the argument."""

import math
import numbers
import operator
from typing import Any, cast

from . import _dtypes
from ._handles import Handle, handle_of_sorter
from ._libraries import Library
from ._orders import roles_of_columns
from ._request import DEFAULT_DTYPE, Bitmap, Request, Settings, Shape


def count_from(number: Any, argument: str, least: int, bits: int = 40) -> int:
    if _is_symbolic(number):
        return cast(int, number)
    count = _integer(number, argument)
    if not least <= count <= 2**bits:
        raise ValueError(f"{argument} is {count}; it must be from {least} to 2**{bits}")
    return count


def validated(library: Library, request: Request) -> Request:
    """The same, with its numbers as integers and its dtypes as names. All its arrays must be the library's."""
    settings, shape = request.settings, tuple(request.keys.shape)
    dtype = _dtypes.require(library.dtype(request.keys), "keys")
    if not shape:
        raise ValueError("keys has shape (); it must have a dimension to sort")
    axis = _integer(settings.axis, "axis")
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"axis is {axis}, and keys has shape {shape}")
    if settings.origin not in ("segment", "row", "array"):
        raise ValueError(f"origin is {settings.origin!r}; it must be 'segment', 'row' or 'array'")
    request = request._replace(settings=settings._replace(axis=axis))
    _check_bounds(library, request)

    k = None if settings.k is None else count_from(settings.k, "k", 0)
    are_known = not _is_symbolic(k) and not _is_symbolic(shape[axis])
    if k is not None and not settings.question and not settings.divides_rows and are_known and k > shape[axis]:
        raise ValueError(f"k is {k}, and the rows of keys have {shape[axis]} items")
    if settings.max_length is not None and not settings.divides_rows:
        raise ValueError("max_length needs offsets, sizes or segment_ids")
    request = request._replace(
        settings=settings._replace(
            axis=axis,
            k=k,
            max_length=None if settings.max_length is None else count_from(settings.max_length, "max_length", 0),
            num_segments=_num_segments(library, request),
            positions=_positions(library, request),
            result=_result(library, request),
        )
    )
    if isinstance(request.fill, numbers.Real) or not (request.fill is None or library.traces):
        _dtypes.bytes_of(request.fill, request.dtype_of_fill(dtype), "fill")
    if settings.method == "ranks" and settings.segments == "rows" and not _is_symbolic(shape[axis]):
        for rank in settings.wanted:
            if rank >= shape[axis]:
                raise ValueError(f"k is {int(rank) + 1}, and the rows of keys have {shape[axis]} items")
    if settings.columns:
        _check_columns(library, request)

    for array in request.k_per_segment:
        _dtypes.require(library.dtype(array), "k_per_segment", _dtypes.INTEGERS)
        tail = request.segments_of_row
        if not (tail and tuple(array.shape) == tail):
            _require_shape(array, "k_per_segment", request.rows + tail)
    for array in request.values:
        if tuple(array.shape)[: len(shape)] != shape or 0 in request.item_shape(array):
            raise ValueError(f"values has shape {tuple(array.shape)}; it must start with that of keys, {shape}")
    for mask in request.masks or ():
        check_mask(library, mask, shape)
    if settings.order.startswith("sorter") and (sorter := handle_of_sorter(settings.order)):
        _check_against(sorter, library, request)
        return request._replace(settings=request.settings._replace(order=f"like {sorter.digest}"))
    return request


def check_mask(library: Library, mask: Any, shape: Shape) -> None:
    if isinstance(mask, Bitmap):
        _dtypes.require(library.dtype(mask.bits), "mask", ("uint8",))
        bits, offset, keys = (
            8 * math.prod(mask.bits.shape),
            count_from(mask.offset, "mask's offset", 0),
            math.prod(shape),
        )
        if bits < offset + keys:
            raise ValueError(f"mask has {bits} bits, too few for an offset of {offset} and {keys} keys")
    elif library.dtype(mask) != "bool":
        raise TypeError(f"mask has dtype {library.dtype(mask)}; it must be bool, or a segsort.Bitmap")
    elif tuple(mask.shape) != shape:
        raise ValueError(f"mask has shape {tuple(mask.shape)}, and keys has {shape}")


def check_out(libraries: list[Library], out: tuple[Any, ...], wanted: list[tuple[Shape, str]]) -> None:
    if len(out) != len(wanted):
        raise ValueError(f"out has {len(out)} arrays; it must have {len(wanted)}, and none for a mask")
    for library, array, (shape, dtype) in zip(libraries, out, wanted, strict=True):
        _dtypes.require(library.dtype(array), "out", (dtype,))
        _require_shape(array, "out", shape)


def _is_symbolic(number: Any) -> bool:
    """Such a size is checked when the graph runs. To look at it now would tie the graph to its value, if it has one."""
    return type(number).__name__ == "SymInt"


def _integer(number: Any, argument: str) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise TypeError(f"{argument} is a {type(number).__name__}, not an integer") from None


def _require_shape(array: Any, argument: str, shape: Shape) -> None:
    if tuple(array.shape) != shape:
        raise ValueError(f"{argument} has shape {tuple(array.shape)}; it must be {shape}")


def _check_bounds(library: Library, request: Request) -> None:
    """Segments are the same in every row, or their array has the rows' axes first."""
    kind, bounds = request.settings.segments, request.bounds
    if not bounds:
        return
    dtype = _dtypes.require(library.dtype(bounds[0]), kind, _dtypes.INTEGERS)
    _dtypes.require(library.dtype(bounds[-1]), f"{kind}[1]", (dtype,))
    if kind == "lengths":
        return _require_shape(bounds[0], kind, request.rows)
    shape, length = tuple(bounds[0].shape), request.keys.shape[request.axis]
    fits = bool(shape) and shape[:-1] in ((), request.rows) and tuple(bounds[-1].shape) == shape
    if kind == "offsets":
        fits, wanted = fits and (len(bounds) == 2 or shape[-1] > 0), "(segments + 1,), or a pair of (segments,)"
    elif kind == "segment_ids":
        fits, wanted = fits and shape[-1] == length, f"({length},), with an id for each item of a row"
    else:
        wanted = "(segments,)"
    if not fits:
        shapes = " and ".join(str(tuple(array.shape)) for array in bounds)
        by_row = f", with or without {request.rows} in front" if request.rows else ""
        raise ValueError(f"{kind} has shape {shapes}; it must be {wanted}{by_row}")


def _num_segments(library: Library, request: Request) -> int | None:
    settings = request.settings
    if settings.num_segments is not None:
        if settings.segments != "segment_ids":
            raise ValueError("num_segments needs segment_ids")
        return count_from(settings.num_segments, "num_segments", 0)
    if settings.segments != "segment_ids":
        return None
    if not library.has_contents(request.bounds[0]):
        raise ValueError("segment_ids needs num_segments in a function that is compiled or transformed")
    with library.at_once():
        ids = library.signed(request.bounds[0])
        greatest = int(library.xp.max(ids)) if math.prod(ids.shape) else -1
    return count_from(max(greatest, -1) + 1, "the greatest of segment_ids, plus 1,", 0)


def _positions(library: Library, request: Request) -> str | None:
    asked = request.settings.positions
    if asked is None:
        return None
    dtype = library.index_dtype() if asked is DEFAULT_DTYPE else _dtypes.name_of(asked)
    if asked is DEFAULT_DTYPE and request.out:
        dtype = _dtypes.require(library.dtype(request.out[-1]), "out", _dtypes.INTEGERS)
    if dtype not in _dtypes.INTEGERS:
        raise TypeError(f"dtype is {dtype}; it must be one of {', '.join(_dtypes.INTEGERS)}")
    if not library.has_dtype(dtype):
        raise TypeError(f"the positions would need a result of {dtype}, which {library.xp.__name__} does not make")
    return dtype


def default_result(library: Library, settings: Settings, of_keys: str) -> str:
    if settings.question == "select":
        return of_keys if "float" in of_keys else library.widest_float()
    return library.widest_float() if settings.method == "average" else library.index_dtype()


def _result(library: Library, request: Request) -> str | None:
    settings = request.settings
    if settings.result is None:
        return None
    is_default = isinstance(settings.result, str) and settings.result == DEFAULT_DTYPE
    dtype = (
        default_result(library, settings, library.dtype(request.keys))
        if is_default
        else _dtypes.name_of(settings.result)
    )
    if settings.question == "select":
        return dtype
    among = _dtypes.INTEGERS * (settings.method != "average") + ("float32", "float64") * (settings.question == "rank")
    if dtype not in among:
        raise TypeError(f"dtype is {dtype}; it must be one of {', '.join(among)}")
    if not library.has_dtype(dtype):
        raise TypeError(f"dtype is {dtype}, which {library.xp.__name__} does not make")
    return dtype


def _check_columns(library: Library, request: Request) -> None:
    shape, column = tuple(request.keys.shape), 0
    for role, array in zip(roles_of_columns(request.settings.columns)[1:], request.ordering(), strict=True):
        column += role == "column"
        argument = f"keys[{column}]" if role == "column" else f"column_masks[{column}]"
        _dtypes.require(library.dtype(array), argument, tuple(_dtypes.BUILTINS) if role == "column" else ("bool",))
        _require_shape(array, argument, shape)
        if role == "column" and isinstance(request.fill, numbers.Real):
            _dtypes.bytes_of(request.fill, library.dtype(array), "fill")


def _check_against(sorter: Handle, library: Library, request: Request) -> None:
    built, settings = sorter.signature, request.settings

    def dtype_of(arrays: tuple[Any, ...]) -> str | None:
        return library.dtype(arrays[0]) if arrays else None

    for argument, dtype, wanted in (
        (
            "keys",
            _as_times(settings.order.endswith("times")) or library.dtype(request.keys),
            _as_times(sorter.orders_times) or built.keys,
        ),
        ("offsets", dtype_of(request.bounds if settings.divides_rows else ()), built.offsets),
        ("lengths", dtype_of(() if settings.divides_rows else request.bounds), built.lengths),
        ("k_per_segment", dtype_of(request.k_per_segment), built.k_per_segment),
    ):
        if dtype != wanted:
            raise TypeError(f"{argument} is {dtype or 'missing'}, and the sorter was built for {wanted or 'none'}")
    size = sum(library.itemsize(array) * math.prod(request.item_shape(array)) for array in request.values)
    if size != (wanted_size := built.values.size if built.values else 0):
        raise TypeError(f"values has {size} bytes for each key, and the sorter was built for {wanted_size}")
    if request.masks is not None and not built.nullable:
        raise TypeError("mask is given, and the sorter was built with no nulls")


def _as_times(are_times: bool) -> str | None:
    return "dates or time spans" if are_times else None
