"""Serves PyTorch's own operators. native/torch_gates.cpp picks the calls, and has checked their dtype, `dim` and k.

This runs as a kernel, below autograd and every transform, so derivatives are PyTorch's. So are errors: a call that
cannot be served, for whatever reason, goes on to PyTorch's kernel.
"""

import functools
import logging
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor
from torch._C._dynamo import eval_frame

from .. import _api, _calls, _fields
from .._answers import answer
from .._binding import native
from .._devices import is_available
from .._types import Error

Results = Sequence[Any] | None

_MOST_DIMENSIONS = 24  # with more, PyTorch's median raises an error on CUDA

_lock = threading.Lock()
_holders = 0
_failed: set[tuple[str, Any]] = set()  # operators and dtypes


def accelerate() -> ExitStack:
    """From now on segsort serves the calls of PyTorch's sorts and selections on CUDA that it finishes sooner.

    The functions are `sort`, `argsort`, `topk`, `kthvalue`, `median`, `nanmedian`, `quantile` and `unique`, in all
    threads. With no GPU, nothing changes.

    Returns:
        A context manager, whose end or `close()` undoes this call. Serving stops once every call has been undone.
    """
    return _accelerate("cuda") if torch.version.cuda and is_available() else ExitStack()


def _accelerate(device: str, only_wins: bool = True) -> ExitStack:
    global _holders
    with _lock:
        _prepare()
        native.open_gates(device == "cuda", _serve, only_wins)
        _holders += 1
    undo = ExitStack()
    undo.callback(_release)
    return undo


def _release() -> None:
    """The gates stay in the dispatcher, which cannot drop a kernel safely while another thread is in it."""
    global _holders
    with _lock:
        _holders -= 1
        if _holders == 0:
            native.close_gates()


@functools.cache
def _prepare() -> None:
    # A kernel may be called while Dynamo watches for new frames. torch.compiler.disable would cost every call time.
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(_serve.__code__, eval_frame._FrameExecStrategy(skip, skip))

    # PyTorch warns of the first kernel that is replaced in a process, and only from Python can that be silenced.
    with warnings.catch_warnings(action="ignore"), torch.library._scoped_library("segsort", "FRAGMENT") as library:
        library.define("_replaced() -> ()")
        for _ in range(2):
            library.m.impl("_replaced", "CPU", lambda: None, False)


def _serve(operator: str, keys: Any, *arguments: Any) -> Results:
    if not _is_plain(keys) or keys.ndim > _MOST_DIMENSIONS or (_failed and (operator, keys.dtype) in _failed):
        return None
    try:
        return _SERVERS[operator](keys.detach() if keys.requires_grad else keys, *arguments)
    except torch.OutOfMemoryError:  # PyTorch may need less
        return None
    except (Error, TypeError, ValueError) as error:  # remembered, since a compile that fails takes long
        _failed.add((operator, keys.dtype))
        logging.getLogger("segsort").warning("PyTorch keeps its %s of %s: %s", operator, keys.dtype, error)
        return None


_has_names = getattr(Tensor, "has_names", lambda _: False)  # later versions have no named tensors


def _is_plain(tensor: Any) -> bool:
    return type(tensor) in (Tensor, torch.nn.Parameter) and not _has_names(tensor)


def _fit(out: Sequence[Any], keys: Any, shape: Sequence[int]) -> bool:
    """Resizes empty ones. PyTorch has its own errors, warnings and ways for any that are not plainly right."""
    for tensor, dtype in zip(out, (keys.dtype, torch.int64), strict=True):
        if not _is_plain(tensor) or tensor.dtype != dtype or tensor.device != keys.device:
            return False
        if tensor.numel() > 0 and not (tensor.shape == shape and tensor.is_contiguous()):
            return False
    if any(torch._C._is_alias_of(*pair) for pair in ((keys, out[0]), (keys, out[1]), out)):
        return False
    for tensor in out:
        tensor.resize_(shape)
    return True


