"""The package's own types, and the words of its keywords."""

from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, Generic, Literal, NamedTuple, TypeVar

Array = TypeVar("Array")
Dim = int | Sequence[int] | None | EllipsisType  # the last, if it is not given
Function = str | Callable[..., Any]
Nans = Literal["greatest", "last", "first", "total_order"]
OmittedNans = Literal["greatest", "last", "first", "total_order", "omit"]
SelectedNans = Literal["greatest", "last", "first", "total_order", "omit", "propagate"]
Nulls = Literal["first", "last"]
Origin = Literal["segment", "row", "array"]
QuantileMethod = Literal["linear", "lower", "higher", "nearest", "midpoint", "inverted_cdf"]
RankMethod = Literal["ordinal", "min", "max", "dense", "average"]


class Sorted(NamedTuple, Generic[Array]):
    """Keys in order and their positions, under PyTorch's names."""

    values: Array
    indices: Array


class Unique(NamedTuple, Generic[Array]):
    """Each segment's keys, once each and in order, from `offsets[s]` to `offsets[s + 1]`; and how often each occurs."""

    values: Array
    counts: Array
    offsets: Array


class UniqueAll(NamedTuple, Generic[Array]):
    """As `Unique`, with those of the other three that the call has, and None for the rest."""

    values: Array
    counts: Array
    offsets: Array
    index: Any
    inverse: Any
    mask: Any


class Packed(NamedTuple, Generic[Array]):
    """Each segment's best keys and their positions, from `offsets[s]` to `offsets[s + 1]`."""

    values: Array
    indices: Array
    offsets: Array


class Grouped(NamedTuple, Generic[Array]):
    """The positions of each group's items, from `offsets[g]` to `offsets[g + 1]`."""

    order: Array
    offsets: Array


class Sampled(NamedTuple, Generic[Array]):
    """For each row: the drawn position, the log of its probability among the kept ones, and how many those are."""

    tokens: Array
    logprobs: Array
    counts: Array


class Bitmap(NamedTuple):
    """Apache Arrow's validity bitmap, in an array of uint8: key i is valid if bit `offset + i` is set."""

    bits: Any
    offset: int = 0


class Error(RuntimeError):
    """A limit, or a failure of the compilers, the driver or a blob. Wrong arguments raise TypeError or ValueError."""
