"""What both compiled modules hold. The structs and constants are those of segsort.h."""

import enum
from collections.abc import Callable, Sequence
from typing import Any

def __getattr__(constant: str) -> int: ...

class Type:
    kind: int
    size: int
    alignment: int

class Input:
    type: Type

class Handle:
    @staticmethod
    def of_blob(blob: bytes) -> Handle: ...
    def describe(self) -> str: ...

def validate_blob(blob: bytes) -> None: ...

class Description:
    algorithm: int
    flags: int
    index: int
    order: int
    nan_order: int
    null_order: int
    keys: Input
    values: Input
    offsets: Input
    lengths: Input
    k_per_segment: Input
    projected: Type
    method: int
    result: Type
    def __init__(self, like: Handle = ...) -> None: ...
    def set_operator(self, compares: bool, name: str, code: Sequence[tuple[int, bytes]]) -> None: ...
    def add_column(self, kind: int, order: int, nan_order: int, null_order: int) -> None: ...
    def build(self, archs: Sequence[int]) -> bytes: ...

class Role(enum.Enum):
    keys = ...
    values = ...
    bounds = ...
    begins = ...
    ends = ...
    lengths = ...
    k_per_segment = ...
    mask = ...
    column = ...
    column_mask = ...
    column_out = ...
    results = ...
    offsets_out = ...
    keys_out = ...
    values_out = ...
    mask_out = ...
    scratch = ...
    unused = ...

class Roles:
    def __init__(self, roles: Sequence[Role]) -> None: ...

class Counts:
    num_items: int
    num_segments: int
    max_segment_length: int
    segment_length: int
    k: int
    keys_stride: int
    values_stride: int
    segments_as: int
    bounds_type: int
    num_rows: int
    byte_masks: int
    max_unique: int
    flags: int

class Launcher:
    scratch_size: int
    def __init__(
        self,
        handle: Handle,
        counts: Counts,
        fill: bytes,
        value_fill: bytes,
        bit_offsets: Sequence[int],
        wanted: Sequence[float],
    ) -> None: ...
    def run(
        self,
        roles: Roles,
        allocators: tuple[Callable[[], Any], ...],
        address_of: Callable[[Any], int],
        current_stream: Callable[[], int],
        wait: Callable[[int], None] | None,
        inputs: Sequence[Any],
        given: Sequence[Any],
    ) -> list[Any]: ...
    def offer_to_xla(self, roles: Roles, name: str) -> None: ...

def is_current(cu_ctx_get_device: int, device: int) -> bool: ...
def xla_handler(on_gpu: bool) -> object: ...

class View:
    address: int
    itemsize: int
    strides: list[int]  # in items
    def __init__(self, capsule: object) -> None: ...

def is_writable(capsule: object) -> bool: ...
