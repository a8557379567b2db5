"""From a request along the last axis to one dispatch of the library."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from . import _checks, _dtypes, _masks, _segments
from ._binding import native
from ._devices import device_numbered
from ._handles import Item, Signature, handle_for
from ._libraries import Library
from ._orders import roles_of_columns
from ._request import Bitmap, Request, Shape

# Takes a request that needs nothing more, and for each result the array to write to, or None for a new one.
Launch = Callable[[Request, Sequence[Any]], list[Any]]


def run_along_last_axis(library: Library, request: Request, launch: Launch) -> list[Any]:
    """The request has at most one array of values, and `out` only if it can be written as it is."""
    settings, shape = request.settings, request.result_shape
    if settings.check:
        _checks.check(library, request)
    if settings.makes_offsets:
        offsets = _segments.offsets_of(library, request)
        request = request._replace(settings=settings._replace(segments="offsets", num_segments=None), bounds=(offsets,))
    initial = _initial_results(library, request)
    gives_flags = request.gives_mask() and not _masks.gives_bitmap(request)
    if request.masks:
        request = request.changed(masks=tuple(_masks.as_bitmap(library, mask) for mask in request.masks))

    if settings.divides_rows and request.rows:
        results = _run_flattened(library, request, initial, launch)
    else:
        results = launch(_readable(library, request), initial)
    if request.gives_mask():
        bitmap = Bitmap(results.pop())
        results.append(_masks.as_flags(library, bitmap, shape) if gives_flags else bitmap)
    return results


def _run_flattened(library: Library, request: Request, initial: Sequence[Any], launch: Launch) -> list[Any]:
    xp, settings = library.xp, request.settings
    flat = _segments.flattened(library, request)
    counts_in_rows = settings.positions is not None and settings.origin == "row"
    if counts_in_rows:
        flat = flat.with_settings(positions=library.index_dtype())
    results = launch(_readable(library, flat), initial)
    for i, (shape, _) in enumerate(results_of(library, request)):
        results[i] = xp.reshape(results[i], shape)
    if counts_in_rows:
        found = results[at := len(request.sources())]
        in_rows = xp.where(found < 0, found, found % max(request.keys.shape[-1], 1))
        results[at] = library.cast(in_rows, settings.positions)
    return results


def results_of(library: Library, request: Request) -> list[tuple[Shape, Any]]:
    """The shape and the library's dtype of each, but for a mask."""
    settings, shape = request.settings, request.result_shape
    results = [(shape, request.keys.dtype)] if settings.writes_keys else []
    results += [(shape + request.item_shape(array), array.dtype) for array in request.moved()]
    results += [(shape, library.own_dtype(dtype)) for dtype in (settings.positions, settings.result) if dtype]
    if settings.question == "unique":
        results.append(((math.prod(request.rows + request.segments_of_row) + 1,), library.own_dtype(settings.result)))
    return results


def _initial_results(library: Library, request: Request) -> list[Any]:
    """The kernels see to the places that no item goes to, but for rows' ends, ranks, top-k's values and masks."""
    settings, shape = request.settings, request.result_shape
    packs = request.packs()
    initial: list[Any] = list(request.out) or [None] * len(results_of(library, request))
    if not request.out and not request.writes_all():
        if settings.question == "rank":
            initial = [library.zeros(shape, settings.result, request.keys)]
        elif packs and request.carried():
            values = request.values[0]
            initial[-1] = library.zeros(shape + request.item_shape(values), values.dtype, values)
        elif not packs and settings.segments == "lengths":
            initial = [library.copy(source) for source in request.sources()]
            if settings.positions:
                initial.append(library.cast(library.zeros(shape, "int32", request.keys) - 1, settings.positions))
    if request.gives_mask() and _masks.keeps_gaps(request):
        initial.append(_masks.combined_bits(library, request))
    elif request.gives_mask():
        initial.append(library.zeros((_mask_bytes(request),), "uint8", request.keys))
    return initial


