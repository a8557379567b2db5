"""The argument `out`, where the kernels cannot write to it themselves."""

from collections.abc import Callable
from typing import Any

from ._libraries import Library
from ._reorder import Run
from ._request import Request
from ._validation import check_out


def by_copying(library: Library, request: Request, run: Run, adopt: Callable[[Any], Any]) -> list[Any]:
    """Runs the request without it, and copies. `library` is that of `out`, and `adopt` gives it the results."""
    settings, out = request.settings, request.out
    plain = request.changed(out=())
    results = run(plain)
    count = len(results) - int(request.gives_mask())
    new = [adopt(result) for result in results[:count]]
    if settings.positions is not None and len(out) == count:
        new[-1] = library.cast(new[-1], out[-1].dtype) if _is_narrower(library, new[-1], out[-1]) else new[-1]
    check_out(library, out, [(tuple(array.shape), library.dtype(array)) for array in new])

    if not request.writes_all():
        only_positions = plain.changed(values=()).with_settings(writes_keys=False, positions="int32", origin="segment")
        written = adopt(run(only_positions)[0] >= 0)
        for i in range(count):
            is_values = int(settings.writes_keys) <= i < int(settings.writes_keys) + len(request.values)
            if request.fill is None or is_values:
                ones = (1,) * (len(new[i].shape) - len(written.shape))
                new[i] = library.where(library.xp.reshape(written, (*written.shape, *ones)), new[i], out[i])
    for i in range(count):
        library.assign(out[i], new[i])
    return [*out, *results[count:]]


def _is_narrower(library: Library, positions: Any, out: Any) -> bool:
    """JAX may have no 64-bit positions to give."""
    return library.dtype(positions) == "int32" and library.dtype(out) == "int64"
