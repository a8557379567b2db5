"""A bitmap as an array of bool, for the steps that move or split its axes. The library itself takes both."""

import functools
import math
import operator
from typing import Any

from ._libraries import Library
from ._request import Bitmap, Request, Shape


def gives_bitmap(request: Request) -> bool:
    return request.gives_mask() and all([isinstance(mask, Bitmap) for mask in request.masks or ()])


def as_flags(library: Library, mask: Any, shape: Shape) -> Any:
    if not isinstance(mask, Bitmap):
        return mask
    return library.xp.reshape(library.unpack_bits(mask.bits)[mask.offset : mask.offset + math.prod(shape)], shape)


def all_flags(library: Library, request: Request) -> Any:
    """Those of the keys that every mask says are valid."""
    shape = tuple(request.keys.shape)
    flags = [as_flags(library, mask, shape) for mask in request.masks or ()]
    return functools.reduce(operator.and_, flags) if flags else ~library.zeros(shape, "bool", request.keys)
