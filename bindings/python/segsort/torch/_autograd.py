"""Derivatives, from the positions that results came from."""

import math
from collections.abc import Callable
from typing import Any

import torch

from .. import _derivatives, _fields
from .._binding import native
from .._fields import Call
from .._shapes import around_row, axes_of_row
from ._dispatcher import operate

OPERATIONS = _derivatives.Operations(
    lambda array, axis, indices: array.gather(axis, indices),
    lambda count, like: torch.arange(count, device=like.device),
    lambda array, like: array.to(like.dtype),
    lambda array, source, target: array.movedim(source, target),  # vmap has a rule only for this name
    torch.where,
    torch.broadcast_to,
)
_INT64 = _fields.KINDS["int64"]

_Function: Any = torch.autograd.Function


def with_gradients(function: str, call: Call) -> list[Any]:
    """For plain eager code, where a tensor says whether it wants one. The backward pass keeps only positions."""
    if function == "top_p":
        return _top_p(call, _execute)
    sources = _derivatives.sources_of(function, call)
    if torch.is_grad_enabled() and any([source.requires_grad for source in sources]):
        return list(_Reordered.apply(function, call, *sources))
    return _execute(function, call)


def _execute(function: str, call: Call) -> list[Any]:
    return native.run_on_tensors(function, call, False) or operate(function, call)


def _top_p(call: Call, run: Callable[[str, Call], list[Any]], may_have_tangent: bool = False) -> list[Any]:
    logits, results = call["keys"], run("top_p", _fields.with_arrays(call, lambda array, _: array.detach()))
    is_wanted = logits.requires_grad and torch.is_grad_enabled()
    if (is_wanted or (may_have_tangent and call["method"] == 0)) and _derivatives.keeps_logits(call):
        return [torch.where(results[0] == -math.inf, results[0], logits)]
    return results


class _OfRows(_Function):  # type: ignore[misc]
    """`_Reordered` in fewer steps, for the commonest calls in training."""

    @staticmethod
    def forward(ctx: Any, function: str, call: Call, keys: Any) -> tuple[Any, ...]:
        is_asked_for = "positions" in call
        results = _execute(function, call if is_asked_for else call | {"positions": _fields.ANY_INTEGER})
        ctx.save_for_backward(*results[1:])
        ctx.set_materialize_grads(False)
        ctx.geometry = keys.shape, call["axis"], function
        return (results[0], results[1]) if is_asked_for else (results[0],)

    @staticmethod
    def backward(ctx: Any, gradient: Any, *_: Any) -> tuple[None, None, Any]:
        if gradient is None:
            return None, None, None
        shape, axis, function = ctx.geometry
        total = gradient.new_empty(shape) if function == "sort" else gradient.new_zeros(shape)
        positions, *weights = ctx.saved_tensors
        if weights:  # of two neighbours, along a last axis
            shares = _weighed(gradient.unsqueeze(-1), weights[0])
            return None, None, total.scatter_add_(axis, positions.movedim(-1, axis), shares.movedim(-1, axis))
        if function == "select":
            positions, gradient = positions.unsqueeze(axis), gradient.unsqueeze(axis)
        return None, None, total.scatter_(axis, positions, gradient)


def is_plain(function: str, call: Call) -> bool:
    """Whether `rows_with_gradient` serves it."""
    if call.get("positions", -1) != _fields.ANY_INTEGER or type(call["axis"]) is not int:
        return False
    if function != "select":
        return call["order"] < _OMITS and function in ("sort", "top_k") and call.keys() <= _OF_PLAIN_ROWS
    has_items = call["keys"].ndim > 0 and call["keys"].numel() > 0
    return call["order"] in (0, _PROPAGATES) and call.keys() <= _OF_ONE_RANK and has_items


_OMITS = _fields.order_of(False, "omit", "not_nullable")  # masks make greater orders still
_PROPAGATES = _fields.order_of(False, "propagate", "not_nullable")
_OF_PLAIN_ROWS = {"keys", "axis", "order", "positions", "k"}
_OF_ONE_RANK = {"keys", "axis", "order", "positions", "method", "fractions", "ranks", "result"}

