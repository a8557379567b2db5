"""The element types, by the names that all array libraries give them."""

import math
import numbers
import sys
from typing import Any, NamedTuple, cast

import numpy as np


class Builtin(NamedTuple):
    described_as: str
    size: int
    in_cpp: str  # of its bits


BUILTINS = {
    "bool": Builtin("bool", 1, "bool"),
    "int8": Builtin("i8", 1, "int8_t"),
    "int16": Builtin("i16", 2, "int16_t"),
    "int32": Builtin("i32", 4, "int32_t"),
    "int64": Builtin("i64", 8, "int64_t"),
    "uint8": Builtin("u8", 1, "uint8_t"),
    "uint16": Builtin("u16", 2, "uint16_t"),
    "uint32": Builtin("u32", 4, "uint32_t"),
    "uint64": Builtin("u64", 8, "uint64_t"),
    "float16": Builtin("f16", 2, "uint16_t"),
    "bfloat16": Builtin("bf16", 2, "uint16_t"),
    "float32": Builtin("f32", 4, "float"),
    "float64": Builtin("f64", 8, "double"),
}
INTEGERS = ("int32", "int64", "uint32", "uint64")  # that offsets and positions may be


def name_of(dtype: Any) -> str:
    try:
        as_numpy = np.dtype(dtype)
    except (TypeError, ValueError):
        return str(dtype).rpartition(".")[2]
    return str(as_numpy.name) if as_numpy.isnative else str(as_numpy)


def require(name: str, argument: str, among: tuple[str, ...] = tuple(BUILTINS)) -> str:
    if name not in among:
        raise TypeError(f"{argument} has dtype {name}; it must be one of {', '.join(among)}")
    return name


def range_of(dtype: str) -> tuple[float, float]:
    if "float" in dtype:
        return -math.inf, math.inf
    return (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


class Stored(bytes):
    """A number that has been converted."""


def bytes_of(number: Any, dtype: str, argument: str) -> bytes:
    """A float is rounded to the nearest that the dtype has. An integer dtype must hold the number exactly."""
    if isinstance(number, np.generic | np.ndarray) and number.ndim == 0 and number.dtype.kind not in "mM":
        number = number.item()
    if not isinstance(number, numbers.Real) or isinstance(number, np.timedelta64):
        raise TypeError(f"{argument} is a {type(number).__name__}, not a number")
    number = cast(float, number)
    if "float" in dtype:
        if abs(number) > sys.float_info.max:  # too large for float()
            number = math.inf if number > 0 else -math.inf
        with np.errstate(over="ignore"):
            stored = np.array(float(number), "float32" if dtype == "bfloat16" else dtype)
        if dtype != "bfloat16":
            return stored.tobytes()
        bits = int(stored.view("uint32"))
        return (0x7FC0 if np.isnan(stored) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).to_bytes(2, "little")
    least, most = range_of(dtype)
    if not least <= number <= most or math.floor(number) != number:
        raise ValueError(f"{argument} is {number}; keys of {dtype} need an integer from {least} to {most}")
    return np.array(math.floor(number), dtype).tobytes()
