"""A call of any function in the one form that the package works on, and the shapes of its results."""

import math
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

Array = TypeVar("Array")
Shape = tuple[int, ...]

DEFAULT_DTYPE = "default"  # of positions: that of `out`, or the one that the array library indexes with
A_COLUMN = "a column of keys"  # in messages


class Sorted(NamedTuple, Generic[Array]):
    """Keys in order and their positions, under PyTorch's names."""

    values: Array
    indices: Array


class Unique(NamedTuple, Generic[Array]):
    """Each segment's keys, once each and in order, from `offsets[s]` to `offsets[s + 1]`; and how often each occurs."""

    values: Array
    counts: Array
    offsets: Array


class Bitmap(NamedTuple):
    """Apache Arrow's validity bitmap, in an array of uint8: key i is valid if bit `offset + i` is set."""

    bits: Any
    offset: int = 0


class Column(NamedTuple):
    keys: Any
    order: str
    flags: Any  # none if it has no mask


class Settings(NamedTuple):
    order: str  # see _orders.py
    axis: int
    k: int | None  # the results for each segment; none if there is one for each item
    writes_keys: bool
    positions: Any  # their dtype, if they are wanted
    origin: str = "segment"  # of the positions: that, "row" or "array"
    segments: str = "rows"  # or what the bounds are: "offsets", "sizes", "segment_ids" or "lengths"
    num_segments: int | None = None
    max_length: int | None = None
    check: str = "first"  # the call waits for it; or "on_device", which asserts; or "vouched" for by the caller
    question: str = ""  # "select", "rank" or "unique"; else it is a sort or a top-k
    method: str = ""
    wanted: tuple[float, ...] = ()  # a selection's ranks or fractions
    result: Any = None  # the dtype of ranks, of counts and offsets, or of interpolated quantiles
    columns: str = ""  # see _orders.py. With any, the first values are the other columns and the masks
    columns_out: int = 0  # all, if the next values are those columns again and the dispatch can write them
    size: int | None = None  # of the results of unique; by default that of the keys

    @property
    def divides_rows(self) -> bool:
        return self.segments not in ("rows", "lengths")


Plain = tuple[str, int, int | None, bool, Any]  # the settings that have no default
_DEFAULTS = tuple(Settings._field_defaults.values())
PLAIN_FIELDS = len(Settings._fields) - len(_DEFAULTS)


