"""From a function's keywords to the fields of a call. What needs a shape or a dtype is checked in C++.

Every call passes here, so the usual ones take few steps. Dynamo traces all of it.
"""

import math
import numbers
import operator
import sys
from typing import Any

import numpy as np

from . import _fields
from ._fields import Call, name_of_dtype
from ._types import Bitmap

MOST_COLUMNS = 8
_PROPAGATE = _fields.order_of(False, "propagate", "not_nullable")
_MASKED = _fields.order_of(False, "greatest", "last") + _fields.HAS_MASKS
_LOWER = {"method": _fields.METHODS["select"].index("lower")}
_LINEAR = {"method": _fields.METHODS["select"].index("linear"), "result": _fields.ANY_FLOAT}


def call_of(
    keys: Any,
    axis: Any,
    dim: Any,
    descending: Any,
    nans: Any,
    nulls: Any,
    mask: Any,
    masks: Any = None,
    direction: str = "descending",
    selects: bool = False,
    omits: bool = False,
) -> Call:
    """`masks` has one for each column, and `direction` is the caller's word. With `omits` or `selects`, NaNs may be
    omitted; with the latter they may also propagate."""
    if type(axis) is not int or dim is not ...:
        axis = dim if type(dim) is int and type(axis) is int and axis == -1 else _axis_from(axis, dim, keys)
    if type(descending) is bool and masks is None and nulls == "last" and not isinstance(keys, (tuple, list)):
        if nans == "greatest" or (selects and nans == "propagate"):
            order = int(descending) + (0 if nans == "greatest" else _PROPAGATE)
            if mask is None:
                return {"keys": keys, "axis": axis, "order": order}
            if not isinstance(mask, (tuple, list)):
                return {"keys": keys, "axis": axis, "order": order + _MASKED, "masks": [mask]}

    columns = list(keys) if are_columns(keys) else [keys]
    if not are_columns(keys) and (isinstance(descending, (tuple, list)) or masks is not None):
        raise ValueError("several directions and column_masks need a tuple of columns as keys")
    count = len(columns)
    if count > MOST_COLUMNS:
        raise ValueError(f"keys has {count} columns; the limit is {MOST_COLUMNS}")
    call = {"keys": columns[0], "axis": axis, "order": 0}
    if count > 1:
        call["columns"] = columns[1:]
    directions, masks = _for_each(descending, count, direction), _for_each(masks, count, "column_masks")
    nans, nulls = _for_each(nans, count, "nans"), _for_each(nulls, count, "nulls")
    for i in range(count):
        has_masks = (mask is not None and (count == 1 or len(several(mask)) > 0)) or len(several(masks[i])) > 0
        word("nulls", nulls[i], _fields.NULLS[1:])
        if omits and count > 1 and nans[i] == "omit":
            raise ValueError("nans is 'omit', which cannot go with several columns")
        word("nans", nans[i], _fields.NANS[: 6 if selects else 5 if omits and count == 1 else 4])
        order = _fields.order_of(flag(direction, directions[i]), nans[i], nulls[i] if has_masks else "not_nullable")
        call["order"] += (order + _fields.HAS_MASKS * has_masks) << _fields.ORDER_BITS * i
    _add_masks(call, [(column, one) for column, given in enumerate([mask, *masks], -1) for one in several(given)])
    return call


def call_of_quantiles(keys: Any, axis: Any, dim: Any, nans: Any, mask: Any) -> Call:
    axes = axis if dim is ... else dim if axis == -1 else None
    if (
        type(axes) is int
        and type(axis) is int
        and mask is None
        and nans == "propagate"
        and not isinstance(keys, (tuple, list))
    ):
        return {"keys": keys, "axis": axes, "order": _PROPAGATE}
    if not isinstance(axes, (tuple, list)):
        return call_of(one_column(keys), axis, dim, False, nans, "last", mask, selects=True)
    if len(axes) == 0:
        raise ValueError("axis is empty; to take all keys as one row, pass None")
    call = call_of(one_column(keys), axes[0] if len(axes) == 1 else None, ..., False, nans, "last", mask, selects=True)
    return call if len(axes) == 1 else {**call, "axes": [_integer("axis", one) for one in axes]}


