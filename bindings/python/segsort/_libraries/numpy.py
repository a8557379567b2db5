"""NumPy, for the simulator. CuPy is much like it, and before version 14 lacks the array API's names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._devices import HOST
from .standard import Library


class NumPy(Library):
    def refuse_unusable(self, array: Any) -> None:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("it is a masked array; pass its data, and mask=~its.mask")
        if array.dtype.hasobject:
            raise TypeError("it holds Python objects")

    def device(self, array: Any) -> int | str:
        return HOST

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def strides(self, array: Any) -> Sequence[int] | None:
        return tuple(array.strides)

    def itemsize(self, array: Any) -> int:
        return int(array.itemsize)

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def likeness(self, arrays: Sequence[Any]) -> tuple[Any, ...] | None:
        return tuple([(type(one), one.dtype, one.shape, one.strides, one.flags.writeable) for one in arrays])

    def index_dtype(self) -> str:
        return "int64"

    def own_dtype(self, dtype: Any) -> Any:
        return np.dtype(dtype)

    def beside(self, like: Any) -> dict[str, Any]:
        return {}

    def cast(self, array: Any, dtype: Any) -> Any:
        return array.astype(dtype, copy=False)

    def concat(self, arrays: Sequence[Any]) -> Any:
        return self.xp.concatenate(arrays, axis=-1)

    def running_sum(self, array: Any) -> Any:
        return array.cumsum(-1)

    def exported(self, array: Any) -> Any:
        """Some libraries take no negative strides, and some no read-only memory."""
        return array if self.is_writable(array) and min(array.strides, default=0) >= 0 else self.copy(array)


LIBRARY = NumPy(np)
