"""PyTorch, for tensors that have memory. segsort/torch.py has the operator that serves the others."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from .._devices import HOST
from .._request import Request, Shape
from .standard import Library

# The dispatcher's keys say what lies between a call and a tensor's memory: a tracer, a transform, a subclass.
_Key = torch._C.DispatchKey
_keys_of_tensor = torch._C._dispatch_keys
_keys_of_thread = torch._C._dispatch_tls_local_include_set
_ALWAYS_THERE = torch._C.DispatchKeySet(_Key.BackendSelect).add(_Key.ADInplaceOrView).raw_repr()
_WRAPPERS = (_Key.Python, _Key.Functionalize, _Key.FuncTorchBatched, _Key.FuncTorchGradWrapper)

# PyTorch can only store some dtypes. Their bits are moved as integers.
_SIGNED = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def _is_only_stored(array: Any) -> bool:
    return bool(array.itemsize == 1 or array.dtype in (torch.uint16, torch.uint32, torch.uint64))


def _is_watched() -> bool:
    return bool(_keys_of_thread().raw_repr() & ~_ALWAYS_THERE)


def _is_wrapped(array: Any) -> bool:
    if not isinstance(array, torch.Tensor):
        return isinstance(array, torch.fx.Proxy)
    keys = _keys_of_tensor(array)
    return not array.is_nested and (array.is_meta or any(map(keys.has, _WRAPPERS)))


def _fits_its_storage(array: Any) -> bool:
    last = array.storage_offset() + sum([(n - 1) * step for n, step in zip(array.shape, array.stride(), strict=True)])
    return bool((last + 1) * array.itemsize <= array.untyped_storage().nbytes())


_PACKET = torch.complex128  # the widest element
_LEAST_IN_PACKETS, _SHORTEST_ROW_IN_PACKETS = 1 << 22, 128  # with less, the cache serves one copy as well


def _axis_of_packets(array: Any) -> int | None:
    """For a large, transposed array: the axis along which it lies in aligned packets of at least four elements."""
    if array.numel() < _LEAST_IN_PACKETS or array.shape[-1] < _SHORTEST_ROW_IN_PACKETS or array.itemsize > 4:
        return None
    strides = array.stride()
    if strides[-1] == 1 or 1 not in strides or array.data_ptr() % _PACKET.itemsize != 0:
        return None
    axis: int = strides.index(1)
    counts = array.storage_offset(), *strides[:axis], array.shape[axis], *strides[axis + 1 :]
    return None if any(count * array.itemsize % _PACKET.itemsize for count in counts) else axis


def _copy_in_packets(array: Any, axis: int) -> Any:
    """PyTorch's copy reads a sector for each element that it transposes. So one copy transposes whole packets, and a
    second, whose reads are then near each other, takes them apart."""
    packets = array.unflatten(axis, (-1, _PACKET.itemsize // array.itemsize)).movedim(axis + 1, -1).view(_PACKET)
    elements = packets.contiguous().view(array.dtype).movedim(-1, axis + 1)
    copied = array.new_empty(array.shape)
    copied.view(elements.shape).copy_(elements)
    return copied


class Torch(Library):
    has_stream = True
    address = staticmethod(torch.Tensor.data_ptr)

    def refuse_unusable(self, array: Any) -> None:
        if array.is_nested:
            raise TypeError("it is a nested tensor; pass its values() and offsets()")
        if array.layout != torch.strided or array.is_quantized:
            raise ValueError(f"it is {'quantized' if array.is_quantized else array.layout}; pass a plain tensor")
        if _is_wrapped(array):
            raise TypeError(
                f"it is a {type(array).__name__} that only PyTorch can read, so every array must be a tensor"
            )
        if array.numel() > 0 and not array._is_zerotensor() and not _fits_its_storage(array):
            raise ValueError("its storage has been freed or shrunk")

    def device(self, array: Any) -> int | str:
        return int(array.get_device()) if array.is_cuda or array.is_cpu else str(array.device)

    def stream_reader(self, device: int) -> Callable[[], int]:
        if device == HOST:
            return super().stream_reader(device)
        return functools.partial(torch._C._cuda_getCurrentRawStream, device)

    def strides(self, array: Any) -> Sequence[int] | None:
        return [array.itemsize * step for step in array.stride()] if self._is_as_stored(array) else None

    def itemsize(self, array: Any) -> int:
        return int(array.itemsize)

    def is_writable(self, array: Any) -> bool:
        return True

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous()) and self._is_as_stored(array)

    def _is_as_stored(self, array: Any) -> bool:
        return not (array.is_neg() or array.is_conj() or array._is_zerotensor())

    def likeness(self, arrays: Sequence[Any]) -> tuple[Any, ...] | None:
        if _keys_of_thread().raw_repr() & ~_ALWAYS_THERE or forward_ad._current_level >= 0:
            return None
        records = torch.is_grad_enabled()
        return tuple(
            [
                (
                    _keys_of_tensor(one).raw_repr(),
                    one.dtype,
                    one.shape,
                    one.stride(),
                    one.get_device(),
                    records and one.requires_grad,
                    # Storage can shrink under a tensor. Its size tells that quickest, but not for a view at an offset.
                    (_fits_its_storage(one),) if one.storage_offset() else one.untyped_storage().nbytes(),
                )
                for one in arrays
            ]
        )

    def index_dtype(self) -> str:
        return "int64"

    def allocator(self, shape: Shape, dtype: Any, like: Any) -> Callable[[], Any]:
        return functools.partial(torch.empty, *shape, dtype=dtype, device=like.device)  # quicker than with a tuple

    def copy(self, array: Any) -> Any:
        are_only_bits = self._is_as_stored(array) and not self.has_derivative(array)
        if are_only_bits and (axis := _axis_of_packets(array)) is not None:
            return _copy_in_packets(array, axis)
        return array.clone(memory_format=torch.contiguous_format)

    def cast(self, array: Any, dtype: Any) -> Any:
        return array.to(self.own_dtype(dtype))

    def moveaxis(self, array: Any, source: Any, target: Any) -> Any:
        return array.movedim(source, target)  # vmap has a rule only for this name

    def running_sum(self, array: Any) -> Any:
        return array.cumsum(-1)

    def gather(self, array: Any, indices: Any, axis: int) -> Any:
        if _is_only_stored(array) and not self.has_derivative(array):
            return array.view(_SIGNED[array.itemsize]).gather(axis, indices).view(array.dtype)
        return array.gather(axis, indices)

    def where(self, condition: Any, chosen: Any, otherwise: Any) -> Any:
        if _is_only_stored(chosen) and not self.has_derivative(chosen):
            signed = _SIGNED[chosen.itemsize]
            return torch.where(condition, chosen.view(signed), otherwise.view(signed)).view(chosen.dtype)
        return torch.where(condition, chosen, otherwise)

    def assign(self, target: Any, source: Any) -> None:
        target.copy_(source)

    def note_written(self, array: Any) -> None:
        """So that autograd refuses to use what the tensor held before."""
        torch.autograd.graph.increment_version(array)

    def exported(self, array: Any) -> Any:
        if self.has_derivative(array):
            raise ValueError("it requires a gradient, and keys is not a tensor")
        return array.detach().resolve_conj().resolve_neg()

    def last_of(self, offsets: Any) -> Any:
        if self.traces or _is_watched() or _is_wrapped(offsets):
            return self.cast(offsets[-1], "int64")  # a tracer would keep a number as a constant
        if offsets.is_cuda and torch.cuda.is_current_stream_capturing():
            raise ValueError("unique needs size in a CUDA graph")
        return super().last_of(offsets)

    def first(self, count: Any, array: Any) -> Any:
        if isinstance(count, int) and not self.traces:
            return self.as_result(super().first(count, array))
        if not self.traces and isinstance(count, torch.Tensor) and _keys_of_tensor(count).has(_Key.FuncTorchBatched):
            raise ValueError("unique needs size under vmap")
        return array[:count].clone()

    def needs_operator(self, request: Request) -> bool:
        return _is_watched() or any(map(_is_wrapped, [*[array for _, array in request.inputs()], *request.out]))

    def has_derivative(self, array: Any) -> bool:
        if array.requires_grad and torch.is_grad_enabled():
            return True
        return forward_ad._current_level >= 0 and forward_ad.unpack_dual(array).tangent is not None

    def without_derivative(self, array: Any) -> Any:
        return array.detach()

    def as_result(self, array: Any) -> Any:
        """Autograd refuses some changes in place to what it knows as a view."""
        is_view = not self.traces and type(array) is torch.Tensor and array._is_view()
        return torch.ops.aten._unsafe_view.default(array, array.shape) if is_view else array


LIBRARY = Torch(torch)
