"""segsort.h, through ctypes."""

import ctypes
import functools
import os
import re
from ctypes import POINTER, Structure, c_char_p, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path

_SETTING = os.environ.get("SEGSORT_SIMULATOR", "")
if _SETTING not in ("", "0", "1"):
    raise ValueError(f"SEGSORT_SIMULATOR is {_SETTING!r}; it must be 0 or 1")
SIMULATED = _SETTING == "1"

INVALID_ARGUMENT = 1
BYTES = 16
CODE_LTOIR, CODE_CPP = 0, 1
INDEX_IN_SEGMENT = 1
BUILD_NO_KEYS_OUT, BUILD_BY_POSITION = 1, 8
BROADCAST_KEYS, BROADCAST_VALUES, SPEND_SCRATCH = 1, 2, 4
NAN_ORDERS = {"greatest": 0, "last": 1, "first": 2, "total_order": 3}
NULL_ORDERS = {"first": 1, "last": 2}


class Type(Structure):
    _fields_ = [(name, c_uint32) for name in ("kind", "size", "alignment", "reserved")]


class Code(Structure):
    _fields_ = [("data", c_char_p), ("size", c_size_t), ("kind", c_uint32), ("reserved", c_uint32)]


class Op(Structure):
    _fields_ = [
        ("name", c_char_p),
        *((name, c_uint32) for name in ("call", "state_size", "state_alignment", "reserved")),
    ]


class Input(Structure):
    _fields_ = [("type", Type), ("read", Op)]


class BuildDesc(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        *((name, c_uint32) for name in ("algorithm", "flags")),
        *((name, Input) for name in ("keys", "values", "offsets")),
        *((name, c_uint32) for name in ("index", "order", "nan_order", "null_order", "begin_bit", "end_bit")),
        ("less", Op),
        ("project", Op),
        ("projected", Type),
        ("k_per_segment", Input),
        ("code", POINTER(Code)),
        ("num_code", c_size_t),
        ("archs", POINTER(c_uint32)),
        ("num_archs", c_size_t),
        ("cache_dir", c_char_p),
        ("lengths", Input),
    ]


class Mask(Structure):
    _fields_ = [("bits", c_void_p), ("bit_offset", c_int64)]


class DispatchArgs(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("num_items", c_int64),
        *((name, c_void_p) for name in ("keys_in", "keys_out", "values_in", "values_out")),
        ("num_segments", c_int64),
        *((name, c_void_p) for name in ("begin_offsets", "end_offsets")),
        *((name, c_int64) for name in ("max_segment_length", "segment_length", "k")),
        ("k_per_segment", c_void_p),
        ("masks", POINTER(Mask)),
        ("num_masks", c_size_t),
        *((name, c_void_p) for name in ("mask_out", "null_counts", "op_state", "scratch")),
        ("scratch_size", c_size_t),
        ("faults", c_void_p),
        *((name, c_int64) for name in ("keys_stride", "values_stride")),
        *((name, c_uint32) for name in ("flags", "reserved")),
        ("lengths", c_void_p),
        ("fill", c_char_p),
    ]


class Error(RuntimeError):
    """A failure of the compilers, the driver or a blob. Wrong arguments raise TypeError or ValueError."""


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(Path(__file__).with_name("libsegsort_c_sim.so" if SIMULATED else "libsegsort_c.so")))
    except OSError as error:
        hint = "; install segsort[cu13] or the CUDA Toolkit 13" if "libnv" in str(error) else ""
        raise Error(f"{error}{hint}") from error
    for function in (loaded.segsort_last_error, loaded.segsort_status_name, loaded.segsort_describe):
        function.restype = c_char_p
    return loaded


# The library's messages name its own fields.
_ARGUMENTS = {
    "keys_in": "keys",
    "keys_out": "out",
    "values_in": "values",
    "values_out": "out[-1]",
    "begin_offsets": "offsets",
    "end_offsets": "offsets",
    "max_segment_length": "max_length",
    "values.type": "the dtype of the positions",
    "values.type.size": "the size of an item of values",
    "num_masks": "the length of mask",
}


def check(status: int) -> None:
    if status == 0:
        return
    message = library().segsort_last_error().decode(errors="replace")
    message = re.sub(r"\w+(\.\w+)*", lambda word: _ARGUMENTS.get(word[0], word[0]), message)
    if status == INVALID_ARGUMENT:
        raise ValueError(message)
    raise Error(f"{library().segsort_status_name(status).decode()}: {message}")
