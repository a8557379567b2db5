"""What the package asks of an array library, and each library's answers."""

import functools
import importlib
import sys
from typing import Any

from .._binding import SIMULATED
from .standard import Library

# A library's module here is imported only once the user has imported the library.
_KNOWN = (
    ("numpy", "ndarray", "numpy"),
    ("torch", "Tensor", "torch"),
    ("torch.fx", "Proxy", "torch"),
    ("cupy", "ndarray", "cupy"),
    ("jax", "Array", "jax"),
)

_by_type: dict[type, Library] = {}
_with_namespace = functools.cache(Library)


def library_of(array: Any, argument: str) -> Library:
    """For an array that only shows its memory, and has no functions, its `xp` is None."""
    return _by_type.get(type(array)) or _by_type.setdefault(type(array), _find(array, argument))


def default_library() -> Library:
    """For the results of such an array."""
    return _named("numpy" if SIMULATED else "cupy")


def with_functions(array: Any) -> Any:
    """Itself or, if it only shows its memory, the same memory in the default library."""
    library = library_of(array, "keys")
    return array if library.xp is not None else default_library().adopt(library.exported(array))


def _named(name: str) -> Library:
    library: Library = importlib.import_module(f".{name}", __name__).LIBRARY
    return library


def _find(array: Any, argument: str) -> Library:
    for module, array_type, name in _KNOWN:
        if isinstance(array, getattr(sys.modules.get(module), array_type, ())):
            return _named(name)
    if not hasattr(array, "__dlpack_device__") and not hasattr(array, "__cuda_array_interface__"):
        raise TypeError(f"{argument} is a {type(array).__name__}, not an array with DLPack and contents")
    return _with_namespace(array.__array_namespace__() if hasattr(array, "__array_namespace__") else None)


__all__ = ["Library", "default_library", "library_of", "with_functions"]
