"""The way of a request: to its framework's operator, to a dispatch that served its like before, or step by step."""

import contextlib
import functools
import struct
import sys
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from . import _dtypes, _out, _times
from ._binding import SIMULATED
from ._devices import HOST, device_numbered, name_of
from ._dispatch import EagerDispatch, MovedDispatch, results_of, run_along_last_axis
from ._libraries import Library, default_library, library_of
from ._reorder import reorder, through_flags
from ._request import A_COLUMN, DEFAULT_DTYPE, PLAIN_FIELDS, Bitmap, Plain, Request, Settings
from ._validation import check_out, default_result, validated

_MOST_REMEMBERED = 4096
# With each dispatch, whether the keys are then gathered for their derivative.
_remembered: dict[Hashable, tuple[EagerDispatch | MovedDispatch, bool]] = {}


def is_compiling() -> bool:
    compiler = sys.modules.get("torch.compiler")
    return compiler is not None and bool(compiler.is_compiling())


def library_for(array: Any, argument: str) -> Library:
    """For the few steps that a function takes before or after its request. Dynamo can trace them."""
    if not is_compiling():
        return library_of(array, argument)
    from .torch import TRACED

    return TRACED


def run(request: Request) -> list[Any]:
    if not is_compiling():
        library = library_of(request.keys, "keys")
        if (results := run_again(library, request)) is not None:
            return results
        if not library.needs_operator(request):
            return run_anew(request)
    from .torch import run_as_operator

    return run_as_operator(request)


def run_on_keys(keys: Any, plain: Plain) -> list[Any]:
    """The same as `run`, for the commonest calls, whose microseconds count."""
    if is_compiling():
        from .torch import run_on_keys

        return run_on_keys(keys, plain)
    return run_again_plainly(library_of(keys, "keys"), (keys,), plain, False) or run(Request(Settings(*plain), keys))


def run_again_plainly(
    library: Library, inputs: tuple[Any, ...], plain: tuple[Any, ...], is_vouched: bool
) -> list[Any] | None:
    """`run_again` for keys, or keys and offsets, with all defaults but `check`. It spells out their `_likeness`."""
    try:
        dispatch, gathers = _remembered[plain, is_vouched, library.likeness(inputs)]
    except (AttributeError, KeyError, RuntimeError, TypeError):
        return None
    if not dispatch.device.is_current():
        return None
    results = dispatch.run(inputs, ())
    return _with_keys_gathered(library, inputs[0], results) if gathers else results


def run_again(library: Library, request: Request) -> list[Any] | None:
    """The results, if the request differs from an earlier one only in its addresses and needed just a dispatch, with
    another axis at most."""
    inputs = (request.keys, *request.values, *request.bounds, *request.k_per_segment, *(request.masks or ()))
    try:
        dispatch, gathers = _remembered[_likeness(library, request, inputs)]
    except (KeyError, TypeError):  # an argument may not even have a hash
        return None
    if not dispatch.device.is_current():
        return None
    results = dispatch.run(inputs, (*request.out, None) if request.out else ())
    for array in request.out:
        library.note_written(array)
    return _with_keys_gathered(library, request.keys, results) if gathers else results


_COUNTS = (int, type(None))
_PLAIN_DEFAULTS = [
    Settings("", 0, None, False, None, segments=kind, check=check)[PLAIN_FIELDS:]
    for kind, check in (("rows", "first"), ("offsets", "first"), ("offsets", "vouched"))
]


