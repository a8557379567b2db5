"""Calls on arrays that have memory: CuPy's, NumPy's, and any with DLPack or CUDA's array interface."""

import contextlib
import functools
import importlib
import sys
from typing import Any

import numpy as np

from . import _fields, _operators
from ._binding import SIMULATED, native
from ._fields import HOST, Call, View, name_of_dtype

_DEVICES = {1: "cpu", 3: "cpu", 2: "cuda", 13: "cuda"}  # DLPack's, with pinned and managed memory
_FAMILIES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}  # likewise
_LEGACY_STREAM = 1

_name_of = functools.lru_cache(maxsize=None)(name_of_dtype)


def run(function: str, call: Call) -> list[Any]:
    """Results come from the keys' library, and work goes to its stream. Only CuPy has one. A call waits unless all its
    arrays are CuPy's."""
    keys, stream = call["keys"], 0
    xp = _namespace_of(keys)
    is_cupy = xp.__name__ == "cupy" and isinstance(keys, xp.ndarray)
    if xp.__name__ == "cupy":
        device = keys.data.device_id if is_cupy else view_of(keys, "keys", 0)[5]
        stream = int(xp.cuda.get_current_stream(device).ptr)
    waits = not is_cupy or any([type(array) is not type(keys) for _, array in _fields.arrays_in(call)])
    if "operator" in call:
        call = _operators.compiled(call, view_of(keys, "keys", stream)[1])

    def describe(array: Any, field: str) -> View:
        is_own = is_cupy and type(array) is type(keys)
        return _view_of_cupy(array) if is_own else view_of(array, _fields.argument_for(field, call), stream)

    def allocate(shape: tuple[int, ...], name: str, like: Any) -> tuple[Any, int]:
        if is_cupy and (like is None or type(like) is type(keys)):
            return (array := xp.empty(shape, name if like is None else like.dtype)), array.data.ptr
        return (array := _empty(xp, shape, name, like, keys)), view_of(array, "a result", stream)[0]

    return [*call.get("out", ()), *native.run(function, call, describe, allocate, stream, waits)]


def greatest(integers: Any, needs: str, are_offsets: bool = False) -> int:
    """`needs` says what would spare the wait, and starts with the argument."""
    xp = _namespace_of(integers, needs.split()[0])
    if not hasattr(integers, "__array_namespace__") and not _is_of("cupy", "ndarray", integers):
        integers = xp.from_dlpack(exported(integers))
    return int(integers[-1] if are_offsets else xp.max(integers)) if 0 not in integers.shape else -1


def first(count: int, array: Any) -> Any:
    """A view, unless that would keep much more memory alive than it shows."""
    if 2 * count >= array.shape[0] or not (hasattr(array, "copy") or hasattr(array, "__array_namespace__")):
        return array[:count]
    return array[:count].copy() if hasattr(array, "copy") else _namespace_of(array).asarray(array[:count], copy=True)


def uniform(shape: tuple[int, ...], like: Any) -> Any:
    on_gpu = view_of(like, "logits", 0)[5] != HOST
    xp = importlib.import_module("cupy") if on_gpu else np
    with xp.cuda.Device(view_of(like, "logits", 0)[5]) if on_gpu else contextlib.nullcontext():
        return xp.asarray(xp.random.random_sample(shape))


def exported(array: Any) -> Any:
    """In a form that every library can take by DLPack. Some take no negative strides, and some no read-only memory."""
    if _is_of("torch", "Tensor", array):
        return array.detach().resolve_conj().resolve_neg()
    array = np.asarray(array) if isinstance(array, np.generic) else array
    array = array if hasattr(array, "__dlpack__") else importlib.import_module("cupy").asarray(array)
    is_writable = getattr(getattr(array, "flags", None), "writeable", True)
    return array.copy() if not is_writable or min(getattr(array, "strides", None) or [0]) < 0 else array


