"""What both compiled modules hold. The structs and constants are those of segsort.h."""

import enum
from collections.abc import Sequence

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
    def __init__(self, like: Handle = ...) -> None: ...
    def set_operator(self, compares: bool, name: str, code: Sequence[tuple[int, bytes]]) -> None: ...
    def build(self, archs: Sequence[int]) -> bytes: ...

class Role(enum.Enum):
    """Its members are named as native/launcher.h's are, in lower case."""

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
    flags: int

class Launcher:
    scratch_size: int
    def __init__(self, handle: Handle, counts: Counts, fill: bytes, bit_offsets: Sequence[int]) -> None: ...
    def launch(self, roles: Roles, addresses: Sequence[int], stream: int) -> None: ...
    def offer_to_xla(self, roles: Roles, name: str) -> None: ...

def xla_handler(on_gpu: bool) -> object: ...

class View:
    address: int
    itemsize: int
    strides: list[int]  # in items
    def __init__(self, capsule: object) -> None: ...

def is_writable(capsule: object) -> bool: ...