def _likeness(library: Library, request: Request, inputs: Sequence[Any]) -> Hashable:
    """It is taken before anything is checked, so a request that makes no sense simply has none."""
    settings, fill = request.settings, request.fill
    if request.times or not (type(settings.k) in _COUNTS and type(settings.max_length) in _COUNTS):
        return None
    if request.masks is not None and (len(request.masks) == 0 or Bitmap in map(type, request.masks)):
        return None
    if type(settings.axis) is not int or not (fill is None or type(fill) in (int, float)):
        return None
    if settings.segments == "segment_ids" and type(settings.num_segments) is not int:
        return None  # with no count, the ids' contents decide
    try:
        arrays = library.likeness((*inputs, *request.out))
    except (AttributeError, RuntimeError, TypeError):
        return None
    if len(inputs) <= 1 + len(request.bounds) <= 2 and _has_only_defaults(request):
        return arrays and (settings[:PLAIN_FIELDS], settings.check == "vouched", arrays)
    return arrays and (
        settings,
        struct.pack("d", fill) if type(fill) is float else fill,
        len(request.values),
        len(request.bounds),
        len(request.k_per_segment),
        len(request.out),
        arrays,
    )


def _has_only_defaults(request: Request) -> bool:
    """But for offsets and their check."""
    return request.fill is None and not request.out and request.settings[PLAIN_FIELDS:] in _PLAIN_DEFAULTS


def run_anew(request: Request) -> list[Any]:
    if _times.has_times(request):
        return _times.run_on_counts(request, run_anew)
    library, given = library_of(request.keys, "keys"), request
    number = _device_of(library, request)
    inputs = [array for _, array in request.inputs()]
    is_mixed = library.xp is None or any(library_of(array, "") is not library for array in (*inputs, *request.out))
    library = default_library() if library.xp is None else library
    with device_numbered(number):
        if not is_mixed:
            return _run_in(library, request._replace(likeness=_likeness(library, request, inputs)), number)
        results = _run_mixed(library, request, number)
    return [*given.out, *results[len(given.out) :]]


def _run_mixed(library: Library, request: Request, number: int) -> list[Any]:
    """The keys' library takes the others' arrays. The call waits, since only that library knows of its own stream."""
    # An array of `out` is written by its own library, if that has functions.
    for_bare = library if library.is_mutable or not request.out else None
    writers = [library_of(array, "out") for array in request.out]
    writers = [its if its.xp is not None else for_bare or default_library() for its in writers]
    out = tuple(_adopt(writer, array, "out") for writer, array in zip(writers, request.out, strict=True))
    if request.settings.positions is DEFAULT_DTYPE:
        dtype = _dtypes.require(writers[-1].dtype(out[-1]), "out", _dtypes.INTEGERS) if out else library.index_dtype()
        request = request.with_settings(positions=dtype)
    if request.settings.result is DEFAULT_DTYPE and library is library_of(request.keys, "keys"):
        request = request.with_settings(result=default_result(library, request.settings, library.dtype(request.keys)))

    has_contents = all(library_of(array, name).has_contents(array) for name, array in request.inputs())
    with library.with_every_dtype() if has_contents else contextlib.nullcontext():
        adopted = {id(array): _adopt(library, array, name) for name, array in request.inputs()}
        request = request.map_inputs(lambda array: adopted[id(array)]).changed(out=out)
        if all(writer is library for writer in writers):
            results = _run_in(library, request, number)
        else:
            run_there = functools.partial(_run_in, library, number=number)
            results = _out.by_copying(request, run_there, writers, functools.partial(_adopt, argument="out"))
    for its in {library, *writers}:
        if not its.traces:
            device_numbered(number).wait(its.stream_reader(number)())
        elif not out and its.has_contents(results[0]):
            results[0].block_until_ready()
    return results