# Function's own `apply` only adds steps for transforms, and none is active.
rows_with_gradient: Callable[[str, Call, Any], list[Any]] = super(_Function, _OfRows).apply


class _Reordered(_Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, function: str, call: Call, *sources: Any) -> tuple[Any, ...]:
        results, ctx.layout, trail = _derivatives.with_trail(function, call, _execute, _INT64)
        ctx.save_for_backward(*trail)
        ctx.set_materialize_grads(False)  # or the positions would get a gradient of zeros
        ctx.shapes = [source.shape for source in sources]
        if len(sources) > 1:
            ctx.mark_non_differentiable(*[results[i] for i, source in enumerate(sources) if not source.requires_grad])
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        found, layout, trail = [None] * (2 + len(ctx.shapes)), ctx.layout, ctx.saved_tensors
        for i, shape in enumerate(ctx.shapes):
            if gradients[i] is not None:
                found[2 + i] = _scattered(
                    layout, _derivatives.terms_of(OPERATIONS, layout, trail, i), gradients[i], shape
                )
        return tuple(found)


def _weighed(gradient: Any, factors: Any) -> Any:
    return torch.where(factors != 0, gradient * factors.to(gradient.dtype), 0)


def _scattered(layout: _derivatives.Layout, terms: list[tuple[Any, Any]], gradient: Any, shape: Any) -> Any:
    """For a source that was broadcast, autograd sums the result."""
    keys, item = tuple(layout.shape), tuple(shape)[len(layout.shape) :]
    (before, after), axes = around_row(layout.axis, keys), axes_of_row(layout.axis, len(keys))
    axis, along = len(before), [keys[i] for i in axes]
    gradient = _derivatives.folded(OPERATIONS, layout, gradient, len(item))
    rows = (*before, math.prod(along), *after, *item)
    total = gradient.new_empty(rows) if layout.function == "sort" else gradient.new_zeros(rows)
    for indices, factors in terms if rows[axis] > 0 else []:
        indices = _derivatives.spread(OPERATIONS, indices, item)
        if factors is not None:
            factors = _derivatives.spread(OPERATIONS, factors, item)
            total.scatter_add_(axis, indices, _weighed(gradient, factors))
        elif layout.several:  # an item may be taken more than once
            total.scatter_add_(axis, indices, gradient)
        else:
            total.scatter_(axis, indices, gradient)
    if isinstance(layout.axis, int):
        return total
    return total.view((*before, *along, *item)).movedim(list(range(axis, len(keys))), axes)


def by_gathers(function: str, call: Call, may_be_hidden: bool) -> list[Any]:
    """Under compilers and transforms, whose own gather gives every kind of derivative."""
    if function == "top_p":
        return _top_p(call, operate, may_be_hidden)
    sources = _derivatives.sources_of(function, call)
    are_wanted = [
        (source.is_floating_point() and source.itemsize > 1 or source.is_complex())
        if may_be_hidden
        else source.requires_grad and torch.is_grad_enabled()
        for source in sources
    ]
    if not any(are_wanted):
        return operate(function, call)
    plain = _fields.with_arrays(call, lambda array, _: array.detach())
    results, layout, trail = _derivatives.with_trail(function, plain, operate, _INT64)
    results = list(results)
    for i in [i for i in range(len(sources)) if are_wanted[i]]:
        terms = _derivatives.gathered(OPERATIONS, layout, trail, i, sources[i], results[i])
        if not terms:  # rows are empty, and the result must still lead to them
            results[i] = results[i] - sources[i].flatten()[:0].sum().to(results[i].dtype)
        for items, factors in terms:
            if factors is None or factors.dtype == torch.bool:
                results[i] = items if factors is None else torch.where(factors, items, results[i])
            else:  # a zero that has the derivative, so that the result keeps its bits
                zero = torch.where(factors != 0, items.detach() - items, 0) * factors
                results[i] = results[i] - zero.to(results[i].dtype)
    return results