def _add_masks(call: Call, masks: list[tuple[int, Any]]) -> None:
    """Each comes after its column, or -1 for all."""
    if masks:
        call["masks"] = [mask.bits if isinstance(mask, Bitmap) else mask for _, mask in masks]
    places = [(at, count("mask's offset", mask.offset) if isinstance(mask, Bitmap) else -1) for at, mask in masks]
    if any([place != (-1, -1) for place in places]):
        call["mask_places"] = [number for place in places for number in place]


def add_segments(
    call: Call,
    offsets: Any,
    sizes: Any,
    ids: Any,
    groups: Any,
    lengths: Any,
    num_segments: Any,
    num_groups: Any,
    max_length: Any,
    check: Any,
) -> None:
    if num_segments is not None and ids is None:
        raise ValueError("num_segments needs segment_ids")
    if num_groups is not None and groups is None:
        raise ValueError("num_groups needs groups")
    if offsets is None and sizes is None and ids is None and groups is None:
        if max_length is not None:
            raise ValueError("max_length needs offsets, sizes, segment_ids or groups")
        if lengths is None:
            return
    each = offsets, sizes, ids, groups, lengths
    forms = [form for form in (0, 1, 2, 3, 4) if each[form] is not None]
    if len(forms) > 1:
        raise ValueError(f"{_fields.FORMS[forms[0]]} and {_fields.FORMS[forms[1]]} cannot go together")
    number = (
        count("num_groups", num_groups)
        if num_groups is not None
        else -1
        if num_segments is None
        else count("num_segments", num_segments)
    )
    call["bounds"] = list(offsets) if isinstance(offsets, tuple) and len(offsets) == 2 else [each[forms[0]]]
    call["division"] = [
        forms[0],
        _fields.CHECK_FIRST if check is None or flag("check", check) else _fields.VOUCHED_FOR,
        number,
        -1 if max_length is None else count("max_length", max_length),
    ]


def add_operator(call: Call, key: Any, less: Any, key_dtype: Any, nans: Any) -> None:
    """It is compiled once the keys' dtype is known."""
    if "columns" in call:
        raise ValueError("key and less cannot go with several columns")
    if key is None and key_dtype is not None:
        raise ValueError("key_dtype needs key")
    if less is not None and (key is not None or nans != "greatest"):
        raise ValueError("less decides the whole order, so neither key nor nans may be given with it")
    word("nans", nans, _fields.NANS[:4])
    role, function = ("key", key) if less is None else ("less", less)
    if not isinstance(function, str) and not callable(function):
        raise TypeError(f"{role} is a {type(function).__name__}; it must be a function or C++ source")
    call["operator"] = role, function, None if key_dtype is None else name_of_dtype(key_dtype)


def add_results(call: Call, origin: Any, fill: Any, out: Any) -> None:
    if origin != "segment":
        call["origin"] = word("origin", origin, _fields.ORIGINS)
    if fill is not None:
        call["fill"] = _parts_of(_number_for(fill, [call["keys"], *call.get("columns", ())]))
    if out is not None:  # those for columns, or for a tuple of values, may be a tuple too
        call["out"] = [array for part in several(out) for array in several(part)] or [out]


def add_selection(call: Call, argument: str, wanted: Any, method: int, keepdims: Any) -> None:
    """The argument is "q" or "k"."""
    call["method"] = method
    if _fields.interpolates("select", call):
        call["result"] = _fields.ANY_FLOAT
    is_number = isinstance(wanted, (int, float))
    if argument == "q" and isinstance(wanted, np.ndarray) and is_compiling():  # where it is traced as a tensor
        wanted = sys.modules["torch"].as_tensor(wanted, device=call["keys"].device)
    are_several = not is_number and (isinstance(wanted, (list, tuple, range)) or getattr(wanted, "ndim", 0) > 0)
    if argument == "q" and not is_number and hasattr(wanted, "ndim") and _is_unreadable(wanted, call["keys"]):
        call["wanted"] = [wanted]
    elif argument == "q":
        call["fractions"] = _fractions(wanted) if are_several else [_fraction(wanted)]
    else:
        call["ranks"] = [count("k", one, 1) for one in wanted] if are_several else [count("k", wanted, 1)]
    if are_several:
        call["several"] = True
    if keepdims is not False and flag("keepdims", keepdims):
        call["keepdims"] = True


