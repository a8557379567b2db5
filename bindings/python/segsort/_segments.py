"""The segments of a call: the rows of the keys, or what the offsets say."""

import math
import operator
from typing import Any

import numpy as np

from . import _dtypes
from ._c_api import DispatchArgs
from ._views import View
from ._workplace import Workplace


def count_from(number: Any, argument: str, least: int, bits: int = 40) -> int:
    try:
        count = operator.index(number)
    except TypeError:
        raise TypeError(f"{argument} is a {type(number).__name__}, not an integer") from None
    if not least <= count <= 2**bits:
        raise ValueError(f"{argument} is {count}; it must be from {least} to 2**{bits}")
    return count


def number_of_each(place: Workplace, array: Any, argument: str, segments: tuple[int, ...]) -> View:
    view = place.view(array, argument)
    _dtypes.require(view.dtype, argument, _dtypes.INTEGERS)
    if view.shape != segments:
        raise ValueError(f"{argument} has shape {view.shape}; it must be {segments}")
    return view


class Rows:
    dtype = None

    def __init__(self, place: Workplace, keys: View, lengths: Any, max_length: int | None) -> None:
        if max_length is not None:
            raise ValueError("max_length needs offsets")
        self.shape, self.length = keys.shape[:-1], keys.shape[-1]
        self._lengths = None if lengths is None else number_of_each(place, lengths, "lengths", self.shape)
        self.lengths_dtype = self._lengths.dtype if self._lengths else None
        self.cover_all = lengths is None

    def describe(self, args: DispatchArgs) -> None:
        args.num_segments = math.prod(self.shape)
        args.segment_length = self.length
        if self._lengths:
            args.lengths = self._lengths.pointer

    def check(self, place: Workplace, items: int) -> None:
        if self._lengths:
            lengths = place.download(self._lengths).ravel()
            for row in np.flatnonzero((lengths < 0) | (lengths > self.length))[:1]:
                raise ValueError(f"lengths has {lengths[row]} for row {row}; it must be from 0 to {self.length}")


class Offsets:
    lengths_dtype = None
    cover_all = False  # as far as the host knows

    def __init__(self, place: Workplace, keys: View, offsets: Any, max_length: int | None) -> None:
        if len(keys.shape) != 1:
            raise ValueError(f"keys has shape {keys.shape}; with offsets it must have one dimension")
        self._max_length = 0 if max_length is None else count_from(max_length, "max_length", 0)
        is_pair = isinstance(offsets, tuple) and len(offsets) == 2
        self._views = [place.view(array, "offsets") for array in (offsets if is_pair else (offsets,))]
        first, last = self._views[0], self._views[-1]
        self.dtype = _dtypes.require(first.dtype, "offsets", _dtypes.INTEGERS)
        _dtypes.require(last.dtype, "offsets[1]", (first.dtype,))
        if len(first.shape) != 1 or last.shape != first.shape or (first.size == 0 and not is_pair):
            shapes = " and ".join(str(view.shape) for view in self._views)
            raise ValueError(f"offsets has shape {shapes}; it must be (segments + 1,), or a pair of (segments,)")
        self._ends_skip = 0 if is_pair else 1
        self.shape = (first.size - self._ends_skip,)

    def describe(self, args: DispatchArgs) -> None:
        args.num_segments = self.shape[0]
        args.begin_offsets = self._views[0].pointer
        args.end_offsets = self._views[-1].pointer + self._ends_skip * self._views[-1].itemsize
        args.max_segment_length = self._max_length

    def check(self, place: Workplace, items: int) -> None:
        """On the host and before the sort, so that nothing is written and the message can name the segment."""
        arrays = [place.download(view) for view in self._views]
        begins, ends = arrays[0][: self.shape[0]], arrays[-1][self._ends_skip :]

        def refuse(faulty: Any, complaint: str) -> None:
            if faulty.size:
                raise ValueError(
                    f"offsets makes segment {faulty[0]} [{begins[faulty[0]]}, {ends[faulty[0]]}), which {complaint}"
                )

        refuse(np.flatnonzero(ends < begins), "ends before it begins")
        refuse(np.flatnonzero((begins < 0) | (ends > items)), f"is outside the {items} keys")
        refuse(np.flatnonzero(ends - begins > (self._max_length or items)), "is longer than max_length")
        filled = np.flatnonzero(ends > begins)
        in_order = filled[np.argsort(begins[filled], kind="stable")]
        refuse(in_order[1:][begins[in_order[1:]] < ends[in_order[:-1]]], "overlaps another")
