"""Registers the operator segsort::sort, through which PyTorch's compilers, tracers and transforms see every call.

The package imports this when it first needs it. Import it yourself before you load a program that holds the operator.
"""

import sys
from typing import Any

import torch

from . import _call, _dtypes, _orders, _out
from ._dispatch import results_of
from ._libraries.torch import LIBRARY as _EAGER
from ._libraries.torch import Torch
from ._reorder import batched, reorder, through_flags
from ._request import DEFAULT_DTYPE, Request, Settings
from ._validation import check_mask, validated

# Its arguments and results are a Request's.
_library = torch.library.Library("segsort", "DEF")
_library.define(
    "sort(Tensor keys, Tensor[] values, Tensor[] bounds, Tensor[] k_per_segment, Tensor[] masks, Scalar? fill,"
    " str order, int axis, SymInt? k, bool writes_keys, str? positions, str origin, str segments,"
    " SymInt? num_segments, SymInt? max_length, bool check) -> Tensor[]",
    tags=torch.Tag.pt2_compliant_tag,
)
_operator = torch.ops.segsort.sort.default

# Dynamo calls these as it traces, and keeps their results.
torch.compiler.assume_constant_result(_orders.name_of_operator)
torch.compiler.assume_constant_result(_dtypes.name_of)


def _request_of(keys: Any, values: Any, bounds: Any, k_per_segment: Any, masks: Any, fill: Any, *rest: Any) -> Request:
    return Request(
        Settings(*rest), keys, tuple(values), tuple(bounds), tuple(k_per_segment), tuple(masks) or None, fill
    )


class _Traced(Torch):
    traces = True

    def dtype(self, array: Any) -> str:
        return str(array.dtype).removeprefix("torch.")

    def dense(self, array: Any) -> Any:
        return array.contiguous()

    def has_contents(self, array: Any) -> bool:
        return False

    def dispatch(self, request: Request) -> list[Any]:
        arrays = [list(part or ()) for part in (request.values, request.bounds, request.k_per_segment, request.masks)]
        results = _operator(request.keys, *arrays, request.fill, *request.settings)
        settings = request.settings
        count = int(settings.writes_keys) + len(request.values) + int(settings.positions is not None)
        return [results[i] for i in range(count + int(request.gives_mask()))]  # a proxy has no length


_TRACED = _Traced(torch)


def run_as_operator(request: Request) -> list[Any]:
    """Dynamo traces this function, and none of those that the operator runs."""
    arrays = [*[array for _, array in request.inputs()], *request.out]
    if not all([isinstance(array, torch.Tensor | torch.fx.Proxy) for array in arrays]):
        results: list[Any] = torch.compiler.disable(_call.run_anew)(request)
        return results
    distributed = sys.modules.get("torch.distributed.tensor")
    if distributed is not None and any([isinstance(array, distributed.DTensor) for array in arrays]):
        return _run_replicated(distributed, request)

    positions = request.settings.positions
    if positions is not None:
        default = request.out[-1].dtype if request.out else "int64"
        request = request.with_settings(positions=_dtypes.name_of(default if positions is DEFAULT_DTYPE else positions))
    if request.out:
        return _out.by_copying(_TRACED, request, run_as_operator, lambda array: array)
    if not isinstance(request.keys, torch.fx.Proxy):
        for mask in request.masks or ():
            check_mask(_TRACED, mask, tuple(request.keys.shape))
    return through_flags(_TRACED, request, _TRACED.dispatch)


def _run_replicated(distributed: Any, request: Request) -> list[Any]:
    """Every rank gathers a DTensor's shards, and has the whole result."""
    if request.out:
        raise TypeError("out cannot be used with a DTensor")
    mesh = [array for _, array in request.inputs() if isinstance(array, distributed.DTensor)][0].device_mesh
    local = request.map_inputs(lambda array: array.full_tensor() if isinstance(array, distributed.DTensor) else array)
    return [
        distributed.DTensor.from_local(result, mesh) if isinstance(result, torch.Tensor) else result
        for result in run_as_operator(local)
    ]


def _with_memory(*arguments: Any) -> list[Any]:
    request = _request_of(*arguments)
    results = _call.run_again(_EAGER, request)
    return _call.run_anew(request) if results is None else results


def _with_derivatives(*arguments: Any) -> list[Any]:
    request = _request_of(*arguments)
    if any(map(_TRACED.has_derivative, (request.keys, *request.values))):
        return reorder(_TRACED, validated(_TRACED, request), _TRACED.dispatch)
    if (results := _call.run_again(_EAGER, request)) is not None:
        return results
    with torch._C._AutoDispatchBelowAutograd():
        return _TRACED.dispatch(request)


def _with_shapes(*arguments: Any) -> list[Any]:
    request = validated(_TRACED, _request_of(*arguments))
    results = results_of(_TRACED, request) + [(request.result_shape, torch.bool)] * request.gives_mask()
    return [request.keys.new_empty(shape, dtype=dtype) for shape, dtype in results]


def _with_batch(info: Any, axes: Any, *arguments: Any) -> tuple[list[Any], list[int]]:
    request = _request_of(*arguments)
    parts = [[axes[0]], *[axes[i] or [None] * len(arguments[i]) for i in range(1, 5)]]
    flags = _request_of(
        axes[0] is not None, *[[axis is not None for axis in part] for part in parts[1:]], *arguments[5:]
    )
    in_turn = iter([axis for part in parts for axis in part])
    request = request.map_inputs(lambda array: array if (axis := next(in_turn)) is None else array.movedim(axis, 0))
    request = batched(_TRACED, request, flags, info.batch_size)
    settings = request.settings
    results = _TRACED.dispatch(request)
    if settings.positions and settings.origin == "array":  # each of the batch counts from its own start
        found = _TRACED.signed(results[settings.writes_keys])
        in_own = torch.where(found < 0, found, found % max(request.keys[0].numel(), 1))
        results[settings.writes_keys] = _TRACED.cast(in_own, settings.positions)
    return results, [0] * len(results)


_library.impl("sort", _with_memory, "CompositeExplicitAutograd")
_library.impl("sort", _with_derivatives, "Autograd")
torch.library.register_fake("segsort::sort", _with_shapes, lib=_library)
torch.library.register_vmap("segsort::sort", _with_batch, lib=_library)
