"""Loads the compiled module, for the GPU or the simulator."""

import functools
import importlib
import logging
import os
import re
from typing import TYPE_CHECKING

from ._types import Error

_SETTING = os.environ.get("SEGSORT_SIMULATOR", "")
if _SETTING not in ("", "0", "1"):
    raise ValueError(f"SEGSORT_SIMULATOR is {_SETTING!r}; it must be 0 or 1")
SIMULATED = _SETTING == "1"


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

ERRORS: dict[str, type[Exception]] = {"TypeError": TypeError, "ValueError": ValueError, "Error": Error}


def error_in(text: str) -> Exception | None:
    """The one that the compiled module meant, if this is its message: see arrays/refusal.h."""
    found = re.match(r"segsort (\w*Error): (.*)", text, re.DOTALL)
    return ERRORS.get(found[1], Error)(found[2]) if found else None


def log_slow_build() -> None:
    logging.getLogger("segsort").warning(
        "segsort is compiling kernels, which takes a few seconds for each new set of dtypes and options. They are "
        "kept in its disk cache, for later runs."
    )


__all__ = ["ERRORS", "SIMULATED", "error_in", "native"]