def _shape_with(keys: Any, dim: int, *size: int) -> tuple[int, ...]:
    """The keys' shape with that size in place of a row's, or with none."""
    shape, axis = tuple(keys.shape), dim % keys.ndim
    return (*shape[:axis], *size, *shape[axis + 1 :])


def _sort(keys: Any, _stable: bool | None, dim: int, descending: bool, *out: Any) -> Results:
    """New results are laid out as the keys are, even along an axis of one item."""
    if not out and keys.is_contiguous():
        results, strides = _api.sort(keys, dim, descending, return_indices=True), keys.stride()
        return results if results[0].stride() == strides else [one.as_strided_(keys.shape, strides) for one in results]
    if out:
        empty = [tensor for tensor in out if tensor.numel() == 0]
        if not _fit(out, keys, keys.shape):
            return None
        for tensor in empty:
            tensor.as_strided_(keys.shape, torch.empty_like(keys).stride())
    else:
        out = torch.empty_like(keys), torch.empty_like(keys, dtype=torch.int64)
    _api.sort(keys, dim, descending, return_indices=True, out=out)
    return out


def _topk(keys: Any, k: int, dim: int, largest: bool, in_order: bool, *out: Any) -> Results:
    if out and not _fit(out, keys, _shape_with(keys, dim, k)):
        return None
    results: Results = _api.topk(keys, k, dim, largest, in_order, out=out or None)
    return results


def _may_select(out: Sequence[Any], keys: Any, dim: int, keepdim: bool) -> bool:
    """When asked to be deterministic, PyTorch refuses some selections."""
    shape = _shape_with(keys, dim, 1) if keepdim else _shape_with(keys, dim)
    return not torch.are_deterministic_algorithms_enabled() and _fit(out, keys, shape)


def _kthvalue(keys: Any, k: int, dim: int, keepdim: bool, *out: Any) -> Results:
    return _api.kthvalue(keys, k, dim, keepdim, out=out) if _may_select(out, keys, dim, keepdim) else None


def _median(keys: Any, dim: int, keepdim: bool, *out: Any) -> Results:
    if not _may_select(out, keys, dim, keepdim):
        return None
    return _api.kthvalue(keys, (keys.shape[dim] + 1) // 2, dim, keepdim, nans="propagate", out=out)


def _nanmedian(keys: Any, dim: int, keepdim: bool, *out: Any) -> Results:
    """No public function gives the position of a quantile."""
    if not keys.is_floating_point():
        return _median(keys, dim, keepdim, *out)
    if not _may_select(out, keys, dim, keepdim):
        return None
    call = _calls.call_of_quantiles(keys, dim, ..., "omit", None)
    _calls.add_selection(call, "q", 0.5, _calls.quantile_method("lower"), keepdim)
    answer("select", call | {"positions": _fields.ANY_INTEGER, "out": list(out)}, keys)
    out[1].clamp_(min=0)  # a row of only NaNs has the position -1
    return out


def _unique(keys: Any, _sorted: bool, _wants_inverse: bool, wants_counts: bool) -> Results:
    if keys.is_cuda and torch.cuda.is_current_stream_capturing():
        return None
    values, counts, _ = _api.unique(keys, None)
    return values, counts.new_empty(0), counts if wants_counts else counts.new_empty(0)


# Each takes its operator's arguments.
_SERVERS: dict[str, Callable[..., Results]] = {
    "sort.stable": _sort,
    "sort.values_stable": _sort,
    "topk": _topk,
    "topk.values": _topk,
    "kthvalue.values": _kthvalue,
    "median.dim_values": _median,
    "nanmedian.dim_values": _nanmedian,
    "median": lambda keys: [_api.median(keys, None, method="lower")],
    "nanmedian": lambda keys: [_api.median(keys, None, method="lower", nans="omit")],
    "_unique2": _unique,
}
