"""Which keys are valid: as arrays of bool, and as the bitmaps that the library takes."""

import functools
import math
import operator
from typing import Any

from ._libraries import Library
from ._request import Bitmap, Request, Shape


def gives_bitmap(request: Request) -> bool:
    return request.gives_mask() and all([isinstance(mask, Bitmap) for mask in request.masks or ()])


def as_bitmap(library: Library, mask: Any) -> Bitmap:
    return (
        Bitmap(library.dense(mask.bits), mask.offset) if isinstance(mask, Bitmap) else Bitmap(library.pack_bits(mask))
    )


def as_flags(library: Library, mask: Any, shape: Shape) -> Any:
    if not isinstance(mask, Bitmap):
        return mask
    return library.xp.reshape(library.unpack_bits(mask.bits)[mask.offset : mask.offset + math.prod(shape)], shape)


def all_flags(library: Library, request: Request) -> Any:
    """Those of the keys that every mask says are valid."""
    shape = tuple(request.keys.shape)
    flags = [as_flags(library, mask, shape) for mask in request.masks or ()]
    return functools.reduce(operator.and_, flags) if flags else ~library.zeros(shape, "bool", request.keys)


def keeps_gaps(request: Request) -> bool:
    """Whether the result's mask starts as the input's, since some keys may be outside every segment."""
    return not request.packs() and not request.writes_all()


def combined_bits(library: Library, request: Request) -> Any:
    """`all_flags` as a bitmap from bit 0, with set bytes up to a whole word."""
    masks, size = request.masks or (), -(-math.prod(request.keys.shape) // 8)
    if len(masks) == 0:
        bits = ~library.zeros((size,), "uint8", request.keys)
    elif len(masks) == 1 and isinstance(masks[0], Bitmap) and masks[0].offset == 0:
        bits = library.xp.reshape(masks[0].bits, (-1,))
    else:
        bits = library.pack_bits(all_flags(library, request))
    return library.concat([bits[:size], ~library.zeros((-size % 4,), "uint8", request.keys)])


def result_as_bitmap(library: Library, request: Request, flags: Any) -> Bitmap:
    """With the bits after the last key that a dispatch would leave."""
    bits = library.pack_bits(flags)
    if not keeps_gaps(request):
        return Bitmap(bits)
    padding = ~library.pack_bits(library.xp.ones_like(flags))
    return Bitmap(bits | combined_bits(library, request) & padding)