def add_quantiles(call: Call, q: Any, method: Any, weights: Any, keepdims: Any) -> None:
    if type(q) is float and weights is None and keepdims is False and method in (None, "lower"):
        call.update(_LOWER if method else _LINEAR)
        call["fractions"] = [q]
        return
    if weights is not None:
        if method not in (None, "inverted_cdf"):
            raise ValueError(f"method is {method!r}, and weights need 'inverted_cdf'")
        call["weights"], method = [_along_axes(weights, call)], "inverted_cdf"
    add_selection(call, "q", q, quantile_method(method or "linear"), keepdims)


def _along_axes(weights: Any, call: Call) -> Any:
    """As in NumPy, weights with one dimension for each axis that is named lie along those. This makes only views."""
    named, rank = call.get("axes", [call["axis"]]), getattr(call["keys"], "ndim", 0)
    if named == [None] or not len(named) == getattr(weights, "ndim", 0) < rank:
        return weights
    axes = [axis % rank for axis in named]
    for i, axis in enumerate(sorted(axes)):
        if (at := axes.index(axis, i)) != i:
            weights, axes[i], axes[at] = weights.swapaxes(i, at), axis, axes[i]
    return weights[tuple([slice(None) if axis in axes else None for axis in range(rank)])]


def add_unique(call: Call, return_index: Any, return_inverse: Any) -> None:
    if flag("return_index", return_index):
        call["positions"], call["origin"] = call["result"], _fields.ORIGINS.index("array")
    if flag("return_inverse", return_inverse):
        call["inverse"] = True


def add_parameters(call: Call, joint: Any, parameters: tuple[Any, ...]) -> None:
    """Of top-p, in the order of their names."""
    given, floats, integers, arrays = _fields.JOINT if flag("joint", joint) else 0, [], [], []
    for i, parameter in enumerate(parameters):
        if parameter is None:
            continue
        is_array = not isinstance(parameter, (int, float, np.generic)) and hasattr(parameter, "shape")
        given += (_fields.AS_ARRAY if is_array else _fields.AS_NUMBER) << 2 * i
        if is_array:
            arrays.append(parameter)
        elif i < 4:
            floats.append(_real(_fields.PARAMETERS[i], parameter))
        else:
            number = _integer(_fields.PARAMETERS[i], parameter)
            is_unsigned = _fields.PARAMETERS[i] in ("seed", "offset") and not is_compiling() and 2**63 <= number < 2**64
            integers.append(number - 2**64 if is_unsigned else number)
    call["given"] = given
    for field, items in ("floats", floats), ("integers", integers), ("per_segment", arrays):
        if items:
            call[field] = items


def _real(argument: str, given: Any) -> float:
    if not isinstance(given, (int, float, np.floating, np.integer)):
        raise TypeError(f"{argument} is a {type(given).__name__}; it must be a number or an array")
    return float(given)


def quantile_method(method: Any) -> int:
    return 1 + word("method", method, _fields.METHODS["select"][1:])


def one_column(keys: Any) -> Any:
    if isinstance(keys, (tuple, list)):
        raise TypeError(f"keys is a {type(keys).__name__}; this function takes one array")
    return keys


def are_columns(keys: Any) -> bool:
    return isinstance(keys, (tuple, list)) and len(keys) > 0 and not isinstance(keys[0], (int, float, list, tuple))


def several(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, (tuple, list)) and not isinstance(given, Bitmap) else [given]


def word(argument: str, given: Any, choices: tuple[str, ...]) -> int:
    """Its place among them."""
    if given not in choices:
        raise ValueError(f"{argument} is {given!r}; it must be one of {', '.join(map(repr, choices))}")
    return choices.index(given)


def flag(argument: str, given: Any) -> bool:
    """Any text would be true, "asc" and "false" too."""
    if isinstance(given, (str, bytes)):
        raise TypeError(f"{argument} is {given!r}; it must be True or False")
    return bool(given)


def count(argument: str, given: Any, least: int = 0) -> Any:
    """A size that a compiler keeps as a symbol is checked when its graph runs."""
    if type(given) is not int:
        given = _integer(argument, given)
    if type(given) is int and not is_compiling() and not least <= given <= 2**40:
        raise ValueError(f"{argument} is {given}; it must be from {least} to 2**40")
    return given


def kind_of(dtype: Any, default: int) -> int:
    if dtype is None:
        return default
    if (name := name_of_dtype(dtype)) not in _fields.KINDS:
        raise TypeError(f"dtype is {name}; it must have 32 or 64 bits")
    return _fields.KINDS[name]


def is_compiling() -> bool:
    compiler = sys.modules.get("torch.compiler")
    return compiler is not None and bool(compiler.is_compiling())


