"""Builds handles, and keeps them. None is ever freed, since a graph or a running kernel may still use it."""

import functools
import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._binding import native
from ._devices import device_numbered
from ._dtypes import BUILTINS
from ._operators import SYMBOL, TIMES_SYMBOL, compile_operator, times_projection
from ._orders import Order, order_named


class Item(NamedTuple):
    size: int
    alignment: int

    @staticmethod
    def of(itemsize: int, count: int = 1) -> "Item":
        return Item(itemsize * count, min(itemsize & -itemsize, 8))


class Signature(NamedTuple):
    """The arrays that a handle takes and gives."""

    top_k: bool
    writes_keys: bool
    keys: str
    values: Item | None
    positions: str | None
    origin: str  # of the positions
    offsets: str | None
    k_per_segment: str | None
    nullable: bool
    lengths: str | None
    question: str = ""
    method: str = ""
    result: str | None = None
    columns: tuple[tuple[str, str, bool], ...] = ()  # each one's dtype, its order's name, and whether it has nulls


class Handle:
    def __init__(self, blob: bytes) -> None:
        self.blob = blob
        self.native = native.Handle.of_blob(blob)
        self.description: dict[str, Any] = json.loads(self.native.describe())
        self.digest = hashlib.sha256(blob).hexdigest()[:32]
        _by_digest[self.digest] = self

    @functools.cached_property
    def signature(self) -> Signature:
        described = self.description
        inputs = [described[name] or {} for name in ("keys", "values", "offsets", "k_per_segment", "lengths")]
        names = {builtin.described_as: name for name, builtin in BUILTINS.items()}
        keys, values, offsets, k_per_segment, lengths = (names.get(one.get("type", "")) for one in inputs)
        has_state = (described["less"] or described["project"] or {}).get("state_size")
        if described["columns"] or described["algorithm"] not in ("sort", "top_k"):
            raise ValueError("blob is not for a sort or a top-k of one column, which is all that a Sorter does")
        if keys is None or has_state or any(one.get("read") for one in inputs):
            raise ValueError("blob is for struct or 128-bit keys, readers or stateful operators, which need the C API")
        has_positions = described["index"] != "none"
        return Signature(
            top_k=described["algorithm"] == "top_k",
            writes_keys=described["keys_out"],
            keys=keys,
            values=Item(inputs[1]["size"], inputs[1]["alignment"]) if inputs[1] and not has_positions else None,
            positions=values if has_positions else None,
            origin=described["index"].removeprefix("in_") if has_positions else "segment",
            offsets=offsets,
            k_per_segment=k_per_segment,
            nullable=described["null_order"] != "not_nullable",
            lengths=lengths,
        )

    @property
    def orders_times(self) -> bool:
        return bool((self.description["project"] or {}).get("name") == TIMES_SYMBOL)

    def serves(self, wanted: Signature) -> bool:
        built = self.signature
        same_size = (built.values and built.values.size) == (wanted.values and wanted.values.size)
        return same_size and built == wanted._replace(values=built.values, nullable=wanted.nullable or built.nullable)


handle_of_blob = functools.cache(Handle)
_by_digest: dict[str, Handle] = {}


def handle_of_sorter(order: str) -> Handle | None:
    """If the order is a Sorter's."""
    kind, digest, *_ = order.split(" ", 2)
    if kind not in ("sorter", "like"):
        return None
    if digest not in _by_digest:
        raise ValueError("this call is of a Sorter that this process has not loaded")
    return _by_digest[digest]


def is_descending(order: str) -> bool:
    sorter = handle_of_sorter(order)
    return order_named(order).descending if sorter is None else bool(sorter.description["order"] == "descending")


@functools.cache
def handle_for(signature: Signature, order: str, device: int) -> Handle:
    """A Sorter's own, unless the call needs more of it, such as positions for a gradient."""
    sorter = handle_of_sorter(order)
    with device_numbered(device):
        if sorter is None:
            return build(signature, order_named(order), ())
        return sorter if sorter.serves(signature) else _build(native.Description(sorter.native), signature, ())


def build(signature: Signature, order: Order, archs: Sequence[int]) -> Handle:
    description = native.Description()
    algorithm = signature.question or ("top_k" if signature.top_k else "sort")
    description.algorithm = _constant(algorithm)
    description.method = _constant(f"{algorithm}_{signature.method}") if signature.method else 0
    description.flags = native.BUILD_BY_POSITION if order.by_position else 0
    _set_type(description.result, signature.result)
    if signature.question == "select" and signature.method != "ranks" and order.nans == "greatest":
        order = order._replace(nans="last")  # for quantiles, the library's default is to propagate them
    for dtype, name, nullable in signature.columns:
        description.add_column(kind_of(dtype), *_constants_of(order_named(name), nullable))
    if not signature.columns:
        description.order, description.nan_order, description.null_order = _constants_of(order, signature.nullable)
    if order.less is not None:
        description.set_operator(True, SYMBOL, compile_operator("less", order.less, signature.keys, None).code)
    elif order.key is not None:
        operator = compile_operator("key", order.key, signature.keys, order.key_dtype)
        description.set_operator(False, SYMBOL, operator.code)
        _set_type(description.projected, operator.result)
    elif order.of_times:
        is_least = order.nans == ("last" if order.descending else "first")
        description.set_operator(False, TIMES_SYMBOL, times_projection(is_least))
        _set_type(description.projected, "int64")
    return _build(description, signature, archs)


def _constants_of(order: Order, nullable: bool) -> tuple[int, int, int]:
    return (
        native.DESCENDING if order.descending else native.ASCENDING,
        _constant(f"nan_{order.nans}"),
        _constant(f"nulls_{order.nulls}") if nullable else native.NOT_NULLABLE,
    )


def _build(description: "native.Description", signature: Signature, archs: Sequence[int]) -> Handle:
    description.flags &= ~native.BUILD_NO_KEYS_OUT
    description.flags |= 0 if signature.writes_keys else native.BUILD_NO_KEYS_OUT
    description.index = _constant(f"index_in_{signature.origin}") if signature.positions else native.NO_INDEX
    _set_type(description.keys.type, None if signature.columns else signature.keys)
    _set_type(description.values.type, signature.values or signature.positions)
    _set_type(description.offsets.type, signature.offsets)
    _set_type(description.lengths.type, signature.lengths)
    _set_type(description.k_per_segment.type, signature.k_per_segment)
    return handle_of_blob(description.build(archs))


def _set_type(field: "native.Type", dtype: str | Item | None) -> None:
    if isinstance(dtype, Item):
        field.kind, field.size, field.alignment = native.BYTES, min(dtype.size, 2**31), dtype.alignment
    else:
        field.kind, field.size, field.alignment = kind_of(dtype), 0, 0


def kind_of(dtype: str | None) -> int:
    return _constant(BUILTINS[dtype].described_as if dtype else "none")


def _constant(name: str) -> int:
    constant: int = getattr(native, name.upper())
    return constant
