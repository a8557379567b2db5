"""Turns `key` and `less` into device code: a C++ operator that calls the user's source, or Numba's LTO-IR."""

from collections.abc import Hashable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ._binding import SIMULATED, native
from ._fields import Call, name_of_dtype
from ._types import Error, Function

_SYMBOL = "segsort_operator"
_LTOIR, _CPP = 0, 1

# Of each dtype's bits.
_IN_CPP = {f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_IN_CPP |= {"bool": "bool", "float16": "uint16_t", "bfloat16": "uint16_t", "float32": "float", "float64": "double"}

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


def compiled(call: Call, keys: str) -> Call:
    """With code for keys of that dtype in place of its `operator`."""
    role, function, key_dtype = call["operator"]
    return {
        **{field: call[field] for field in call if field != "operator"},
        "code": code_for(role, function, key_dtype, keys),
    }


_codes: dict[Hashable, str] = {}


def code_for(role: str, function: Function, key_dtype: str | None, keys: str) -> str:
    """The role is "key" or "less", which is also the name that C++ source must define."""
    keys = "int64" if keys.startswith(("datetime64", "timedelta64")) else keys
    if keys not in _IN_CPP:
        return ""  # the keys are refused
    identity = role, _fingerprint(function), key_dtype, keys
    if identity not in _codes:
        _codes[identity] = _compile(role, function, key_dtype and _result_dtype(key_dtype, "key_dtype"), keys)
    return _codes[identity]


def _compile(role: str, function: Function, key_dtype: str | None, keys: str) -> str:
    seen = "float32" if keys in _WIDENINGS else keys
    names = ["a", "b"] if role == "less" else ["a"]
    result = "bool" if role == "less" else key_dtype
    if isinstance(function, str):
        definition, callee, linked, result = function, role, [], result or seen
    else:
        callee = "segsort_function"
        ltoir, result = _to_ltoir(role, function, callee, [seen] * len(names), result)
        definition = f'extern "C" __device__ {_IN_CPP[result]} {callee}({", ".join([_IN_CPP[seen]] * len(names))});'
        linked = [(_LTOIR, ltoir)]
    source = _OPERATOR.format(
        definition=definition,
        seen=_IN_CPP[seen],
        stored=_IN_CPP[keys],
        widening=_WIDENINGS.get(keys, "return bits;"),
        symbol=_SYMBOL,
        parameters=", ".join(f"const {_IN_CPP[keys]}* {name}" for name in names),
        result=_IN_CPP[result],
        call=f"{callee}({', '.join(f'segsort_seen(*{name})' for name in names)})",
        callee=callee,
        checks=_CHECKS,
        any_result=int(role == "less"),
    )
    return native.code_of(role == "less", _SYMBOL, result, [(_CPP, source.encode()), *linked])


def _result_dtype(dtype: str, argument: str) -> str:
    name, among = name_of_dtype(dtype), [name for name in _IN_CPP if name not in _WIDENINGS]
    if name not in among:
        raise TypeError(f"{argument} has dtype {name}; it must be one of {', '.join(among)}")
    return name


def _fingerprint(function: Any, callers: tuple[Any, ...] = ()) -> Any:
    """Equal for functions that compile alike, such as a lambda made again. Numba freezes what a function refers to."""
    if not isinstance(function, FunctionType):
        return _identity_of(function, [], callers)
    names, cells = _names_in(function.__code__), [cell.cell_contents for cell in function.__closure__ or ()]
    referred = [*cells, *(function.__globals__.get(name) for name in names)]
    return function.__code__, tuple(_identity_of(value, names, (*callers, function)) for value in referred)


_callees: dict[FunctionType, Any] = {}  # Numba compiles each once, so this is its fingerprint from then


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names_in(one))]


def _identity_of(value: Any, names: list[str], within: tuple[Any, ...]) -> Any:
    """Of a module, only the attributes with these names count. `within` has the functions and modules that led here."""
    if isinstance(value, ModuleType) and value not in within:
        return value, *(_identity_of(vars(value).get(name), names, (*within, value)) for name in names)
    if isinstance(callee := getattr(value, "py_func", None), FunctionType) and callee not in within:
        if _callees.setdefault(callee, now := _fingerprint(callee, within)) != now:
            raise ValueError(
                f"key or less calls {callee.__name__}, in which Numba keeps values that have changed; define it again"
            )
    if hasattr(value, "__cuda_array_interface__"):
        raise TypeError("key or less refers to a device array, whose address the kernels would keep")
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return type(value), *(_identity_of(item, names, within) for item in value)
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
        raise ImportError(f"{role} is a Python function, which needs a GPU and segsort[numba]: {error}") from error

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
    return bytes(ltoir), result or _result_dtype(str(types.unliteral(returned)), "the result of key")
