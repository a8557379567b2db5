"""What the results of top-k and unique hold where they have no item, or a masked one. It must not look like data."""

import math
import re
from typing import Any

from . import _dtypes
from ._handles import is_descending
from ._libraries import Library
from ._request import Request

NAT = -(2**63)


def for_keys(library: Library, request: Request) -> list[tuple[Any, str]]:
    """A number and its dtype, for the keys or for each column: the caller's fill, or else the worst key."""
    settings = request.settings
    if not settings.columns:
        dtype = request.dtype_of_fill(library.dtype(request.keys))
        return [(_for_key(request, dtype, settings.order, 0), dtype)]
    each = [(library.dtype(column.keys), column.order) for column in request.columns()]
    return [(_for_key(request, dtype, order, 1 + i), dtype) for i, (dtype, order) in enumerate(each)]


def for_values(library: Library, request: Request, index: int) -> int:
    """For one of the moved arrays that is no column. Integers have all bits set, as positions do."""
    if _are_times(request, 1 + index):
        return NAT
    integer = re.fullmatch(r"(u?)int(\d+)", library.dtype(request.moved()[index]))
    return 0 if integer is None else 2 ** int(integer[2]) - 1 if integer[1] else -1


def stored_for_keys(library: Library, request: Request) -> _dtypes.Stored:
    """As a launcher takes it."""
    if isinstance(request.fill, _dtypes.Stored):
        return request.fill
    each = [_dtypes.bytes_of(number, dtype, "fill") for number, dtype in for_keys(library, request)]
    return _dtypes.Stored(b"".join(one.ljust(8, b"\0") for one in each))


def stored_for_values(library: Library, request: Request) -> bytes:
    values, number = request.carried()[0], for_values(library, request, request.settings.columns_out)
    return number.to_bytes(library.itemsize(values), "little", signed=number < 0) * math.prod(
        request.item_shape(values)
    )


def _for_key(request: Request, dtype: str, order: str, source: int) -> Any:
    if request.fill is not None:
        return request.fill
    return NAT if _are_times(request, source) else _dtypes.range_of(dtype)[0 if is_descending(order) else 1]


def _are_times(request: Request, source: int) -> bool:
    return source < len(request.times) and request.times[source]
