"""Registers the operators through which PyTorch's compilers, tracers and transforms see every call.

The package imports this when it first needs it. Import it yourself before you load a program that holds one.
"""

import sys
from typing import Any

import torch
from torch import Tensor

from . import _call, _dtypes, _orders, _out
from ._dispatch import results_of
from ._libraries.torch import LIBRARY as _EAGER
from ._libraries.torch import Torch
from ._reorder import batched, reorder, through_flags
from ._request import DEFAULT_DTYPE, PLAIN_FIELDS, Bitmap, Plain, Request, Settings, Shape, Sorted, Unique
from ._validation import check_mask, validated

# Inductor's cache finds a graph by its operators' names, and keeps what they became. So when their arguments or their
# meaning change, they need another overload.
_OVERLOAD = "v3"
_library = torch.library.Library("segsort", "DEF")

# Its arguments and results are a Request's.
_library.define(
    f"sort.{_OVERLOAD}(Tensor keys, Tensor[] values, Tensor[] bounds, Tensor[] k_per_segment, Tensor[] masks,"
    " Scalar? fill, str order, int axis, SymInt? k, bool writes_keys, str? positions, str origin, str segments,"
    " SymInt? num_segments, SymInt? max_length, str check, str question, str method, float[] wanted, str? result,"
    " str columns, int columns_out, SymInt? size) -> Tensor[]",
    tags=(torch.Tag.pt2_compliant_tag,),
)
_sort = getattr(torch.ops.segsort.sort, _OVERLOAD)

# Each argument costs the host time, so a call with nothing but keys has an operator of its own.
_library.define(
    f"sort_rows.{_OVERLOAD}(Tensor keys, str order, int axis, SymInt? k, bool writes_keys, str? positions) -> Tensor[]",
    tags=(torch.Tag.pt2_compliant_tag,),
)
_sort_rows = getattr(torch.ops.segsort.sort_rows, _OVERLOAD)

for _tuple in Sorted, Unique, Bitmap:
    torch.utils._pytree._register_namedtuple(_tuple, serialized_type_name=f"segsort.{_tuple.__name__}")

# Dynamo calls these as it traces, and keeps their results.
torch.compiler.assume_constant_result(_orders.name_of_operator)
torch.compiler.assume_constant_result(_dtypes.name_of)


def namer_for(function: Any) -> Any:
    """A Python function may refer to anything, which no guard would watch, so the graph breaks to look at it."""
    return _orders.name_of_order if isinstance(function, str) else torch.compiler.disable(_orders.name_of_order)


_WANTED = Settings._fields.index("wanted")


def _request_of(keys: Any, *others: Any) -> Request:
    """From the arguments of any of them."""
    if len(others) == PLAIN_FIELDS:
        return Request(Settings(*others), keys)
    values, bounds, k_per_segment, masks, fill, *rest = others
    rest[_WANTED] = tuple(rest[_WANTED])  # the dispatcher makes it a list
    settings = Settings(*rest)
    return Request(settings, keys, tuple(values), tuple(bounds), tuple(k_per_segment), tuple(masks) or None, fill)


class _Traced(Torch):
    traces = True

    def dtype(self, array: Any) -> str:
        return str(array.dtype).removeprefix("torch.")

    def dense(self, array: Any) -> Any:
        return array.contiguous()

    def has_contents(self, array: Any) -> bool:
        return False

    def dispatch(self, request: Request) -> list[Any]:
        settings = request.settings
        if request.is_plain():
            results = _sort_rows(request.keys, *settings[:PLAIN_FIELDS])
        else:
            parts = request.values, request.bounds, request.k_per_segment, request.masks
            results = _sort(request.keys, *[list(part or ()) for part in parts], request.fill, *settings)
        count = len(request.sources()) + int(settings.positions is not None) + int(settings.result is not None)
        count += int(settings.question == "unique")
        return [results[i] for i in range(count + int(request.gives_mask()))]  # a proxy has no length


TRACED = _Traced(torch)


def run_on_keys(keys: Any, plain: Plain) -> list[Any]:
    """A compiled function checks, at every call, all that Dynamo has looked at. So plain calls show it little."""
    *others, positions = plain
    if type(keys) is not Tensor or not (positions is None or positions is DEFAULT_DTYPE):
        return run_as_operator(Request(Settings(*plain), keys))
    results: list[Any] = _sort_rows(keys, *others, None if positions is None else "int64")
    return results


def run_as_operator(request: Request) -> list[Any]:
    """Dynamo traces this function, and none of those that the operator runs."""
    arrays = [*[array for _, array in request.inputs()], *request.out]
    are_tensors = all([isinstance(array, Tensor | torch.fx.Proxy) for array in arrays])
    if not are_tensors or (torch.compiler.is_dynamo_compiling() and _needs_contents(request)):
        results: list[Any] = torch.compiler.disable(_call.run_anew)(request)
        return results
    distributed = sys.modules.get("torch.distributed.tensor")
    if distributed is not None and any([isinstance(array, distributed.DTensor) for array in arrays]):
        return _run_replicated(distributed, request)

    positions = request.settings.positions
    if positions is not None:
        default = request.out[-1].dtype if request.out else "int64"
        request = request.with_settings(positions=_dtypes.name_of(default if positions is DEFAULT_DTYPE else positions))
    if request.settings.result is not None and request.settings.result is not DEFAULT_DTYPE:
        request = request.with_settings(result=_dtypes.name_of(request.settings.result))
    if request.out:
        return _out.by_copying(request, run_as_operator, [TRACED] * len(request.out), _out.as_it_is)
    if not isinstance(request.keys, torch.fx.Proxy):
        for mask in request.masks or ():
            check_mask(TRACED, mask, tuple(request.keys.shape))
    return through_flags(TRACED, request, TRACED.dispatch)