class Request(NamedTuple):
    """Its results are a list: those that it asks for of keys, values, positions, other numbers, offsets and mask."""

    settings: Settings
    keys: Any
    values: tuple[Any, ...] = ()
    bounds: tuple[Any, ...] = ()  # one array, or begins and ends
    k_per_segment: tuple[Any, ...] = ()  # at most one
    masks: tuple[Any, ...] | None = None
    fill: Any = None
    out: tuple[Any, ...] = ()
    times: tuple[bool, ...] = ()  # which of the keys and the moved values are counts of dates or time spans
    likeness: Any = None  # the same for all calls that its dispatch can serve, until it is changed

    def changed(self, **fields: Any) -> "Request":
        """Use `_replace` only where the one dispatch of the new request would still serve the caller's."""
        return self._replace(likeness=None, **fields)

    def with_settings(self, **settings: Any) -> "Request":
        return self.changed(settings=self.settings._replace(**settings))

    def inputs(self) -> list[tuple[str, Any]]:
        """Each array that it reads, after the name of its argument."""
        masks = [mask.bits if isinstance(mask, Bitmap) else mask for mask in self.masks or ()]
        return [
            ("keys", self.keys),
            *[(A_COLUMN, array) for array in self.ordering()],
            *[("values", array) for array in self.moved()],
            *[(self.settings.segments, array) for array in self.bounds],
            *[("k_per_segment", array) for array in self.k_per_segment],
            *[("mask", array) for array in masks],
        ]

    def map_inputs(self, convert: Callable[[Any], Any]) -> "Request":
        """In the order of `inputs`."""

        def convert_mask(mask: Any) -> Any:
            return Bitmap(convert(mask.bits), mask.offset) if isinstance(mask, Bitmap) else convert(mask)

        return self.changed(
            keys=convert(self.keys),
            values=tuple([convert(array) for array in self.values]),
            bounds=tuple([convert(array) for array in self.bounds]),
            k_per_segment=tuple([convert(array) for array in self.k_per_segment]),
            masks=self.masks and tuple([convert_mask(mask) for mask in self.masks]),
        )

    # Dynamo traces these, and it cannot always trace a named tuple's properties.

    def is_plain(self) -> bool:
        """Whether it has no array but the keys, and leaves all defaults as they are."""
        has_more = len(self.values + self.bounds + self.k_per_segment + self.out) > 0 or self.masks is not None
        return not has_more and self.fill is None and tuple(self.settings)[PLAIN_FIELDS:] == _DEFAULTS

    def gives_mask(self) -> bool:
        return self.masks is not None and self.settings.writes_keys and self.settings.question != "select"

    def ordering(self) -> tuple[Any, ...]:
        """Those of the values that only say, beside the keys, what comes first."""
        return self.values[: len(self.settings.columns.split(",")) - 1] if self.settings.columns else ()

    def columns(self) -> list[Column]:
        """The keys and those values, if there are several columns."""
        found: list[Column] = []
        for name, array in zip(self.settings.columns.split(","), (self.keys, *self.ordering()), strict=True):
            found += [found.pop()._replace(flags=array) if name == "mask" else Column(array, name, None)]
        return found if self.settings.columns else []

    def moved(self) -> tuple[Any, ...]:
        """The other values. If there are columns and any, they start with the columns."""
        return self.values[len(self.ordering()) :] if self.settings.columns else self.values

    def carried(self) -> tuple[Any, ...]:
        """Those of them that the library would take for values."""
        return self.moved()[self.settings.columns_out :]

    def packs(self) -> bool:
        """Whether the results have places of their own, and not those of the input's items."""
        return self.settings.k is not None or self.settings.question == "unique"

    def sources(self) -> list[Any]:
        """The arrays whose items are among the results."""
        return [self.keys] * int(self.settings.writes_keys) + list(self.moved())

    def fills_nulls(self) -> bool:
        """Whether it is a top-k whose keys have a mask."""
        return self.gives_mask() and self.settings.k is not None

    def writes_all(self) -> bool:
        """Whether an item goes to every place of the results, as far as the host knows."""
        return len(self.bounds) + len(self.k_per_segment) == 0 and self.settings.question in ("", "rank")

    # These need a request that is valid.

    @property
    def axis(self) -> int:
        return self.settings.axis % len(self.keys.shape)

    @property
    def is_along_last_axis(self) -> bool:
        return self.axis == len(self.keys.shape) - 1

    @property
    def rows(self) -> Shape:
        """The keys' other axes."""
        shape = tuple(self.keys.shape)
        return shape[: self.axis] + shape[self.axis + 1 :]

    @property
    def segments_of_row(self) -> Shape:
        """Their count, if rows are divided, as an axis of top-k's results."""
        settings = self.settings
        if not settings.divides_rows:
            return ()
        if settings.segments == "segment_ids":
            return (settings.num_segments or 0,)
        return (self.bounds[0].shape[-1] - int(settings.segments == "offsets" and len(self.bounds) == 1),)

    @property
    def result_shape(self) -> Shape:
        shape, k = tuple(self.keys.shape), self.settings.k
        if self.settings.question == "unique":
            return (math.prod(shape) if self.settings.size is None else self.settings.size,)
        return shape if k is None else (*shape[: self.axis], *self.segments_of_row, k, *shape[self.axis + 1 :])

    def dtype_of_fill(self, of_keys: str) -> str:
        return str(self.settings.result) if self.settings.question == "select" and self.settings.result else of_keys

    def item_shape(self, values: Any) -> Shape:
        return tuple(values.shape)[len(self.keys.shape) :]
