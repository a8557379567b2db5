"""CuPy. It allocates on the device whose context is current."""

from collections.abc import Callable, Sequence
from typing import Any

import cupy

from .numpy import NumPy


class CuPy(NumPy):
    has_stream = True

    def device(self, array: Any) -> int | str:
        return int(array.device.id)

    def stream_reader(self, device: int) -> Callable[[], int]:
        return lambda: int(cupy.cuda.get_current_stream(device).ptr)

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def is_writable(self, array: Any) -> bool:
        return True

    def likeness(self, arrays: Sequence[Any]) -> tuple[Any, ...] | None:
        return tuple([(type(one), one.dtype, one.shape, one.strides, one.data.device_id) for one in arrays])

    def pack_bits(self, flags: Any) -> Any:
        packed = cupy.packbits(flags.ravel(), bitorder="little")
        return self.concat([packed, cupy.zeros(-packed.size % 4, "uint8")]) if packed.size % 4 else packed

    def unpack_bits(self, packed: Any) -> Any:
        return cupy.unpackbits(packed.ravel(), bitorder="little").view(bool)


LIBRARY = CuPy(cupy)
