"""JAX. Each dispatch is a call in a program of XLA's, with rules for vmap, derivatives and sharding."""

import contextlib
import functools
import hashlib
import operator
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import NamedSharding, PartitionSpec

from .._binding import SIMULATED, native
from .._devices import HOST, device_numbered
from .._dispatch import Dispatch, roles_named, run_along_last_axis
from .._gather import by_positions, interpolated
from .._padding import stored_for_keys
from .._reorder import batched, has_gradient
from .._request import Request
from .standard import Library

_TARGET = "segsort"
jax.ffi.register_ffi_target(_TARGET, native.xla_handler(not SIMULATED), platform="cpu" if SIMULATED else "CUDA")


def _is_tracer(array: Any) -> bool:
    return isinstance(array, jax.core.Tracer)


def _has_whole_bytes(array: Any) -> bool:
    return not jnp.issubdtype(array.dtype, jax.dtypes.extended) and jax.dtypes.itemsize_bits(array.dtype) >= 8


class Jax(Library):
    has_stream = True
    is_mutable = False
    traces = True

    def device(self, array: Any) -> int | str:
        """XLA places the work, so one GPU stands for all. A traced array has no device yet."""
        device = _devices()[0] if _is_tracer(array) else min(array.devices(), key=lambda one: one.id)
        return {"cpu": HOST, "gpu": device.local_hardware_id or 0}.get(device.platform, str(device))

    def strides(self, array: Any) -> Sequence[int] | None:
        return None

    def itemsize(self, array: Any) -> int:
        return int(array.dtype.itemsize)

    def is_writable(self, array: Any) -> bool:
        return False

    def is_dense(self, array: Any) -> bool:
        return True

    def index_dtype(self) -> str:
        return "int64" if jax.config.jax_enable_x64 else "int32"

    def has_dtype(self, name: str) -> bool:
        return hasattr(jnp, name) and jax.dtypes.canonicalize_dtype(getattr(jnp, name)).name == name

    def beside(self, like: Any) -> dict[str, Any]:
        return {}

    def copy(self, array: Any) -> Any:
        return array

    def gather(self, array: Any, indices: Any, axis: int) -> Any:
        sharding = jax.typeof(array).sharding
        if sharding.mesh.explicit_axes:  # JAX will not guess that the axis must be whole
            rows = NamedSharding(sharding.mesh, PartitionSpec(*tuple(sharding.spec)[:axis]))
            array, indices = jax.sharding.reshard((array, indices), rows)
        return jnp.take_along_axis(array, indices, axis)

    def adopt(self, array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            return jnp.from_dlpack(array)
        if array.dtype.kind in "iu" and not self.has_dtype(array.dtype.name):  # what is out of range must stay so
            array = np.where(array > 2**31 - 1, 2**31 - 1, np.maximum(array.astype("int64"), -1))
        return jnp.asarray(array)

    def last_of(self, offsets: Any) -> Any:
        if _is_tracer(offsets):
            raise ValueError("unique needs size in a function that is compiled or mapped")
        with self.at_once():
            return int(offsets[-1])

    def has_contents(self, array: Any) -> bool:
        return not _is_tracer(array)

    @contextlib.contextmanager
    def at_once(self) -> Iterator[None]:
        with jax.ensure_compile_time_eval(), jax.transfer_guard("allow"):
            yield

    def with_every_dtype(self) -> Any:
        return jax.enable_x64(True)

    def without_derivative(self, array: Any) -> Any:
        return jax.lax.stop_gradient(array)

    def dispatch(self, request: Request) -> list[Any]:
        if not all(map(_has_whole_bytes, request.values)):
            return by_positions(self, request, self.dispatch, False)
        if request.bounds and request.settings.check == "first":
            if all(self.has_contents(array) and array.is_fully_addressable for array in request.bounds):
                self._check_now(request)
            request = request.with_settings(check="on_device")
        fill = None if request.fill is None else stored_for_keys(self, request)
        results: list[Any] = _jitted((request.settings, fill), _arrays_of(request))
        return results

    def _check_now(self, request: Request) -> None:
        """Outside XLA, whose programs report a failure late, and as another kind of error."""
        device = _devices()[0]
        dispatch = Dispatch(self, request, _number_of_device())
        launcher, roles = dispatch.only_checking(), [*dispatch.roles_of_bounds, "scratch"]
        with self.at_once(), device_numbered(_number_of_device()):
            bounds = [jax.device_put(array, device) for array in request.bounds]
            scratch = functools.partial(jnp.empty, launcher.scratch_size, "uint8", device=device)
            launcher.run(roles_named(roles), (scratch,), self.address, self.stream_reader(0), None, bounds, ())


LIBRARY = Jax(jnp)

# A request goes through JAX as what is static, and a tree of its arrays. Each layer below adds one rule.
_Static = Any
_Arrays = Any


def _arrays_of(request: Request) -> _Arrays:
    return request.keys, request.values, request.bounds, request.k_per_segment, request.masks


def _request_of(static: _Static, arrays: _Arrays) -> Request:
    settings, fill = static
    return Request(settings, *arrays)._replace(fill=fill)


@functools.cache
def _devices() -> list[Any]:
    return list(jax.local_devices(backend="cpu" if SIMULATED else "gpu"))


def _number_of_device() -> int:
    return HOST if SIMULATED else int(_devices()[0].local_hardware_id)


def _differentiable(static: _Static, arrays: _Arrays) -> list[Any]:
    def dispatch(request: Request) -> list[Any]:
        return _batchable((request.settings, request.fill), jax.lax.stop_gradient(_arrays_of(request)))

    def gathered(arrays: _Arrays) -> list[Any]:
        request = _request_of(static, arrays)
        if request.settings.columns_out and not request.packs():
            return by_positions(LIBRARY, request, dispatch, False)
        if not has_gradient(request):
            return dispatch(request)
        if request.settings.writes_keys:
            return by_positions(LIBRARY, request, dispatch, True)
        return interpolated(LIBRARY, request, dispatch)

    run = jax.custom_jvp(lambda arrays: _batchable(static, arrays))
    run.defjvp(lambda primals, tangents: jax.jvp(gathered, primals, tangents))
    return list(run(arrays))


_jitted = jax.jit(_differentiable, static_argnums=0)


def _batchable(static: _Static, arrays: _Arrays) -> list[Any]:
    def rule(size: int, are_batched: Any, arrays: _Arrays) -> tuple[list[Any], list[bool]]:
        request, flags = _request_of(static, arrays), _request_of(static, are_batched[0])
        if request.settings.question == "unique":  # each of the batch is packed by itself

            def run_one(index: Any) -> list[Any]:
                one = jax.tree.map(lambda array, has_axis: array[index] if has_axis else array, arrays, are_batched[0])
                return _batchable(static, one)

            results = jax.lax.map(run_one, jnp.arange(size))
        else:
            results = _batchable(static, _arrays_of(batched(LIBRARY, request, flags, size)))
        return results, [True] * len(results)

    run = jax.custom_batching.custom_vmap(functools.partial(_shardable, static))
    run.def_vmap(rule)
    return list(run(arrays))


def _shardable(static: _Static, arrays: _Arrays) -> list[Any]:
    """Rows may be sharded, and each device then runs its own. All else is replicated."""
    request = _request_of(static, arrays)
    leaves, tree = jax.tree.flatten(arrays)
    row_axes = 0 if request.settings.question == "unique" else request.keys.ndim - 1

    def local(*leaves: Any) -> list[Any]:
        return run_along_last_axis(LIBRARY, _request_of(static, jax.tree.unflatten(tree, leaves)), _call)

    # Bounds and k for segments that all rows share have one axis, which is not that of the rows.
    shared = [*request.bounds, *request.k_per_segment] if request.settings.divides_rows else []
    by_row = [leaf.ndim > 1 or not any(leaf is one for one in shared) for leaf in leaves]

    def specs(keys: Any) -> tuple[list[PartitionSpec], PartitionSpec]:
        rows = PartitionSpec(*(*keys.spec, *[None] * row_axes)[:row_axes])
        return [rows if has_rows else PartitionSpec() for has_rows in by_row], rows

    sharding = jax.typeof(request.keys).sharding
    if sharding.mesh.manual_axes:
        # shard_map must learn that the results vary between devices as the inputs do. This computes nothing.
        varying = functools.reduce(operator.or_, [jnp.zeros_like(leaf, bool, shape=()) for leaf in leaves])
        return [jnp.where(varying, result, result) for result in local(*leaves)]
    if sharding.mesh.explicit_axes:
        of_inputs, rows = specs(sharding)
        leaves = [
            jax.sharding.reshard(leaf, NamedSharding(sharding.mesh, spec))
            for leaf, spec in zip(leaves, of_inputs, strict=True)
        ]
        mapped = jax.shard_map(local, mesh=sharding.mesh, in_specs=tuple(of_inputs), out_specs=rows, check_vma=False)
        return list(mapped(*leaves))
    if row_axes == 0 or jax.device_count() == 1:
        return local(*leaves)

    results = jax.eval_shape(local, *leaves)

    def partition(mesh: Any, inputs: Any, _results: Any) -> Any:
        of_inputs, rows = specs(inputs[0].sharding)
        placed = tuple(NamedSharding(mesh, spec) for spec in of_inputs)
        return mesh, local, [NamedSharding(mesh, rows)] * len(results), placed

    run = custom_partitioning(local)
    run.def_partition(partition, sharding_rule=_rule(row_axes, leaves, by_row, results))
    return list(run(*leaves))


def _rule(row_axes: int, inputs: Sequence[Any], by_row: Sequence[bool], results: Sequence[Any]) -> str:
    """In einsum's notation: the axes of the rows are the same everywhere, and each other axis is alone."""
    arrays = [*zip(inputs, by_row, strict=True), *[(result, True) for result in results]]
    names = [
        " ".join(f"row{axis}" if has_rows and axis < row_axes else f"own{i}_{axis}" for axis in range(array.ndim))
        for i, (array, has_rows) in enumerate(arrays)
    ]
    return f"{', '.join(names[: len(inputs)])} -> {', '.join(names[len(inputs) :])}"


def _call(request: Request, initial: Sequence[Any]) -> list[Any]:
    """An output that must start with some contents takes over the buffer of an operand. Scratch is one more output."""
    dispatch = Dispatch(LIBRARY, request, _number_of_device())
    operands = [array for _, array in request.inputs()]
    aliases = {}
    for output, array in enumerate(initial):
        if array is not None:
            aliases[len(operands)] = output
            operands.append(array)
    roles = [*dispatch.input_roles, *["unused"] * len(aliases), *dispatch.output_roles]
    name = _name_for(dispatch.identity(), roles)
    dispatch.launcher.offer_to_xla(roles_named(roles), name)
    outputs = [jax.ShapeDtypeStruct(shape, dtype) for shape, dtype in dispatch.outputs]
    results = jax.ffi.ffi_call(_TARGET, outputs, input_output_aliases=aliases)(*operands, launcher=name)
    return list(results[: len(initial)])


def _name_for(*parts: Hashable | list[str]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
