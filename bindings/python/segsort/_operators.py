"""Turns `key` and `less` into device code: a C++ operator that calls the user's source, or Numba's LTO-IR."""

from collections.abc import Callable, Hashable
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ._binding import SIMULATED, Error, native
from ._dtypes import BUILTINS, name_of, require

Function = str | Callable[..., Any]

SYMBOL = "segsort_operator"
TIMES_SYMBOL = "segsort_times"


class Operator(NamedTuple):
    code: list[tuple[int, bytes]]
    result: str  # its dtype


# Functions see the two 16-bit floats as float32.
_WIDENINGS = {
    "bfloat16": "uint32_t wide = uint32_t(bits) << 16; float x; memcpy(&x, &wide, 4); return x;",
    "float16": """
#ifdef __CUDACC__
  float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x;
#else
  _Float16 x; memcpy(&x, &bits, 2); return x;
#endif""",
}

# C++ would silently convert an argument or a result, and so change the order.
_CHECKS = """
template <class A, class B>
constexpr bool segsort_alike = sizeof(A) == sizeof(B) && A(0.5) == B(0.5) && (A(-1) < A(0)) == (B(-1) < B(0));
template <class A, class B> constexpr bool segsort_alike<A, const B&> = segsort_alike<A, B>;
template <class T, class R, class... P>
constexpr bool segsort_takes(R (*)(P...)) { return (segsort_alike<T, P> && ...); }
"""

_OPERATOR = """{definition}
#line 1 "segsort"{checks}
template <class T> constexpr bool segsort_fits() {{
  if constexpr (requires {{ segsort_takes<T>({callee}); }}) return segsort_takes<T>({callee});
  else return true;  // a template
}}
static_assert(segsort_fits<{seen}>(), "{callee} must take {seen}");
__device__ static {seen} segsort_seen({stored} bits) {{ {widening}
}}
extern "C" __device__ void {symbol}({parameters}, {result}* result) {{
  auto given = {call};
  static_assert({any_result} || segsort_alike<decltype(given), {result}>, "key must return {result}, or set key_dtype");
  *result = given;
}}
"""


def compile_operator(role: str, function: Function, keys: str, key_dtype: str | None) -> Operator:
    """The role is "key" or "less", which is also the name that C++ source must define."""
    seen = "float32" if keys in _WIDENINGS else keys
    names = ["a", "b"] if role == "less" else ["a"]
    result = "bool" if role == "less" else key_dtype
    if isinstance(function, str):
        definition, callee, linked, result = function, role, [], result or seen
    else:
        callee = "segsort_function"
        ltoir, result = _to_ltoir(role, function, callee, [seen] * len(names), result)
        arguments = ", ".join([BUILTINS[seen].in_cpp] * len(names))
        definition = f'extern "C" __device__ {BUILTINS[result].in_cpp} {callee}({arguments});'
        linked = [(native.CODE_LTOIR, ltoir)]
    source = _OPERATOR.format(
        definition=definition,
        seen=BUILTINS[seen].in_cpp,
        stored=BUILTINS[keys].in_cpp,
        widening=_WIDENINGS.get(keys, "return bits;"),
        symbol=SYMBOL,
        parameters=", ".join(f"const {BUILTINS[keys].in_cpp}* {name}" for name in names),
        result=BUILTINS[result].in_cpp,
        call=f"{callee}({', '.join(f'segsort_seen(*{name})' for name in names)})",
        callee=callee,
        checks=_CHECKS,
        any_result=int(role == "less"),
    )
    return Operator([(native.CODE_CPP, source.encode()), *linked], result)


def times_projection(nat_is_least: bool) -> list[tuple[int, bytes]]:
    """NaT is the least int64. Less one, it wraps round to the greatest, and all other counts keep their order."""
    signature = f'extern "C" __device__ void {TIMES_SYMBOL}(const uint64_t* count, uint64_t* result)'
    return [(native.CODE_CPP, f"{signature} {{ *result = *count - {int(not nat_is_least)}; }}".encode())]


def result_dtype(dtype: Any, argument: str) -> str:
    return require(name_of(dtype), argument, tuple(name for name in BUILTINS if name not in _WIDENINGS))


def fingerprint(function: Any) -> Any:
    """Equal for functions that compile alike, such as a lambda made again. Numba freezes what a function refers to."""
    if isinstance(function, FunctionType):
        code = function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        referred = [*cells, *(function.__globals__.get(name) for name in _names_in(code))]
        return code, tuple(_identity_of(value) for value in referred)
    return _identity_of(function)


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names_in(one))]


def _identity_of(value: Any) -> Any:
    if hasattr(value, "__cuda_array_interface__"):
        raise TypeError("key or less refers to a device array, whose address the kernels would keep")
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *map(_identity_of, value)
    # 1 equals 1.0, and 0.0 equals -0.0.
    is_plain = isinstance(value, int | float | complex | np.generic) or not isinstance(value, Hashable)
    return (type(value), repr(value)) if is_plain else value


def _to_ltoir(role: str, function: Any, symbol: str, arguments: list[str], result: str | None) -> tuple[bytes, str]:
    if SIMULATED:
        raise ValueError(f"{role} is a Python function, which the simulator cannot run; pass C++ source")
    try:
        from numba import cuda, types

        compile_function = cuda.compile
    except ImportError as error:
        raise ImportError(f"{role} is a Python function, which needs segsort[numba]: {error}") from error

    if not isinstance(function, FunctionType):
        callee = function
        function = (lambda a, b: callee(a, b)) if role == "less" else lambda a: callee(a)
    signature = tuple(getattr(types, name.replace("bool", "boolean")) for name in arguments)
    if result is not None:
        signature = getattr(types, result.replace("bool", "boolean"))(*signature)
    try:
        ltoir, returned = compile_function(
            function, signature, device=True, abi="c", abi_info={"abi_name": symbol}, output="ltoir", cc=(7, 5)
        )
    except Exception as error:
        raise Error(f"Numba cannot compile {role}: {error}") from error
    return bytes(ltoir), result or result_dtype(str(types.unliteral(returned)), "the result of key")
