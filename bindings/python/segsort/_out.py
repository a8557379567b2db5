"""The argument `out`, where the kernels cannot write to it themselves."""

from collections.abc import Callable
from typing import Any

from ._gather import Run
from ._libraries import Library
from ._request import Request
from ._validation import check_out


def by_copying(request: Request, run: Run, libraries: list[Library], adopt: Callable[[Library, Any], Any]) -> list[Any]:
    """Runs the request without it, and copies. Each array of `out` has its library, to which `adopt` gives a result."""
    settings, out = request.settings, request.out
    plain = request.changed(out=())
    results = run(plain)
    count = len(results) - int(request.gives_mask())
    new = [adopt(libraries[min(i, len(out) - 1)], results[i]) for i in range(count)]
    check_out(
        libraries, out, [(tuple(new[i].shape), libraries[min(i, len(out) - 1)].dtype(new[i])) for i in range(count)]
    )

    if not request.writes_all():
        only_positions = plain.changed(
            values=plain.ordering(), fill=None if settings.columns else plain.fill
        ).with_settings(writes_keys=False, positions="int32", origin="segment", columns_out=0)
        written = run(only_positions)[0] >= 0
        keys = len(request.columns()) or int(settings.writes_keys)
        for i, library in enumerate(libraries):
            is_values = keys <= i < len(request.sources())
            if request.fill is None or is_values:
                shape = (*written.shape, *[1] * (len(new[i].shape) - len(written.shape)))
                new[i] = library.where(library.xp.reshape(adopt(library, written), shape), new[i], out[i])
    for i, library in enumerate(libraries):
        library.assign(out[i], new[i])
    return [*out, *results[count:]]


def as_it_is(library: Library, array: Any) -> Any:
    return array
