"""The operators that PyTorch's compilers, tracers and transforms see. They run in C++, and have their rules here."""

import functools
from typing import Any

import torch

from .. import _fields, _shapes
from .._binding import ERRORS, error_in, native
from .._fields import Call, View

ERRORS["MemoryError"] = torch.OutOfMemoryError  # other libraries raise their own

# Inductor's cache finds a graph by its operators' names, and keeps what they became. So when their arguments or their
# meaning change, they need another overload.
_OVERLOAD = "v3"
_library = torch.library.Library("segsort", "DEF")


def _define(function: str) -> Any:
    name = f"{function}.{_OVERLOAD}"
    _library.define(name + native.torch_schema(function), tags=(torch.Tag.pt2_compliant_tag,))
    native.implement_for_torch(name, function)
    _library.impl(name, torch.library.fallthrough_kernel, "Autograd")  # derivatives come from the positions
    return getattr(getattr(torch.ops.segsort, function), _OVERLOAD)


_OPERATORS = {function: _define(function) for function in _fields.FUNCTIONS}
_OTHERS = _fields.LISTS_OF_ARRAYS[:-1]  # the fields that share an operator's list: see native/torch_operators.cpp

# The dispatcher's keys say what lies between a call and a tensor's memory: a tracer, a transform or a mode.
_Key = torch._C.DispatchKey
_ALWAYS_THERE = torch._C.DispatchKeySet(_Key.BackendSelect).add(_Key.ADInplaceOrView).raw_repr()


def is_watched() -> bool:
    return bool(torch._C._dispatch_tls_local_include_set().raw_repr() & ~_ALWAYS_THERE)


def arrays_in(call: Call) -> list[Any]:
    return [call["keys"], *[array for field in _fields.LISTS_OF_ARRAYS if field in call for array in call[field]]]


def operate(function: str, call: Call) -> list[Any]:
    others = arrays_in(call)[1:]
    fields = {name: call[name] for name in call if name not in _OTHERS}
    if others:
        fields["counts"] = [len(call.get(field, ())) for field in _OTHERS]
        if not torch.compiler.is_compiling() and torch._C._is_tracing():
            others.append(_unlike_any_other(call["keys"]))
    try:
        results: list[Any] = _OPERATORS[function](others=others, **fields)
    except RuntimeError as error:
        _refuse_unreadable(call)
        if (meant := error_in(str(error))) is None:
            raise
        raise meant from None
    return results


def _unlike_any_other(keys: Any) -> Any:
    """The stable ABI takes the tensors out of a list, and TorchScript would share equal lists between calls, or keep
    constant ones. So in a trace each list ends in an unused tensor of its own."""
    return keys.new_empty((0, len(list(torch._C._get_tracing_state().graph().nodes()))))


def _refuse_unreadable(call: Call) -> None:
    for field, array in _fields.arrays_in(call):
        argument = _fields.argument_for(field, call)
        if array.is_nested:
            raise TypeError(f"{argument} cannot be used: it is nested; that needs the layout torch.jagged, in keys too")
        if array.layout != torch.strided or array.is_quantized or array.device.type not in ("cpu", "cuda", "meta"):
            kind = "quantized" if array.is_quantized else f"{array.layout} on {array.device}"
            raise ValueError(f"{argument} cannot be used: it is {kind}; pass a plain tensor")


def _call_from(function: str, arguments: Any, keywords: Any) -> Call:
    """Without the fields that have their defaults."""
    parameters = _OPERATORS[function]._schema.arguments
    given = {parameter.name: value for parameter, value in zip(parameters, arguments, strict=False)} | keywords
    is_unset = {"positions": 0, "result": 0, "several": False, "inverse": False, "origin": 0}
    fields = {
        name: value
        for name, value in given.items()
        if value is not None and (name not in is_unset or value != is_unset[name])
    }
    others = iter(fields.pop("others"))
    for field, count in zip(_OTHERS, fields.pop("counts", ()), strict=False):
        fields |= {field: [next(others) for _ in range(count)]} if count else {}
    return {"order": 0, "method": 0, **fields} if function in _fields.METHODS else {"order": 0, **fields}


def _check(function: str, call: Call) -> None:
    """By the sizes that the trace began with, which ties it to none of them. Without those, the operator checks."""

    def known(size: Any) -> Any:
        return size if isinstance(size, int) else size.node.hint

    def describe(array: Any, _field: str) -> View:
        return 0, _fields.name_of_dtype(array.dtype), array.itemsize, [known(size) for size in array.shape], None, 0

    numbers = {name: known(call[name]) for name in ("k", "size") if name in call}
    lists = {
        name: [known(one) for one in call[name]]
        for name in ("ranks", "division", "mask_places", "integers")
        if name in call
    }
    sizes = [known(size) for array in arrays_in(call) for size in array.shape]
    if None not in (*sizes, *numbers.values(), *[one for numbers in lists.values() for one in numbers]):
        native.check(function, call | numbers | lists, describe)


def _fake(function: str, *arguments: Any, **keywords: Any) -> list[Any]:
    call = _call_from(function, arguments, keywords)
    keys = call["keys"]
    for field, array in _fields.arrays_in(call):
        if array.device != keys.device:
            argument = _fields.argument_for(field, call)
            raise ValueError(f"{argument} cannot be used: it is on {array.device}, and keys is on {keys.device}")
    _check(function, call)
    torch._check(call.get("k", 0) >= 0)
    return [
        keys.new_empty(shape, dtype=getattr(torch, dtype) if isinstance(dtype, str) else dtype)
        for shape, dtype in _shapes.results_of(function, call)
    ]


def _mapped(function: str, info: Any, axes: Any, *arguments: Any) -> tuple[list[Any], list[int]]:
    call, size = _call_from(function, arguments, {}), info.batch_size
    each = [axes[0], *(axes[1] or [None] * len(arguments[1]))]

    def converted(call: Call, convert: Any) -> Call:
        in_turn = iter(each)
        return _fields.with_arrays(
            call, lambda array, _: array if (axis := next(in_turn)) is None else convert(array, axis)
        )

    call = converted(call, lambda array, axis: array.movedim(axis, 0))
    one = converted(call, lambda array, _: torch.empty(array.shape[1:], dtype=array.dtype, device="meta"))
    _check(function, one)
    wanted = _shapes.results_of(function, one)
    if size == 0:
        results = [
            call["keys"].new_empty((0, *shape), dtype=getattr(torch, dtype) if isinstance(dtype, str) else dtype)
            for shape, dtype in wanted
        ]
    elif _shapes.is_flat(function, one):
        in_turn = [operate(function, converted(call, lambda array, _, i=i: array[i])) for i in range(size)]
        results = [torch.stack(those) for those in zip(*in_turn, strict=True)]
    else:
        found = operate(function, _shapes.batched(torch, call, [axis is not None for axis in each], size))
        results = [
            array.movedim(int("several" in call), 0).reshape(size, *shape)
            for array, (shape, _) in zip(found, wanted, strict=True)
        ]
    return results, [0] * len(results)


for _function in _fields.FUNCTIONS:
    torch.library.register_fake(_OPERATORS[_function], functools.partial(_fake, _function), lib=_library)
    torch.library.register_vmap(_OPERATORS[_function], functools.partial(_mapped, _function), lib=_library)