def _mask_bytes(request: Request) -> int:
    return -(-math.prod(request.result_shape) // 32) * 4


def _readable(library: Library, request: Request) -> Request:
    """Keys and values may have rows that lie apart. Whatever else is not dense is copied."""
    settings = request.settings
    if "mask" in settings.columns:
        each = zip(roles_of_columns(settings.columns)[1:], request.values, strict=True)
        request = request.changed(
            values=tuple(one if role == "column" else library.pack_bits(one) for role, one in each)
        )
    strided = 0 if settings.divides_rows or settings.columns else 1 + len(request.values)
    copies = {
        id(array): library.copy(array)
        for i, (_, array) in enumerate(request.inputs())
        if not library.is_dense(array) and (i >= strided or library.row_stride(array, request.axis) is None)
    }
    return request.map_inputs(lambda array: copies.get(id(array), array)) if copies else request


class Dispatch:
    """All of a dispatch that does not depend on addresses. Its last output is the scratch, if it needs any."""

    def __init__(self, library: Library, request: Request, device: int) -> None:
        settings = request.settings
        self._handle = handle_for(_signature_of(library, request), settings.order, device)
        self._counts = _counts_of(library, request)
        self._fill = _fill_of(library, request)
        self._bit_offsets = [int(mask.offset) for mask in request.masks or ()]
        self._wanted = settings.wanted
        self.launcher = native.Launcher(self._handle.native, self._counts, self._fill, self._bit_offsets, self._wanted)

        self.input_roles = [name for name, _ in request.inputs()]
        if settings.columns:
            roles = roles_of_columns(settings.columns) + ["unused"] * settings.columns_out
            self.input_roles[: len(roles)] = roles
        if len(request.bounds) == 2:
            first = self.input_roles.index("offsets")
            self.input_roles[first : first + 2] = "begins", "ends"
        self.outputs = results_of(library, request)
        written = {
            "keys_out": settings.writes_keys,
            "values_out": request.carried() or settings.positions,
            "results": settings.result,
            "offsets_out": settings.question == "unique",
        }
        self.output_roles = ["column_out"] * settings.columns_out + [role for role, exists in written.items() if exists]
        for role, size, exists in (
            ("mask_out", _mask_bytes(request), request.gives_mask()),
            ("scratch", self.launcher.scratch_size, self.launcher.scratch_size > 0),
        ):
            if exists:
                self.outputs.append(((size,), library.own_dtype("uint8")))
                self.output_roles.append(role)

    def identity(self) -> Hashable:
        counts = tuple(getattr(self._counts, field) for field in dir(self._counts) if not field.startswith("_"))
        return self._handle.digest, counts, self._fill, tuple(self._bit_offsets), self._wanted


class EagerDispatch:
    """For a library whose arrays have memory. It serves every request that is like the first."""

    def __init__(self, library: Library, request: Request, number: int) -> None:
        dispatch = Dispatch(library, request, number)
        roles = native.Roles([native.Role[role] for role in dispatch.input_roles + dispatch.output_roles])
        self.device = device_numbered(number)
        # It takes the inputs and, unless all results are new, for each the array to write to or None.
        self.run: Callable[[Sequence[Any], Sequence[Any]], list[Any]] = functools.partial(
            dispatch.launcher.run,
            roles,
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
    leaves_segments = settings.origin == "array" or (settings.origin == "row" and settings.divides_rows)
    return Signature(
        top_k=settings.k is not None and not settings.question,
        writes_keys=settings.writes_keys or settings.columns_out > 0,
        keys=library.dtype(request.keys),
        values=items[0] if items else None,
        positions=settings.positions,
        counts_in_array=settings.positions is not None and leaves_segments,
        offsets=bounds if settings.divides_rows else None,
        k_per_segment=library.dtype(request.k_per_segment[0]) if request.k_per_segment else None,
        nullable=request.masks is not None,
        lengths=None if settings.divides_rows else bounds,
        question=settings.question,
        method=settings.method,
        result=settings.result,
        columns=_columns_of(library, request) if settings.columns else (),
    )


def _columns_of(library: Library, request: Request) -> tuple[tuple[str, str, bool], ...]:
    names, arrays = request.settings.columns.split(","), (request.keys, *request.ordering())
    each = zip(arrays, names, [*names[1:], ""], strict=True)
    return tuple((library.dtype(array), name, after == "mask") for array, name, after in each if name != "mask")


def _counts_of(library: Library, request: Request) -> "native.Counts":
    settings, counts = request.settings, native.Counts()
    counts.num_items = math.prod(request.keys.shape)
    counts.num_segments = math.prod(request.rows + request.segments_of_row)
    counts.k = settings.k or 0
    counts.flags = native.SPEND_SCRATCH
    if settings.divides_rows:
        counts.max_segment_length = settings.max_length or 0
        counts.flags |= native.COPY_GAPS if settings.k is None and not settings.question and not request.out else 0
        return counts
    counts.segment_length = request.keys.shape[-1]
    if not library.is_dense(request.keys):
        counts.keys_stride = library.row_stride(request.keys, request.axis) or 0
        counts.flags |= 0 if counts.keys_stride else native.BROADCAST_KEYS
    if request.moved() and not library.is_dense(request.values[0]):
        counts.values_stride = library.row_stride(request.values[0], request.axis) or 0
        counts.flags |= 0 if counts.values_stride else native.BROADCAST_VALUES
    return counts


def stored_fill(library: Library, request: Request) -> bytes:
    if isinstance(request.fill, _dtypes.Stored) or not request.settings.columns:
        return _dtypes.bytes_of(request.fill, request.dtype_of_fill(library.dtype(request.keys)), "fill")
    each = [_dtypes.bytes_of(request.fill, dtype, "fill") for dtype, _, _ in _columns_of(library, request)]
    return _dtypes.Stored(b"".join(one.ljust(8, b"\0") for one in each))


def _fill_of(library: Library, request: Request) -> bytes:
    """A selection has a default of its own."""
    settings = request.settings
    if request.fill is not None:
        return stored_fill(library, request)
    packs = (settings.k is not None and not settings.question) or settings.question == "unique"
    has_unused = packs and not request.out and not request.writes_all()
    size = 8 * len(_columns_of(library, request)) if settings.columns else library.itemsize(request.keys)
    return bytes(size if has_unused else 0)