def _needs_contents(request: Request) -> bool:
    """Whether some number is in an array, as NumPy's scalars are to Dynamo."""
    settings = request.settings
    numbers = [settings.axis, settings.k, settings.num_segments, settings.max_length, settings.size, request.fill]
    are_plain = all(
        [number is None or isinstance(number, int | float | torch.SymInt | torch.SymFloat) for number in numbers]
    )
    return not are_plain or (settings.segments == "segment_ids" and settings.num_segments is None)


def _run_replicated(distributed: Any, request: Request) -> list[Any]:
    """Every rank gathers a DTensor's shards, and has the whole result."""
    if request.out:
        raise TypeError("out cannot be used with a DTensor")
    mesh = [array for _, array in request.inputs() if isinstance(array, distributed.DTensor)][0].device_mesh
    local = request.map_inputs(lambda array: array.full_tensor() if isinstance(array, distributed.DTensor) else array)
    return [
        distributed.DTensor.from_local(result, mesh) if isinstance(result, Tensor) else result
        for result in run_as_operator(local)
    ]


def _with_memory(*arguments: Any) -> list[Any]:
    request = _request_of(*arguments)
    results = _call.run_again(_EAGER, request)
    return _call.run_anew(request) if results is None else results


def _with_derivatives(*arguments: Any) -> list[Any]:
    request = _request_of(*arguments)
    if any(map(TRACED.has_derivative, (request.keys, *request.values))):
        return reorder(TRACED, validated(TRACED, request), TRACED.dispatch)
    if (results := _call.run_again(_EAGER, request)) is not None:
        return results
    with torch._C._AutoDispatchBelowAutograd():
        return TRACED.dispatch(request)


def _rows_with_derivatives(keys: Any, *plain: Any) -> list[Any]:
    return _call.run_again_plainly(_EAGER, (keys,), plain, False) or _with_derivatives(keys, *plain)


def _results_of(request: Request) -> list[tuple[Shape, Any]]:
    return results_of(TRACED, request) + [(request.result_shape, torch.bool)] * request.gives_mask()


def _with_shapes(*arguments: Any) -> list[Any]:
    request = validated(TRACED, _request_of(*arguments))
    for name, array in request.inputs():
        if array.device != request.keys.device:
            raise ValueError(f"{name} cannot be used: it is on {array.device}, and keys is on {request.keys.device}")
    return [request.keys.new_empty(shape, dtype=dtype) for shape, dtype in _results_of(request)]


def _item_of_batch(request: Request, flags: Request, index: int) -> Request:
    has_axis = iter([flag for _, flag in flags.inputs()])
    return request.map_inputs(lambda array: array[index] if next(has_axis) else array)


def _with_batch(info: Any, axes: Any, *arguments: Any) -> tuple[list[Any], list[int]]:
    request = _request_of(*arguments)
    lists = [i for i in range(1, 5) if isinstance(arguments[i], list)]
    parts = [[axes[0]], *[axes[i] or [None] * len(arguments[i]) for i in lists]]
    are_batched = [[axis is not None for axis in part] for part in parts]
    flags = _request_of(are_batched[0][0], *are_batched[1:], *arguments[len(parts) :])
    in_turn = iter([axis for part in parts for axis in part])
    request = request.map_inputs(lambda array: array if (axis := next(in_turn)) is None else array.movedim(axis, 0))
    in_turn = iter([axis for part in parts for axis in part])
    one = request.map_inputs(
        lambda array: torch.empty(array.shape[next(in_turn) is not None :], dtype=array.dtype, device="meta")
    )
    settings = validated(TRACED, one).settings
    if settings.question == "unique" and info.batch_size == 0:
        shapes = _results_of(one._replace(settings=settings))
        return [request.keys.new_empty((0, *shape), dtype=dtype) for shape, dtype in shapes], [0] * len(shapes)
    if settings.question == "unique":  # each of the batch is packed by itself
        each = [TRACED.dispatch(_item_of_batch(request, flags, i)) for i in range(info.batch_size)]
        return [torch.stack(results) for results in zip(*each, strict=True)], [0] * len(each[0])
    request = batched(TRACED, request._replace(settings=settings), flags, info.batch_size)
    if settings.positions and settings.origin == "array":  # each of the batch counts from its own start
        results = TRACED.dispatch(request.with_settings(positions="int64"))
        found = results[at := len(request.sources())]
        in_own = torch.where(found < 0, found, found % max(one.keys.numel(), 1))
        results[at] = TRACED.cast(in_own, settings.positions)
    else:
        results = TRACED.dispatch(request)
    return results, [0] * len(results)


for _name, _autograd in (f"sort.{_OVERLOAD}", _with_derivatives), (f"sort_rows.{_OVERLOAD}", _rows_with_derivatives):
    _library.impl(_name, _with_memory, "CompositeExplicitAutograd")
    _library.impl(_name, _autograd, "Autograd")
    torch.library.register_fake(f"segsort::{_name}", _with_shapes, lib=_library)
    torch.library.register_vmap(f"segsort::{_name}", _with_batch, lib=_library)