def _integer(argument: str, given: Any) -> Any:
    number = _on_host(argument, given)
    if type(number) is int or type(number).__name__ in ("SymInt", "Proxy"):
        return number
    try:
        return operator.index(number)
    except TypeError:
        raise TypeError(f"{argument} is a {type(number).__name__}, not an integer") from None


def _on_host(argument: str, given: Any) -> Any:
    """The number in an array of no dimensions."""
    if isinstance(given, (int, float)) or type(given).__name__ == "Proxy" or getattr(given, "ndim", 1) > 0:
        return given
    torch = sys.modules.get("torch")
    is_traced = torch is not None and isinstance(given, torch.Tensor) and torch._C._get_tracing_state() is not None
    if is_traced or type(given).__name__.endswith("Tracer"):
        raise TypeError(f"{argument} is traced; it must be known when the function is")
    return given.item() if hasattr(given, "item") else given


def _is_unreadable(array: Any, keys: Any) -> bool:
    """Whether it is traced, or the host may not wait for it."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        if not isinstance(keys, torch.Tensor) or array.device != keys.device:
            return False
        if is_compiling() or torch._C._is_tracing() or torch._C._functorch.is_batchedtensor(array):
            return True
        return bool(array.is_cuda and torch.cuda.is_current_stream_capturing())
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(array, cupy.ndarray):
        return bool(cupy.cuda.get_current_stream().is_capturing())
    return not isinstance(array, np.ndarray) and type(array).__name__.endswith("Tracer")


def _fractions(given: Any) -> list[Any]:
    """An array is read at once."""
    if getattr(given, "ndim", 1) > 1:
        raise ValueError(f"q has {given.ndim} dimensions; it must be a number, or a list of them")
    if not hasattr(given, "tolist") or is_compiling():
        return [_fraction(one) for one in given]
    return [_fraction(np.float32(one) if name_of_dtype(given.dtype) == "float32" else one) for one in given.tolist()]


def _fraction(given: Any) -> Any:
    """A float32 stands for its shortest decimal, as it was typed. Widened, 0.7 would be less, and take another key."""
    number = _on_host("q", given)
    if not isinstance(number, (int, float)):
        raise TypeError(f"q has a {type(number).__name__}; it must be a number, or a list of them")
    is_narrow = number is not given and name_of_dtype(given.dtype) == "float32"
    return float(str(np.float32(number))) if is_narrow else float(number)


def _axis_from(axis: Any, dim: Any, keys: Any) -> Any:
    axis = None if axis is None else _integer("axis", axis)
    dim = axis if dim is ... else None if dim is None else _integer("axis", dim)
    if axis != -1 and axis != dim and (axis is None or dim is None or abs(axis - dim) != len(several(keys)[0].shape)):
        raise ValueError(f"axis is {axis}, and dim is {dim}; give only one")
    return dim


def _for_each(given: Any, columns: int, argument: str) -> list[Any]:
    given = given.tolist() if isinstance(given, np.ndarray) and argument != "column_masks" else given
    if not isinstance(given, (tuple, list)) or isinstance(given, Bitmap):
        return [given] * columns
    if len(given) != columns:
        raise ValueError(f"{argument} has {len(given)} items, and keys has {columns} columns")
    return list(given)


def _number_for(fill: Any, columns: list[Any]) -> Any:
    """A date or a time span becomes its count, which must be the same for every column."""
    if isinstance(fill, (int, float)):
        return fill
    dtypes = [getattr(column, "dtype", None) for column in columns]
    if all([isinstance(dtype, np.dtype) and dtype.kind in "mM" for dtype in dtypes]):
        try:
            (fill,) = {int(np.array(fill, dtype).view(np.int64)) for dtype in dtypes}
        except (TypeError, ValueError) as error:
            raise TypeError(f"fill is {fill!r}, and keys has dtype {dtypes[0]}") from error
    number = fill if isinstance(fill, (np.datetime64, np.timedelta64)) else _on_host("fill", fill)
    if not isinstance(number, numbers.Real) or isinstance(number, np.timedelta64):
        raise TypeError(f"fill is a {type(fill).__name__}, not a number")
    return number


def _parts_of(number: Any) -> list[float]:
    if not isinstance(number, int):
        return [float(number)]
    if abs(number) >= 2**1023:
        return [math.inf if number > 0 else -math.inf]
    return [float(number), float(number - int(float(number)))]
