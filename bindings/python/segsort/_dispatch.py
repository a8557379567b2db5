"""From a request along the last axis to one dispatch of the library."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from . import _masks, _padding
from ._binding import native
from ._devices import device_numbered
from ._handles import Item, Signature, handle_for, kind_of
from ._libraries import Library
from ._orders import roles_of_columns
from ._request import Bitmap, Request, Shape

# Takes a request that needs nothing more, and for each result the array to write to, or None for a new one.
Launch = Callable[[Request, Sequence[Any]], list[Any]]


def run_along_last_axis(library: Library, request: Request, launch: Launch) -> list[Any]:
    """The request has at most one array of values, and `out` only if it can be written as it is."""
    given = list(request.out) or [None] * len(results_of(library, request))
    if request.settings.question == "rank" and request.bounds:
        given = [library.zeros(request.result_shape, request.settings.result, request.keys)]
    results = launch(_readable(library, request), given + [None] * request.gives_mask())
    return [*results[:-1], Bitmap(results[-1])] if _masks.gives_bitmap(request) else results


def results_of(library: Library, request: Request) -> list[tuple[Shape, Any]]:
    """The shape and the library's dtype of each, but for a mask."""
    settings, shape = request.settings, request.result_shape
    results = [(shape, request.keys.dtype)] if settings.writes_keys else []
    results += [(shape + request.item_shape(array), array.dtype) for array in request.moved()]
    results += [(shape, library.own_dtype(dtype)) for dtype in (settings.positions, settings.result) if dtype]
    if settings.question == "unique":
        results.append(((math.prod(request.rows + request.segments_of_row) + 1,), library.own_dtype(settings.result)))
    return results


def _readable(library: Library, request: Request) -> Request:
    """Keys and values may have rows that lie apart. Whatever else is not dense is copied."""
    settings = request.settings
    strided = 0 if settings.divides_rows or settings.columns else 1 + len(request.values)
    copies = {
        id(array): library.copy(array)
        for i, (_, array) in enumerate(request.inputs())
        if not library.is_dense(array) and (i >= strided or library.row_stride(array, request.axis) is None)
    }
    return request.map_inputs(lambda array: copies.get(id(array), array)) if copies else request


def roles_named(names: Sequence[str]) -> "native.Roles":
    return native.Roles([native.Role[name] for name in names])


