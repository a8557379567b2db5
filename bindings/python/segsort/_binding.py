"""Loads the compiled module, for the GPU or the simulator, and words its errors."""

import functools
import importlib
import os
import re
from typing import TYPE_CHECKING

_SETTING = os.environ.get("SEGSORT_SIMULATOR", "")
if _SETTING not in ("", "0", "1"):
    raise ValueError(f"SEGSORT_SIMULATOR is {_SETTING!r}; it must be 0 or 1")
SIMULATED = _SETTING == "1"


class Error(RuntimeError):
    """A failure of the compilers, the driver or a blob. Wrong arguments raise TypeError or ValueError."""


@functools.cache
def _module() -> object:
    try:
        return importlib.import_module("._on_simulator" if SIMULATED else "._on_gpu", __package__)
    except ImportError as error:
        raise Error(str(error)) from error


class _OnFirstUse:
    """The package can be imported where the library cannot be loaded."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, getattr(_module(), name))


if TYPE_CHECKING:
    from . import _native as native
else:
    native = _OnFirstUse()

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


def error_for(failure: bytes) -> Exception:
    """The compiled module raises this, for a status and a message."""
    status, _, message = failure.decode(errors="replace").partition(": ")
    message = re.sub(r"\w+(\.\w+)*", lambda word: _ARGUMENTS.get(word[0], word[0]), message)
    is_the_callers = status in ("SEGSORT_ERROR_INVALID_ARGUMENT", "SEGSORT_ERROR_BAD_SEGMENTS")
    return ValueError(message) if is_the_callers else Error(f"{status}: {message}")


__all__ = ["SIMULATED", "Error", "error_for", "native"]
