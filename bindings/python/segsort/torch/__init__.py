"""PyTorch. An eager call on plain tensors goes straight to C++, and any other through an operator.

The package imports this when it first needs it. Import it yourself before you load a program that holds an operator.
"""

import sys
from typing import Any

import torch
from torch import Tensor
from torch._C import (
    _are_functorch_transforms_active,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from .. import _derivatives, _eager, _fields
from .._binding import native
from .._fields import Call
from .._operators import code_for, compiled
from .._types import Bitmap, Grouped, Packed, Sampled, Sorted, Unique, UniqueAll
from ._accelerate import accelerate as accelerate
from ._autograd import OPERATIONS, by_gathers, is_plain, rows_with_gradient, with_gradients
from ._dispatcher import arrays_in, is_watched
from ._jagged import run_on_lists

if torch.__version__ < (2, 10):
    raise ImportError(f"segsort needs PyTorch 2.10 or later, and this is {torch.__version__}")

for _tuple in Sorted, Unique, UniqueAll, Packed, Grouped, Sampled, Bitmap:
    torch.utils._pytree._register_namedtuple(_tuple, serialized_type_name=f"segsort.{_tuple.__name__}")

# Dynamo calls these as it traces, and keeps their results. `assume_constant_result` sets the same mark, but takes
# seconds to import Dynamo.
for _function in code_for, _fields.name_of_dtype:
    vars(_function)["_dynamo_marked_constant"] = True


def run(function: str, call: Call) -> list[Any]:
    """The usual eager call takes the first way out."""
    if is_dynamo_compiling():
        return _run_compiled(function, call)
    may_be_watched = (
        _len_torch_dispatch_stack()
        or _are_functorch_transforms_active()
        or _is_tracing()
        or _is_torch_function_mode_enabled()
    )
    if not (may_be_watched or forward_ad._current_level >= 0 or "operator" in call or "out" in call):
        keys, records = call["keys"], torch.is_grad_enabled()
        if records and type(keys) is Tensor and keys.requires_grad and is_plain(function, call):
            return rows_with_gradient(function, call, keys)
        results = native.run_on_tensors(function, call, records)
        if results:
            return results
        if results is False:
            return with_gradients(function, call)
    return _run_unusual(function, call)


def greatest(integers: Any, needs: str, are_offsets: bool = False) -> Any:
    """A tracer would keep a number as a constant, so it gets the last offset as a tensor."""
    is_traced = torch.compiler.is_compiling() or is_watched() or isinstance(integers, torch.fx.Proxy)
    if are_offsets and is_traced:
        return integers[-1].long() if not torch.compiler.is_exporting() else integers[-1].item()
    if torch.compiler.is_dynamo_compiling():
        return torch.compiler.disable(greatest)(integers, needs)
    if not isinstance(integers, Tensor | torch.fx.Proxy):
        return _eager.greatest(integers, needs)
    if is_traced and (torch.compiler.is_compiling() or not _has_contents(integers)):
        raise ValueError(f"{needs} in a function that is compiled or transformed")
    if integers.is_cuda and torch.cuda.is_current_stream_capturing():
        raise ValueError(f"{needs} in a CUDA graph")
    return int(integers[-1] if are_offsets else integers.long().max()) if integers.numel() else -1


def first(count: Any, array: Any) -> Any:
    """A view, unless that would keep much more memory alive than it shows."""
    if isinstance(count, Tensor) and not torch.compiler.is_compiling() and torch._C._functorch.is_batchedtensor(count):
        raise ValueError("unique needs size under vmap, as packed results do")
    if type(array) is Tensor and isinstance(count, int) and not torch.compiler.is_compiling() and not is_watched():
        if 2 * count >= len(array) and not array.requires_grad:
            return array[:count].detach()
    if isinstance(count, torch.SymInt):
        torch._check(count >= 0)
        torch._check(count <= array.shape[0])
    return array[:count].clone()


def uniform(shape: tuple[Any, ...], like: Any) -> Any:
    return torch.rand(shape, dtype=torch.float32, device=like.device)


def _has_contents(array: Any) -> bool:
    return (
        type(array) is Tensor
        and not torch._C._functorch.is_batchedtensor(array)
        and torch._C._get_tracing_state() is None
    )


def _run_compiled(function: str, call: Call) -> list[Any]:
    """Dynamo traces this. A Python function may refer to anything, which no guard would watch, so the graph breaks."""
    is_pythons = "operator" in call and not isinstance(call["operator"][1], str)
    if is_pythons or not all([isinstance(array, Tensor) for array in arrays_in(call)]):
        results: list[Any] = torch.compiler.disable(run)(function, call)
        return results
    return _run_unusual(function, call)


def _run_unusual(function: str, call: Call) -> list[Any]:
    arrays, is_compiling = arrays_in(call), torch.compiler.is_compiling()
    if not all([isinstance(array, Tensor) for array in arrays]):
        return _run_mixed(function, call)
    if call["keys"].layout == torch.jagged:
        return run_on_lists(run, function, call)
    distributed = (
        None if all([type(array) is Tensor for array in arrays]) else sys.modules.get("torch.distributed.tensor")
    )
    if distributed is not None and any([isinstance(array, distributed.DTensor) for array in arrays]):
        return _run_replicated(distributed, function, call)
    if "operator" in call:
        call = compiled(call, _fields.name_of_dtype(call["keys"].dtype))

    if is_compiling:
        if "bounds" in call and call["division"][1] == _fields.CHECK_FIRST:
            call["division"][1] = _fields.CHECK_ON_DEVICE
    elif not is_watched() and forward_ad._current_level < 0:
        if "out" not in call:
            return with_gradients(function, call)
        masks = native.run_on_tensors(function, call, torch.is_grad_enabled())
        if isinstance(masks, list):
            torch.autograd.graph.increment_version(call["out"])  # so that autograd refuses to use what they held before
            return [*call["out"], *masks]
    if "out" in call:
        return _run_and_copy(function, call)

    # A trace may be trained later, and a transform hides what it wants.
    is_all_known = is_compiling and not torch.compiler.is_exporting() and not _are_functorch_transforms_active()
    return by_gathers(function, call, not is_all_known or forward_ad._current_level >= 0)


def _run_mixed(function: str, call: Call) -> list[Any]:
    """Other libraries' arrays become tensors, and the call waits, since only PyTorch knows of its stream."""
    proxies = [array for array in arrays_in(call) if isinstance(array, torch.fx.Proxy)]
    if proxies:  # they have no shapes, so the graph gets this very call
        recorded: list[Any] = proxies[0].tracer.create_proxy("call_function", run, (function, call), {})
        return recorded
    if not isinstance(call["keys"], Tensor):
        return _eager.run(function, call)

    def adopted(array: Any, field: str) -> Any:
        if isinstance(array, Tensor):
            return array
        argument = _fields.argument_for(field, call)
        _eager.view_of(array, argument, 0)
        try:
            return torch.from_dlpack(_eager.exported(array))
        except (BufferError, RuntimeError, TypeError) as error:
            raise TypeError(f"{argument} cannot be used: {error}") from error

    own, out = _fields.with_arrays(call, adopted), call.get("out", ())
    results = run(function, own)
    if call["keys"].is_cuda:
        torch.cuda.current_stream(call["keys"].device).synchronize()
    for given, written in zip(out, results, strict=False):
        if min(getattr(given, "strides", None) or [0]) < 0:  # no tensor is like that, so this one was a copy
            given[...] = sys.modules[type(given).__module__].from_dlpack(written.detach())
    return [*out, *results[len(out) :]]


def _run_replicated(distributed: Any, function: str, call: Call) -> list[Any]:
    """Every rank gathers a DTensor's shards, and has the whole result."""
    if "out" in call:
        raise TypeError("out cannot be used with a DTensor")
    mesh = [array for array in arrays_in(call) if isinstance(array, distributed.DTensor)][0].device_mesh
    local = _fields.with_arrays(call, lambda one, _: one.full_tensor() if isinstance(one, distributed.DTensor) else one)
    return [distributed.DTensor.from_local(result, mesh) for result in run(function, local)]


def _run_and_copy(function: str, call: Call) -> list[Any]:
    """For an `out` that a tracer or autograd must see being written. Its unused places keep what they held."""
    out, plain = call["out"], {field: call[field] for field in call if field != "out"}
    if plain.get("positions") == _fields.ANY_INTEGER:
        plain["positions"] = _fields.KINDS.get(_fields.name_of_dtype(out[-1].dtype), _fields.KINDS["int64"])
    results = run(function, plain)
    if len(out) != len(results) - len([kind for kind in _fields.masks_of_results(function, call) if kind]):
        raise ValueError(f"out has {len(out)} arrays; it must have one for each result, and none for a mask")
    are_used = None
    if function == "top_p" and "bounds" in call and _fields.form_of(call) != "groups":
        are_used = _places_used("sort", {field: call[field] for field in ("keys", "axis", "bounds", "division")})
    elif function in ("sort", "top_k") and ("bounds" in call or "per_segment" in call or _fields.omits(call)):
        are_used = _places_used(function, {field: plain[field] for field in plain if field not in ("values", "origin")})
    keys = len(_derivatives.sources_of(function, call)) - len(call.get("values", ()))
    for i, (array, result) in enumerate(zip(out, results, strict=False)):
        if array.dtype != result.dtype:
            raise TypeError(
                f"out has dtype {_fields.name_of_dtype(array.dtype)}; it must be {_fields.name_of_dtype(result.dtype)}"
            )
        if array.shape != result.shape:
            raise ValueError(f"out has shape {tuple(array.shape)}; it must be {tuple(result.shape)}")
        if are_used is not None and ("fill" not in call or (i >= keys and "values" in call)):
            result = torch.where(
                _derivatives.spread(OPERATIONS, are_used, tuple(result.shape)[are_used.ndim :]), result, array
            )
        array.copy_(result)
    return [*out, *results[len(out) :]]


def _places_used(function: str, call: Call) -> Any:
    return run(function, {"order": 0, **call, "positions": _fields.KINDS["int64"], "writes_keys": False})[0] >= 0