class Dispatch:
    """All of a dispatch that does not depend on addresses. Its last output is the scratch, if it needs any."""

    def __init__(self, library: Library, request: Request, device: int) -> None:
        settings = request.settings
        self._handle = handle_for(_signature_of(library, request), settings.order, device)
        self._counts = _counts_of(library, request)
        self._fills = _fills_of(library, request)
        self._bit_offsets = [int(mask.offset) if isinstance(mask, Bitmap) else 0 for mask in request.masks or ()]
        self._wanted = settings.wanted
        self.launcher = self._launcher()

        self.input_roles = [name for name, _ in request.inputs()]
        if settings.columns:
            roles = roles_of_columns(settings.columns) + ["unused"] * settings.columns_out
            self.input_roles[: len(roles)] = roles
        self.roles_of_bounds = (
            ["begins", "ends"] if len(request.bounds) == 2 else ["bounds" if settings.divides_rows else "lengths"]
        )
        if request.bounds:
            first = 1 + len(request.values)
            self.input_roles[first : first + len(request.bounds)] = self.roles_of_bounds
        self.outputs = results_of(library, request)
        written = {
            "keys_out": settings.writes_keys,
            "values_out": request.carried() or settings.positions,
            "results": settings.result,
            "offsets_out": settings.question == "unique",
        }
        self.output_roles = ["column_out"] * settings.columns_out + [role for role, exists in written.items() if exists]
        if request.gives_mask():
            words = -(-math.prod(request.result_shape) // 32)
            shape, dtype = ((4 * words,), "uint8") if _masks.gives_bitmap(request) else (request.result_shape, "bool")
            self._add_output("mask_out", shape, library.own_dtype(dtype))
        if self.launcher.scratch_size > 0:
            self._add_output("scratch", (self.launcher.scratch_size,), library.own_dtype("uint8"))

    def identity(self) -> Hashable:
        counts = tuple(getattr(self._counts, field) for field in dir(self._counts) if not field.startswith("_"))
        return self._handle.digest, counts, self._fills, tuple(self._bit_offsets), self._wanted

    def only_checking(self) -> "native.Launcher":
        """It takes the bounds and scratch."""
        self._counts.flags |= native.CHECK_ONLY
        self._fills = b"", b""
        return self._launcher()

    def _launcher(self) -> "native.Launcher":
        return native.Launcher(self._handle.native, self._counts, *self._fills, self._bit_offsets, self._wanted)

    def _add_output(self, role: str, shape: Shape, dtype: Any) -> None:
        self.outputs.append((shape, dtype))
        self.output_roles.append(role)


class EagerDispatch:
    """For a library whose arrays have memory. It serves every request that is like the first."""

    def __init__(self, library: Library, request: Request, number: int) -> None:
        dispatch = Dispatch(library, request, number)
        self.device = device_numbered(number)
        # It takes the inputs and, unless all results are new, for each the array to write to or None.
        self.run: Callable[[Sequence[Any], Sequence[Any]], list[Any]] = functools.partial(
            dispatch.launcher.run,
            roles_named(dispatch.input_roles + dispatch.output_roles),
            tuple(library.allocator(shape, dtype, request.keys) for shape, dtype in dispatch.outputs),
            library.address,
            library.stream_reader(number),
            None if library.has_stream else self.device.wait,
        )


class MovedDispatch:
    """The same for bare keys along another axis, given the dispatch that has served them along the last."""

    def __init__(self, library: Library, dispatch: EagerDispatch, axis: int, takes_dense_keys: bool) -> None:
        self._library, self._dispatch, self._axis, self._takes_dense_keys = library, dispatch, axis, takes_dense_keys
        self.device = dispatch.device

    def run(self, inputs: Sequence[Any], given: Sequence[Any]) -> list[Any]:
        library = self._library
        keys = library.moveaxis(inputs[0], self._axis, -1)
        results = self._dispatch.run([library.dense(keys) if self._takes_dense_keys else keys], given)
        return [library.as_result(library.dense(library.moveaxis(result, -1, self._axis))) for result in results]


def _signature_of(library: Library, request: Request) -> Signature:
    settings = request.settings
    bounds = library.dtype(request.bounds[0]) if request.bounds else None
    items = [Item.of(library.itemsize(array), math.prod(request.item_shape(array))) for array in request.carried()]
    needs_origin = settings.positions and (settings.origin == "array" or settings.divides_rows)
    offsets = bounds if math.prod(request.keys.shape) < 2**31 or _are_read_as_given(request) else "int64"
    return Signature(
        top_k=settings.k is not None and not settings.question,
        writes_keys=settings.writes_keys or settings.columns_out > 0,
        keys=library.dtype(request.keys),
        values=items[0] if items else None,
        positions=settings.positions,
        origin=settings.origin if needs_origin else "segment",
        offsets=offsets if settings.divides_rows else None,
        k_per_segment=library.dtype(request.k_per_segment[0]) if request.k_per_segment else None,
        nullable=request.masks is not None,
        lengths=None if settings.divides_rows else bounds,
        question=settings.question,
        method=settings.method,
        result=settings.result,
        columns=tuple((library.dtype(one.keys), one.order, one.flags is not None) for one in request.columns()),
    )


def _are_read_as_given(request: Request) -> bool:
    """Other bounds become offsets in all rows together, for which their own dtype may be too narrow."""
    return request.settings.segments == "offsets" and not request.rows


def _counts_of(library: Library, request: Request) -> "native.Counts":
    settings, counts = request.settings, native.Counts()
    counts.num_items = math.prod(request.keys.shape)
    counts.num_segments = math.prod(request.rows + request.segments_of_row)
    counts.k = settings.k or 0
    counts.max_unique = settings.size or 0
    counts.flags = native.SPEND_SCRATCH
    if request.bounds:
        counts.flags |= native.CHECK_FIRST if settings.check == "first" else 0
        counts.flags |= native.COPY_GAPS if settings.k is None and not settings.question and not request.out else 0
    (_describe_segments if settings.divides_rows else _describe_rows)(library, request, counts)
    _describe_masks(request, counts)
    return counts


def _describe_segments(library: Library, request: Request, counts: "native.Counts") -> None:
    settings, are_pairs = request.settings, len(request.bounds) == 2
    forms = {"offsets": native.AS_OFFSETS, "sizes": native.AS_SIZES, "segment_ids": native.AS_IDS}
    counts.segments_as = native.AS_PAIRS if are_pairs else forms[settings.segments]
    counts.bounds_type = kind_of(library.dtype(request.bounds[0]))
    counts.max_segment_length = settings.max_length or 0
    if are_pairs and settings.check == "vouched" and settings.k is None:  # with a k, right ones may overlap
        counts.flags |= native.DISJOINT
    counts.num_rows = math.prod(request.rows) if request.rows else 0
    for flag, arrays in (native.BROADCAST_BOUNDS, request.bounds), (native.BROADCAST_K, request.k_per_segment):
        counts.flags |= flag if counts.num_rows and arrays and len(arrays[0].shape) == 1 else 0


def _describe_rows(library: Library, request: Request, counts: "native.Counts") -> None:
    counts.segment_length = request.keys.shape[-1]
    if not library.is_dense(request.keys):
        counts.keys_stride = library.row_stride(request.keys, request.axis) or 0
        counts.flags |= 0 if counts.keys_stride else native.BROADCAST_KEYS
    if request.moved() and not library.is_dense(request.values[0]):
        counts.values_stride = library.row_stride(request.values[0], request.axis) or 0
        counts.flags |= 0 if counts.values_stride else native.BROADCAST_VALUES


def _describe_masks(request: Request, counts: "native.Counts") -> None:
    are_flags = [not isinstance(mask, Bitmap) for mask in request.masks or ()]
    are_flags += [column.flags is not None for column in request.columns()]
    counts.byte_masks = sum(is_so << i for i, is_so in enumerate(are_flags))
    if request.gives_mask():
        counts.flags |= native.WHOLE_MASK_OUT | (0 if _masks.gives_bitmap(request) else native.BYTE_MASK_OUT)
    if request.fills_nulls():
        counts.flags |= native.FILL_NULLS | (native.KEEP_UNUSED if request.out and request.fill is None else 0)


def _fills_of(library: Library, request: Request) -> tuple[bytes, bytes]:
    """For keys and for values. A selection has a default of its own, and most of what unique leaves is cut off."""
    settings = request.settings
    is_top_k = settings.k is not None and not settings.question
    pads_unique = settings.question == "unique" and (settings.size or settings.positions)
    pads = not request.out and not request.writes_all() and (is_top_k or pads_unique)
    has_fill = pads or request.fills_nulls() or (request.fill is not None and settings.question != "unique")
    return (
        _padding.stored_for_keys(library, request) if has_fill else b"",
        _padding.stored_for_values(library, request) if pads and request.carried() else b"",
    )
