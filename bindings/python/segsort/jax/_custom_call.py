"""A call as XLA sees it: attributes, operands, and how its rows may be spread over devices."""

import functools
import operator
from typing import Any

import jax
import jax.extend.core
import jax.numpy as jnp
import numpy as np
from jax.experimental.custom_partitioning import custom_partitioning
from jax.interpreters import mlir
from jax.sharding import NamedSharding, PartitionSpec

from .. import _fields, _shapes
from .._binding import SIMULATED, native
from .._fields import Call

_TARGET = "segsort"
jax.ffi.register_ffi_target(_TARGET, native.xla_executor(True), platform="cpu")
if not SIMULATED:
    _stages = {"initialize": native.xla_initializer(), "execute": native.xla_executor(False)}
    jax.ffi.register_ffi_target(_TARGET, _stages, platform="CUDA")


class Options(dict[str, Any]):
    """A call whose arrays are their places in a list. It is compared as text, where NaNs are equal and zeros differ."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(repr(self))

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def call_on(self, arrays: Any) -> Call:
        return _fields.with_arrays(self, lambda index, _: arrays[index])


def split(call: Call) -> tuple[Options, list[Any]]:
    arrays = [array for _, array in _fields.arrays_in(call)]
    places = iter(range(len(arrays)))
    return Options(_fields.with_arrays(call, lambda *_: next(places))), arrays


def has_fixed_shapes(arrays: list[Any]) -> bool:
    return all([isinstance(size, int) for array in arrays for size in array.shape])


def custom_call(function: str, options: Options, *arrays: Any) -> list[Any]:
    """Its attributes say all, so it runs in any process."""
    attributes = {
        name: given
        if isinstance(given, str)
        else np.array(given, "float64" if name in ("fill", "fractions", "floats") else "int64")[()]
        for name, given in options.items()
        if given != []
    }
    results = [jax.ShapeDtypeStruct(*one) for one in _shapes.results_of(function, options.call_on(arrays))]
    return list(
        jax.ffi.ffi_call(_TARGET, results)(*arrays, function=np.int64(_fields.FUNCTIONS.index(function)), **attributes)
    )


def shardable(function: str, options: Options, arrays: list[Any]) -> list[Any]:
    """Rows may be sharded, and each device then runs its own. All else is replicated."""
    local, sharding = functools.partial(custom_call, function, options), jax.typeof(arrays[0]).sharding
    if sharding.mesh.manual_axes:
        # shard_map must learn that the results vary between devices as the inputs do. This computes nothing.
        varying = functools.reduce(operator.or_, [jnp.zeros_like(array, bool, shape=()) for array in arrays])
        return [jnp.where(varying, result, result) for result in local(*arrays)]
    if not sharding.mesh.explicit_axes:
        if jax.device_count() == 1 or not has_fixed_shapes(arrays):
            return local(*arrays)
        on_many = functools.partial(_on_many_devices, function, options)
        return list(_either.bind(*arrays, one=jax.make_jaxpr(local)(*arrays), many=jax.make_jaxpr(on_many)(*arrays)))
    of_inputs, of_results = (_specs(sharding, axes) for axes in _axes_of_rows(function, options.call_on(arrays)))
    arrays = [
        jax.sharding.reshard(one, NamedSharding(sharding.mesh, spec))
        for one, spec in zip(arrays, of_inputs, strict=True)
    ]
    if not any([name for spec in of_inputs for name in spec]):  # under vmap, the mesh may have no axis left
        return local(*arrays)
    return list(
        jax.shard_map(local, mesh=sharding.mesh, in_specs=tuple(of_inputs), out_specs=of_results, check_vma=False)(
            *arrays
        )
    )


def _axes_of_rows(function: str, call: Call) -> tuple[list[_shapes.Shape], list[_shapes.Shape]]:
    """For each axis of each input and of each result: the axis of the keys' rows that it is, or None."""
    numbered = tuple(range(call["keys"].ndim))
    # Rows that share a seed are told apart by their indices, which each device would count from 0.
    is_flat = _shapes.is_flat(function, call) or call.get("given", 0) & _fields.ONE_SEED
    rows = sum(_shapes.around_row(_shapes.axis_in(call), numbered), ())

    def padded(axes: _shapes.Shape, count: int) -> _shapes.Shape:
        return (*([] if is_flat else axes), *[None] * count)[:count]

    def of_input(field: str, array: Any) -> _shapes.Shape:
        is_of_rows = _fields.is_of_rows(field, call)
        if (is_of_rows or (field == "bounds" and array.ndim == 1)) and _fields.divides_rows(call):
            return padded(() if array.ndim == 1 else rows, array.ndim)
        axes = rows if is_of_rows else numbered
        own = zip(axes[max(len(axes) - array.ndim, 0) :], array.shape, strict=False)  # it may be broadcast
        return padded(
            tuple([at if at in rows and size == call["keys"].shape[at] else None for at, size in own]), array.ndim
        )

    of_results = _shapes.arranged(function, call, numbered, None, None, None)
    shapes = [shape for shape, _ in _shapes.results_of(function, call)]
    return [of_input(*one) for one in _fields.arrays_in(call)], [padded(of_results, len(shape)) for shape in shapes]


def _specs(of_keys: Any, arrays: list[_shapes.Shape]) -> list[PartitionSpec]:
    names = dict(enumerate(of_keys.spec))
    return [PartitionSpec(*[names.get(axis) for axis in axes]) for axes in arrays]


def _on_many_devices(function: str, options: Options, *arrays: Any) -> list[Any]:
    local = functools.partial(custom_call, function, options)
    inputs, results = _axes_of_rows(function, options.call_on(arrays))

    def partition(mesh: Any, operands: Any, _results: Any) -> Any:
        of_inputs, of_results = (
            [NamedSharding(mesh, spec) for spec in _specs(operands[0].sharding, axes)] for axes in (inputs, results)
        )
        return mesh, local, of_results, tuple(of_inputs)

    # In einsum's notation: the axes of the rows are the same everywhere, and each other axis is alone.
    names = [
        " ".join(f"own{i}_{j}" if axis is None else f"row{axis}" for j, axis in enumerate(axes))
        for i, axes in enumerate(inputs + results)
    ]
    run = custom_partitioning(lambda *arrays: local(*arrays))
    run.def_partition(
        partition, sharding_rule=f"{', '.join(names[: len(inputs)])} -> {', '.join(names[len(inputs) :])}"
    )
    return list(run(*arrays))


def _lower_either(context: Any, *operands: Any, one: Any, many: Any) -> Any:
    is_shared = getattr(context.module_context.axis_context, "num_devices", 2) > 1
    return mlir.lower_fun(jax.extend.core.jaxpr_as_fun(many if is_shared else one))(context, *operands)


# A partitioner is a callback of this process, so a program for one device, which may be exported, must have none. Only
# its lowering knows for how many devices a program is.
_either = jax.extend.core.Primitive("segsort")
_either.multiple_results = True
_either.def_abstract_eval(lambda *_, one, many: one.out_avals)
_either.def_impl(lambda *arrays, one, many: jax.extend.core.jaxpr_as_fun(one)(*arrays))
mlir.register_lowering(_either, _lower_either)