def _run_in(library: Library, request: Request, number: int) -> list[Any]:
    request = validated(library, request)
    if library.traces:
        return through_flags(library, request, lambda plain: reorder(library, plain, library.dispatch))

    gathers = _needs_only_keys_gathered(library, request)

    def launch(ready: Request, given: Sequence[Any]) -> list[Any]:
        dispatch = EagerDispatch(library, ready, number)
        results = dispatch.run([array for _, array in ready.inputs()], given)
        if ready.likeness is not None and (ready.out or all(array is None for array in given)):
            _remember(ready.likeness, dispatch, gathers)
        elif request.likeness is not None and _needs_only_axis_moved(library, request):
            moved = MovedDispatch(library, dispatch, request.axis, library.is_dense(ready.keys))
            _remember(request.likeness, moved, False)
        return results

    def run_steps(request: Request) -> list[Any]:
        results = reorder(library, request, lambda last: run_along_last_axis(library, last, launch))
        return [library.as_result(result) for result in results]

    if gathers:
        plain = request._replace(keys=library.without_derivative(request.keys))
        return _with_keys_gathered(library, request.keys, run_steps(plain))
    if not request.out:
        return run_steps(request)
    wanted = [(shape, _dtypes.name_of(dtype)) for shape, dtype in results_of(library, request)]
    check_out([library] * len(request.out), request.out, wanted)
    if not _kernels_can_write(library, request):
        return _out.by_copying(request, run_steps, [library] * len(request.out), _out.as_it_is)
    results = run_steps(request)
    for array in request.out:
        library.note_written(array)
    return [*request.out, *results[len(request.out) :]]


def _remember(likeness: Hashable, dispatch: EagerDispatch | MovedDispatch, gathers: bool) -> None:
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    _remembered[likeness] = dispatch, gathers


def _needs_only_axis_moved(library: Library, request: Request) -> bool:
    return not request.is_along_last_axis and request.is_plain() and not library.has_derivative(request.keys)


def _needs_only_keys_gathered(library: Library, request: Request) -> bool:
    """As top-k does in training. That is the plainest case of by_positions, and one that can be remembered."""
    settings = request.settings
    gives_pairs = settings.writes_keys and settings.positions == "int64" and settings.origin != "array"
    is_plain = request.writes_all() and not request.fills_nulls() and not request.out and request.is_along_last_axis
    return gives_pairs and is_plain and library.has_derivative(request.keys)


def _with_keys_gathered(library: Library, keys: Any, results: list[Any]) -> list[Any]:
    return [library.gather(keys, results[1], -1), *results[1:]]


def _kernels_can_write(library: Library, request: Request) -> bool:
    settings = request.settings
    is_one_dispatch = request.is_along_last_axis and len(request.moved()) <= (not settings.columns)
    has_derivative = any(map(library.has_derivative, [*request.sources(), *request.out]))
    return is_one_dispatch and not has_derivative and all(map(library.is_dense, request.out))


def _device_of(library: Library, request: Request) -> int:
    """Refuses arrays that cannot be read, or are not all on one device that this package can use."""
    number: int | str | None = None
    for name, array in *request.inputs(), *[("out", array) for array in request.out]:
        its = library_of(array, name)
        try:
            its.refuse_unusable(array)
            device = its.device(array)
            # JAX moves its own arrays and NumPy's to where the work is.
            is_moved = library.traces and name != "out" and (its is library or isinstance(array, np.ndarray))
            if number is not None and device != number and not is_moved:
                raise ValueError(f"it is on {name_of(device)}, and keys is on {name_of(number)}")
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            raise _unusable(name, error) from error
        if number is None and (isinstance(device, str) or (device == HOST) != SIMULATED):
            raise ValueError(f"keys is on {name_of(device)}; {_WHERE_IT_MUST_BE}")
        if name == "out" and not its.is_writable(array):
            raise ValueError("out is read-only")
        number = device if number is None else number
    assert isinstance(number, int)
    return number


def _adopt(library: Library, array: Any, argument: str) -> Any:
    its = library_of(array, argument)
    if its is library:
        return array
    try:
        adopted = library.adopt(its.exported(array))
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise _unusable(argument, error) from error
    if argument in ("values", A_COLUMN) and its.xp is not None and library.dtype(adopted) != its.dtype(array):
        raise TypeError(
            f"{argument} would need a result of {its.dtype(array)}, which {library.xp.__name__} does not make"
        )
    return adopted


def _unusable(argument: str, error: Exception) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ValueError)(f"{argument} cannot be used: {error}")


_WHERE_IT_MUST_BE = (
    "with SEGSORT_SIMULATOR=1 it must be on the CPU"
    if SIMULATED
    else "it must be on an NVIDIA GPU, unless SEGSORT_SIMULATOR=1 is set before segsort is imported"
)