def view_of(array: Any, argument: str, stream: int) -> View:
    """Its contents are ready for that stream."""
    if isinstance(array, np.generic) and argument != "out":
        return *_view_of_numpy(array := np.asarray(array)), array
    if not hasattr(array, "__dlpack_device__") and not hasattr(array, "__cuda_array_interface__"):
        raise TypeError(f"{argument} is a {type(array).__name__}, not an array with DLPack and contents")
    try:
        is_numpys = isinstance(getattr(array, "dtype", None), np.dtype) and array.dtype.kind in "mMVSUO"
        if isinstance(array, np.ndarray):
            view, is_writable = _view_of_numpy(array), array.flags.writeable
        elif not hasattr(array, "__dlpack_device__") or (is_numpys and not _is_of("jax", "Array", array)):
            view, is_writable = _view_by_interface(array), not array.__cuda_array_interface__["data"][1]
        else:
            view = _view_by_dlpack(array, stream)
            is_writable = argument != "out" or (
                not _is_of("jax", "Array", array) and native.is_writable(_capsule(array, stream))
            )
    except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as error:
        raise (TypeError if isinstance(error, TypeError) else ValueError)(
            f"{argument} cannot be used: {error}"
        ) from error
    if argument == "out" and not is_writable:
        raise ValueError("out is read-only")
    return view


def _view_of_cupy(array: Any) -> View:
    memory = array.data
    return memory.ptr, _name_of(array.dtype), array.itemsize, array.shape, array.strides, memory.device_id


def _view_of_numpy(array: Any) -> View:
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("it is a masked array; pass its data, and mask=~its.mask")
    if array.dtype.hasobject:
        raise TypeError("it holds Python objects")
    return array.ctypes.data, _name_of(array.dtype), array.itemsize, array.shape, array.strides, HOST


def _view_by_interface(array: Any) -> View:
    given = array.__cuda_array_interface__
    dtype = array.dtype if isinstance(getattr(array, "dtype", None), np.dtype) else np.dtype(given["typestr"])
    address = given["data"][0] or 0
    device = native.device_of(address)
    if given.get("stream") is not None:
        native.wait_for(device, given["stream"])
    return address, _name_of(dtype), dtype.itemsize, given["shape"], given.get("strides"), device


def _view_by_dlpack(array: Any, stream: int) -> View:
    kind, number = array.__dlpack_device__()
    if kind not in _DEVICES:
        raise ValueError(f"it is on DLPack device type {int(kind)}")
    device = HOST if _DEVICES[kind] == "cpu" else int(number)
    if SIMULATED and device != HOST:
        return 0, "bool", 1, (), None, device  # it is refused for that
    tensor = native.Tensor(_capsule(array, stream))
    family, bits = tensor.dtype
    name = (
        f"{_FAMILIES[family]}{bits}" if family in _FAMILIES else "bool" if family == 6 else name_of_dtype(array.dtype)
    )
    return tensor.address, name, bits // 8, tensor.shape, [bits // 8 * step for step in tensor.strides], device, tensor


def _capsule(array: Any, stream: int) -> Any:
    """The array's own library makes the stream wait for its contents."""
    if _is_of("torch", "Tensor", array):
        if array.requires_grad and sys.modules["torch"].is_grad_enabled():
            raise ValueError("it requires a gradient, and keys is not a tensor")
        array = exported(array)
    for_stream = None if _DEVICES[array.__dlpack_device__()[0]] == "cpu" else stream or _LEGACY_STREAM
    try:
        return array.__dlpack__(stream=for_stream, max_version=(1, 0))
    except TypeError:  # how a producer says that it predates versions
        return array.__dlpack__(stream=for_stream)


def _is_of(module: str, array_type: str, array: Any) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), array_type, ()))


def _namespace_of(array: Any, argument: str = "keys") -> Any:
    """CuPy, or on the CPU NumPy, serves arrays that only show their memory, and those that cannot be written."""
    if _is_of("cupy", "ndarray", array):
        return sys.modules["cupy"]
    if hasattr(array, "__array_namespace__") and not _is_of("jax", "Array", array):
        return array.__array_namespace__()
    is_on_gpu = view_of(array, argument, 0)[5] != HOST
    return importlib.import_module("cupy") if is_on_gpu and not SIMULATED else np


def _empty(xp: Any, shape: tuple[int, ...], name: str, like: Any, keys: Any) -> Any:
    dtype = getattr(like, "dtype", None)
    if xp.__name__ == "cupy" and name.startswith(("datetime64", "timedelta64")):  # only Numba's arrays have those
        return sys.modules["numba.cuda"].as_cuda_array(xp.empty(shape, "int64"), sync=False).view(dtype)
    if xp.__name__ in ("numpy", "cupy") and (isinstance(dtype, np.dtype) or hasattr(np, name)):
        return xp.empty(shape, dtype if isinstance(dtype, np.dtype) else name)
    if not hasattr(xp, name):
        raise TypeError(f"the call would need a result of {name}, which {xp.__name__} does not make")
    return xp.empty(shape, dtype=getattr(xp, name), device=keys.device)
