"""JAX. A call is one custom call in a program of XLA's, with rules for derivatives, vmap and sharding.

The package imports this when it first needs it. Import it yourself before you run an exported program.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .. import _derivatives, _eager, _fields, _operators
from .._binding import SIMULATED, native
from .._fields import HOST, KINDS, Call, View
from ._custom_call import Options, has_fixed_shapes, split
from ._rules import differentiable


def run(function: str, call: Call) -> list[Any]:
    if "out" in call:  # it is another library's, whose memory XLA cannot write
        return _eager.run(function, call)
    keys = call["keys"]
    is_mixed = not all([isinstance(array, jax.Array) for _, array in _fields.arrays_in(call)])
    call = _fields.with_arrays(call, functools.partial(_adopted, call)) if is_mixed else dict(call)
    if call["axis"] is None:
        del call["axis"]
    if "operator" in call:
        call = _operators.compiled(call, _fields.name_of_dtype(keys.dtype))
    for field in "positions", "result":
        if field in call:
            call[field] = _kind_for(function, call, field)
    platform = jax.default_backend() if _is_traced(keys) else next(iter(keys.devices())).platform
    device = _device(platform in ("gpu", "cuda") and not SIMULATED)
    if "bounds" in call and call["division"][1] == _fields.CHECK_FIRST:
        if all([not _is_traced(array) and array.is_fully_addressable for array in call["bounds"]]):
            _check_now(function, call, device)
        call["division"][1] = _fields.CHECK_ON_DEVICE
    try:
        results: list[Any] = _jitted(function, device, *split(call))
    except jax.errors.JaxRuntimeError as error:
        if "No FFI handler" not in str(error):
            raise
        where = "the CPU, since SEGSORT_SIMULATOR is 1" if SIMULATED else "an NVIDIA GPU or the CPU"
        raise ValueError(f"keys must be on {where}") from None
    return jax.block_until_ready(results) if is_mixed else results


def greatest(integers: Any, needs: str, are_offsets: bool = False) -> int:
    if _is_traced(integers):
        raise ValueError(f"{needs} in a function that is compiled or transformed")
    with jax.ensure_compile_time_eval(), jax.transfer_guard("allow"):
        return int(integers[-1] if are_offsets else integers.max()) if integers.size else -1


def first(count: int, array: Any) -> Any:
    return array[:count]


def uniform(shape: tuple[int, ...], like: Any) -> Any:
    raise ValueError("JAX has no generator of its own, so sample needs uniform or seed")


def _is_traced(array: Any) -> bool:
    return isinstance(array, jax.core.Tracer)


def _kind_for(function: str, call: Call, field: str) -> int:
    """By default JAX has no types of 64 bits."""
    kind: int = call[field]
    if jax.config.jax_enable_x64:
        return kind
    if kind in (KINDS["int64"], KINDS["uint64"], KINDS["float64"]):
        name = [name for name in KINDS if KINDS[name] == kind][0]
        raise TypeError(f"the {field} cannot have the dtype {name}, which jax.numpy makes only with jax_enable_x64")
    if kind == _fields.ANY_FLOAT and not (function == "select" and jnp.issubdtype(call["keys"].dtype, jnp.floating)):
        return KINDS["float32"]
    return KINDS["int32"] if kind == _fields.ANY_INTEGER else kind


def _adopted(call: Call, array: Any, field: str) -> Any:
    if isinstance(array, jax.Array):
        return array
    argument = _fields.argument_for(field, call)
    name = _eager.view_of(array, argument, 0)[1]
    is_narrowed = name.endswith("64") and not jax.config.jax_enable_x64
    if is_narrowed and (field not in ("bounds", "per_segment") or "int" not in name):
        raise TypeError(f"{argument} has dtype {name}, which jax.numpy makes only with jax_enable_x64")
    with jax.ensure_compile_time_eval(), jax.enable_x64(True):
        wide = (
            jnp.asarray(array)
            if isinstance(array, np.ndarray | np.generic)
            else jnp.from_dlpack(_eager.exported(array))
        )
        narrow = jnp.clip(wide, 0 if name == "uint64" else -(2**31), 2**31 - 1) if is_narrowed else wide
        if is_narrowed and field == "bounds" and (narrow != wide).any():
            raise ValueError(f"{argument} has a number that is outside the 32 bits that JAX takes")
        return narrow.astype("int32") if is_narrowed else wide


@functools.cache
def _device(is_gpu: bool) -> Any:
    """XLA places the work, so one device stands for all of its kind."""
    return jax.local_devices(backend="gpu" if is_gpu else "cpu")[0]


def _shape_of(device: Any, array: Any, _field: str) -> View:
    number = HOST if device.platform == "cpu" else int(device.local_hardware_id)
    return 0, _fields.name_of_dtype(array.dtype), array.dtype.itemsize, array.shape, None, number


def _check_now(function: str, call: Call, device: Any) -> None:
    """Outside XLA, whose programs report a failure late, and as another kind of error."""

    def describe(array: Any, field: str) -> View:
        if field != "bounds":
            return _shape_of(device, _stored(array, call["keys"].ndim), field)
        return _eager.view_of(jax.device_put(array, device), _fields.argument_for(field, call), 0)

    def allocate(shape: tuple[int, ...], name: str, _like: Any) -> tuple[Any, int]:
        return (scratch := jnp.empty(shape, name, device=device)), _eager.view_of(scratch, "scratch", 0)[0]

    if has_fixed_shapes([array for _, array in _fields.arrays_in(call)]):
        checking = call | {"division": [call["division"][0], _fields.ONLY_CHECK, *call["division"][2:]]}
        with jax.ensure_compile_time_eval(), jax.transfer_guard("allow"):
            native.run(function, checking, describe, allocate, 0, False)


def _stored(array: Any, ndim: int) -> Any:
    """Values of less than a byte are moved as whole ones, and random keys as their words, which come after the keys'
    dimensions."""
    if jnp.issubdtype(array.dtype, jax.dtypes.prng_key):
        return jax.random.key_data(array.reshape((*[1] * (ndim - array.ndim), *array.shape)))
    if array.dtype != bool and jax.dtypes.itemsize_bits(array.dtype) < 8:
        return array.astype("float32" if jnp.issubdtype(array.dtype, jnp.floating) else "int8")
    return array


def _restored(result: Any, like: Any) -> Any:
    if jnp.issubdtype(like.dtype, jax.dtypes.prng_key):
        return jax.random.wrap_key_data(result, impl=jax.random.key_impl(like))
    return result.astype(like.dtype)


@functools.partial(jax.jit, static_argnums=(0, 1, 2))
def _jitted(function: str, device: Any, options: Options, arrays: list[Any]) -> list[Any]:
    call = options.call_on(arrays)
    values = call.get("values", ())
    if values:
        call["values"] = [_stored(array, call["keys"].ndim) for array in values]
    if has_fixed_shapes(arrays):
        may_be_for_export = device.platform == "cpu" and not SIMULATED  # to a GPU, which serves more than the CPU does
        (native.check if may_be_for_export else native.prepare)(function, call, functools.partial(_shape_of, device))
    results, end = differentiable(function, call), len(_derivatives.sources_of(function, call))
    results[end - len(values) : end] = map(_restored, results[end - len(values) : end], values)
    return results
