"""Builds handles, and keeps them. None is ever freed, since a graph or a running kernel may still use it."""

import ctypes
import functools
import json
from collections.abc import Hashable, Sequence
from ctypes import byref, c_size_t, c_uint32, c_void_p
from typing import Any, NamedTuple

from . import _c_api as c
from ._dtypes import BUILTINS
from ._operators import SYMBOL, Function, compile_operator, fingerprint, result_dtype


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
    offsets: str | None
    k_per_segment: str | None
    nullable: bool
    lengths: str | None


class Order(NamedTuple):
    descending: bool
    nans: str
    nulls: str
    key: Function | None
    less: Function | None
    key_dtype: Any
    by_position: bool


class Handle:
    def __init__(self, blob: bytes) -> None:
        self.blob = blob
        self.pointer = c_void_p()
        c.check(c.library().segsort_deserialize(blob, c_size_t(len(blob)), byref(self.pointer)))
        self.description: dict[str, Any] = json.loads(c.library().segsort_describe(self.pointer))

    @functools.cached_property
    def signature(self) -> Signature:
        described = self.description
        inputs = [described[name] or {} for name in ("keys", "values", "offsets", "k_per_segment", "lengths")]
        names = {builtin.described_as: name for name, builtin in BUILTINS.items()}
        keys, values, offsets, k_per_segment, lengths = (names.get(one.get("type", "")) for one in inputs)
        has_state = (described["less"] or described["project"] or {}).get("state_size")
        if keys is None or has_state or any(one.get("read") for one in inputs):
            raise ValueError("blob is for struct or 128-bit keys, readers or stateful operators, which need the C API")
        has_positions = described["index"] != "none"
        return Signature(
            top_k=described["algorithm"] == "top_k",
            writes_keys=described["keys_out"],
            keys=keys,
            values=Item(inputs[1]["size"], inputs[1]["alignment"]) if inputs[1] and not has_positions else None,
            positions=values if has_positions else None,
            offsets=offsets,
            k_per_segment=k_per_segment,
            nullable=described["null_order"] != "not_nullable",
            lengths=lengths,
        )


handle_of_blob = functools.cache(Handle)
_by_request: dict[Hashable, Handle] = {}


def handle_for(signature: Signature, order: Order, device: int) -> Handle:
    """The device's context must be current."""
    has_function = order.key is not None or order.less is not None
    known = order._replace(key=fingerprint(order.key), less=fingerprint(order.less)) if has_function else order
    request = signature, known, device
    return _by_request.get(request) or _by_request.setdefault(request, build(signature, order, ()))


def build(signature: Signature, order: Order, archs: Sequence[int]) -> Handle:
    desc = _describe(signature, order)
    if archs:
        desc.archs, desc.num_archs = (c_uint32 * len(archs))(*archs), len(archs)
    library, built, size = c.library(), c_void_p(), c_size_t()
    c.check(library.segsort_build(byref(desc), byref(built)))
    try:
        c.check(library.segsort_serialize(built, None, c_size_t(0), byref(size)))
        blob = ctypes.create_string_buffer(size.value)
        c.check(library.segsort_serialize(built, blob, size, byref(size)))
    finally:
        library.segsort_cleanup(built)
    return handle_of_blob(blob.raw)


def _describe(signature: Signature, order: Order) -> c.BuildDesc:
    desc = c.BuildDesc(ctypes.sizeof(c.BuildDesc), algorithm=int(signature.top_k), order=int(bool(order.descending)))
    desc.flags = 0 if signature.writes_keys else c.BUILD_NO_KEYS_OUT
    desc.flags |= c.BUILD_BY_POSITION if order.by_position else 0
    desc.index = c.INDEX_IN_SEGMENT if signature.positions else 0
    dtypes = (signature.keys, signature.positions, signature.offsets, signature.k_per_segment, signature.lengths)
    for field, dtype in zip(
        (desc.keys, desc.values, desc.offsets, desc.k_per_segment, desc.lengths), dtypes, strict=True
    ):
        field.type.kind = BUILTINS[dtype].kind if dtype else 0
    if signature.values:
        desc.values.type = c.Type(c.BYTES, min(signature.values.size, 2**31), signature.values.alignment)
    desc.nan_order = _choice(order.nans, "nans", c.NAN_ORDERS)
    desc.null_order = _choice(order.nulls, "nulls", c.NULL_ORDERS) * signature.nullable
    _add_operator(desc, signature.keys, order)
    return desc


def _add_operator(desc: c.BuildDesc, keys: str, order: Order) -> None:
    if order.key is None and order.key_dtype is not None:
        raise ValueError("key_dtype needs key")
    if order.less is not None:
        if order.key is not None or order.nans != "greatest":
            raise ValueError("less decides the whole order, so neither key nor nans may be given with it")
        operator = compile_operator("less", order.less, keys, None)
        desc.less.name = SYMBOL.encode()
    elif order.key is not None:
        result = None if order.key_dtype is None else result_dtype(order.key_dtype, "key_dtype")
        operator = compile_operator("key", order.key, keys, result)
        desc.project.name = SYMBOL.encode()
        desc.projected.kind = BUILTINS[operator.result].kind
    else:
        return
    desc.code = (c.Code * len(operator.code))(*(c.Code(data, len(data), kind) for kind, data in operator.code))
    desc.num_code = len(operator.code)


def _choice(word: str, argument: str, choices: dict[str, int]) -> int:
    if word not in choices:
        raise ValueError(f"{argument} is {word!r}; it must be one of {', '.join(map(repr, choices))}")
    return choices[word]
