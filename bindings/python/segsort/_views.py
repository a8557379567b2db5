"""What the package needs to know of an array, and how DLPack tells it."""

import ctypes
import math
from ctypes import POINTER, Structure, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p, py_object
from dataclasses import dataclass
from typing import Any

from ._devices import HOST


@dataclass(slots=True)
class View:
    pointer: int
    shape: tuple[int, ...]
    dtype: str
    itemsize: int
    contiguous: bool
    writable: bool
    owner: object  # keeps the memory alive
    strides: tuple[int, ...] | None = None  # in bytes; needed only if it is not contiguous

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def row_stride(self, axis: int) -> int | None:
        """In items, if the rows along the axis are contiguous and evenly spaced. Later axes are an item's."""
        if self.strides is None:
            return None
        item = self.itemsize * math.prod(self.shape[axis + 1 :])
        stride = next(
            (step for size, step in zip(self.shape[:axis][::-1], self.strides[:axis][::-1], strict=True) if size > 1), 0
        )
        in_row = _are_contiguous(self.shape[axis:], self.strides[axis:], self.itemsize)
        return (
            stride // item
            if in_row and _are_contiguous(self.shape[:axis], self.strides[:axis], stride) and stride % item == 0
            else None
        )


class _Tensor(Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


class _VersionedTensor(Structure):
    _fields_ = [("version", c_int32 * 2), ("management", c_void_p * 2), ("flags", c_uint64), ("tensor", _Tensor)]


_CPU, _CUDA, _CUDA_MANAGED = 1, 2, 13
_READ_ONLY_OR_COPIED = 3
_LEGACY_STREAM = 1
_FAMILIES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_BOOL = 6

_capsule_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def dlpack_device(array: Any) -> int | str:
    """The number of a GPU, HOST, or else a description."""
    kind, number = array.__dlpack_device__()
    return (
        int(number) if kind in (_CUDA, _CUDA_MANAGED) else HOST if kind == _CPU else f"DLPack device type {int(kind)}"
    )


def dlpack_view(array: Any, stream: int) -> View:
    """The array's own library makes the stream wait for its contents."""
    awaiting = None if dlpack_device(array) == HOST else stream or _LEGACY_STREAM
    try:
        capsule = array.__dlpack__(stream=awaiting, max_version=(1, 0))
    except TypeError:  # how a producer says that it predates versions
        capsule = array.__dlpack__(stream=awaiting)
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    versioned = _VersionedTensor.from_address(address) if name == b"dltensor_versioned" else None
    tensor = versioned.tensor if versioned else _Tensor.from_address(address)

    shape = tuple(tensor.shape[: tensor.ndim]) if tensor.ndim else ()
    family = _FAMILIES.get(tensor.code, "other") if tensor.lanes == 1 else "vector"
    itemsize = tensor.bits * tensor.lanes // 8
    strides = tuple(itemsize * step for step in tensor.strides[: tensor.ndim]) if tensor.strides else None
    return View(
        pointer=(tensor.data or 0) + tensor.byte_offset,
        shape=shape,
        dtype="bool" if tensor.code == _BOOL else f"{family}{tensor.bits}",
        itemsize=itemsize,
        contiguous=strides is None or _are_contiguous(shape, strides, itemsize),
        writable=not (versioned and versioned.flags & _READ_ONLY_OR_COPIED),
        owner=capsule,
        strides=strides,
    )


def _are_contiguous(shape: tuple[int, ...], strides: tuple[int, ...], unit: int) -> bool:
    return 0 in shape or all(shape[i] == 1 or strides[i] == unit * math.prod(shape[i + 1 :]) for i in range(len(shape)))
