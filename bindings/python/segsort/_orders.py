"""Orders have names, since frameworks keep only text and numbers in their graphs.

A name is the direction, the NaNs' place, the nulls' place and whether results go by position; then, in JSON, any
operator. C++ source stands there itself, so it means the same in every process. A Python function has a number. The
order of a Sorter is "sorter" and its blob's digest, or "like" and that once the call has been checked against it.

Several columns have their orders' names apart by commas, each followed by the word "mask" if the column has one.
"""

import itertools
import json
from collections.abc import Hashable
from typing import Any, NamedTuple

from ._operators import Function, fingerprint, result_dtype

NANS = ("greatest", "last", "first", "total_order")
NULLS = ("first", "last")


class Order(NamedTuple):
    descending: bool
    nans: str
    nulls: str
    by_position: bool
    key: Function | None = None
    less: Function | None = None
    key_dtype: str | None = None
    of_times: bool = False  # the keys are int64, and the least is their NaN


def require_among(argument: str, word: Any, choices: tuple[str, ...]) -> None:
    if word not in choices:
        raise ValueError(f"{argument} is {word!r}; it must be one of {', '.join(map(repr, choices))}")


def flag_from(given: Any, argument: str) -> bool:
    """Any text would be true, "asc" and "false" too."""
    if isinstance(given, str | bytes):
        raise TypeError(f"{argument} is {given!r}; it must be True or False")
    return bool(given)


def name_of_order(
    descending: bool,
    nans: str,
    nulls: str,
    by_position: bool,
    key: Any,
    less: Any,
    key_dtype: Any,
    selects: bool = False,
) -> str:
    require_among("nans", nans, NANS + ("omit", "propagate") * int(selects and key is None))
    require_among("nulls", nulls, NULLS)
    direction = "descending" if descending else "ascending"
    name = f"{direction} {nans} {nulls} {'by_position' if flag_from(by_position, 'by_position') else 'sorted'}"
    if key is None and less is None and key_dtype is None:
        return name
    return f"{name} {name_of_operator(nans, key, less, key_dtype)}"


_numbers: dict[Hashable, int] = {}
_functions: dict[int, Function] = {}
_counter = itertools.count()


def name_of_operator(nans: str, key: Any, less: Any, key_dtype: Any) -> str:
    if key is None and key_dtype is not None:
        raise ValueError("key_dtype needs key")
    if less is not None and (key is not None or nans != "greatest"):
        raise ValueError("less decides the whole order, so neither key nor nans may be given with it")
    role, function = ("key", key) if less is None else ("less", less)
    if not isinstance(function, str):
        if not callable(function):
            raise TypeError(f"{role} is a {type(function).__name__}; it must be a function or C++ source")
        number = _numbers.setdefault(fingerprint(function), next(_counter))
        _functions[number], function = function, number
    return json.dumps(
        {role: function, "key_dtype": None if key_dtype is None else result_dtype(key_dtype, "key_dtype")}
    )


def for_times(name: str) -> str:
    """An operator sees times as their counts."""
    words = name.split(" ")
    if words[0] == "sorter":
        return f"{name} times"
    return f"{name} {json.dumps({'of_times': True})}" if len(words) == 4 else name


def with_nans(name: str, nans: str) -> str:
    direction, _, rest = name.split(" ", 2)
    return f"{direction} {nans} {rest}"


def roles_of_columns(columns: str) -> list[str]:
    """Of the keys, and of the values that order."""
    return ["column_mask" if name == "mask" else "column" for name in columns.split(",")]


def order_named(name: str) -> Order:
    direction, nans, nulls, placing, *rest = name.split(" ", 4)
    operator = json.loads(rest[0]) if rest else {}
    for role in "key", "less":
        if isinstance(operator.get(role), int):
            if operator[role] not in _functions:
                raise ValueError(f"{role} is a Python function of another process; only C++ source can be exported")
            operator[role] = _functions[operator[role]]
    return Order(direction == "descending", nans, nulls, placing == "by_position", **operator)
