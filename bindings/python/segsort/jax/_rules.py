"""The rules for derivatives and for vmap. Each wraps the next, and the last wraps that for sharding."""

import functools
from typing import Any

import jax
import jax.numpy as jnp

from .. import _derivatives, _shapes
from .._fields import KINDS, Call
from ._custom_call import shardable, split

_OPERATIONS = _derivatives.Operations(
    lambda array, axis, indices: jnp.take_along_axis(array, indices, axis),
    lambda count, _: jnp.arange(count),
    lambda array, like: array.astype(like.dtype),
    jnp.moveaxis,
    jnp.where,
    jnp.broadcast_to,
)


def _tangent(layout: _derivatives.Layout, index: int, trail: list[Any], of_source: Any, result: Any) -> Any:
    total = jnp.zeros_like(result)
    for items, factors in _derivatives.gathered(_OPERATIONS, layout, trail, index, of_source, result):
        part = items if factors is None else jnp.where(factors.astype(bool), items * factors.astype(items.dtype), 0)
        total += part.astype(result.dtype)
    return total


def differentiable(function: str, call: Call) -> list[Any]:
    options, arrays = split(call)

    def with_tangents(primals: Any, tangents: Any) -> tuple[list[Any], list[Any]]:
        call, sources = options.call_on(primals[0]), _derivatives.sources_of(function, options.call_on(tangents[0]))
        if sources:
            index_kind = KINDS["int64" if jax.config.jax_enable_x64 else "int32"]
            results, layout, trail = _derivatives.with_trail(function, call, differentiable, index_kind)
        else:
            results = differentiable(function, call)
        found = [jax.custom_derivatives.zero_from_primal(result) for result in results]
        if function == "top_p" and _derivatives.keeps_logits(call):
            found[0] = jnp.where(results[0] == -jnp.inf, 0, options.call_on(tangents[0])["keys"])
        for i, tangent in enumerate(sources):
            if tangent.dtype != jax.dtypes.float0:
                gather, sharding = functools.partial(_tangent, layout, i), jax.typeof(results[i]).sharding
                if sharding.mesh.explicit_axes:  # JAX will not guess how a gather or a reshape is sharded
                    gather = jax.sharding.auto_axes(gather, axes=sharding.mesh.explicit_axes, out_sharding=sharding)
                found[i] = gather(trail, tangent, results[i])
        return results, found

    run = jax.custom_jvp(lambda arrays: _batchable(function, options.call_on(arrays)))
    run.defjvp(with_tangents)
    return list(run(arrays))


def _batchable(function: str, call: Call) -> list[Any]:
    options, arrays = split(call)

    def rule(size: int, are_batched: Any, arrays: Any) -> tuple[list[Any], list[bool]]:
        def one_of_batch(index: Any) -> Call:
            return options.call_on(
                [one[index] if has_axis else one for one, has_axis in zip(arrays, are_batched[0], strict=True)]
            )

        if size == 0:
            results = [jnp.zeros((0, *shape), dtype) for shape, dtype in _shapes.results_of(function, call)]
        elif _shapes.is_flat(function, call):
            results = jax.lax.map(lambda index: _batchable(function, one_of_batch(index)), jnp.arange(size))
        else:
            found = _batchable(function, _shapes.batched(jnp, options.call_on(arrays), are_batched[0], size))
            results = [
                jnp.moveaxis(array, int("several" in call), 0).reshape((size, *shape))
                for array, (shape, _) in zip(found, _shapes.results_of(function, call), strict=True)
            ]
        return results, [True] * len(results)

    run = jax.custom_batching.custom_vmap(lambda arrays: shardable(function, options, arrays))
    run.def_vmap(rule)
    return list(run(arrays))
