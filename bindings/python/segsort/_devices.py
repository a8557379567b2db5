"""The little that the package asks of the driver itself."""

import ctypes
import functools
from ctypes import byref, c_int, c_void_p

from ._binding import SIMULATED, Error, native

HOST = -1  # as the number of a device


class Host:
    """Work is done when a call returns, and streams mean nothing."""

    def is_current(self) -> bool:
        return True

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass

    def wait(self, stream: int) -> None:
        pass


class Gpu:
    """The current context says whose default stream is meant. Inside `with` it is one of this GPU: the caller's, such
    as a green context, or else the primary one."""

    def __init__(self, number: int) -> None:
        self._device = _ask("cuDeviceGet", number)
        # Every call asks, so the compiled module does.
        self.is_current = functools.partial(
            native.is_current, ctypes.cast(_driver().cuCtxGetDevice, c_void_p).value or 0, self._device
        )

    def __enter__(self) -> None:
        _call("cuCtxPushCurrent_v2", _context("cuCtxGetCurrent") if self.is_current() else self._primary)

    def __exit__(self, *exception: object) -> None:
        _context("cuCtxPopCurrent_v2")

    def wait(self, stream: int) -> None:
        _call("cuStreamSynchronize", c_void_p(stream))

    @functools.cached_property
    def _primary(self) -> c_void_p:
        return _context("cuDevicePrimaryCtxRetain", self._device)


@functools.cache
def device_numbered(number: int) -> Host | Gpu:
    return Host() if number == HOST else Gpu(number)


def name_of(device: int | str) -> str:
    return device if isinstance(device, str) else "the CPU" if device == HOST else f"GPU {device}"


def visible_archs() -> list[int]:
    """Of this process's GPUs, as major * 10 + minor."""
    if SIMULATED:
        return []
    major, minor = 75, 76  # CUdevice_attribute
    devices = [_ask("cuDeviceGet", number) for number in range(_ask("cuDeviceGetCount"))]
    return [10 * _ask("cuDeviceGetAttribute", major, at) + _ask("cuDeviceGetAttribute", minor, at) for at in devices]


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Error(f"there is no CUDA driver: {error}") from error
    driver.cuInit(0)  # if it fails, so does the next call
    return driver


def _call(function: str, *arguments: object) -> None:
    if result := getattr(_driver(), function)(*arguments):
        name = ctypes.c_char_p()
        _driver().cuGetErrorName(result, byref(name))
        raise Error(f"{function} gave {name.value.decode() if name.value else result}")


def _ask(function: str, *arguments: object) -> int:
    answer = c_int()
    _call(function, byref(answer), *arguments)
    return answer.value


def _context(function: str, *arguments: object) -> c_void_p:
    answer = c_void_p()
    _call(function, byref(answer), *arguments)
    return answer
