"""Kernels that are compiled ahead of their calls."""

import json
import math
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from . import _answers, _calls, _fields, _operators, _sampling
from ._binding import native
from ._devices import is_available
from ._fields import ANY_FLOAT, ANY_INTEGER, name_of_dtype
from ._kernels import Kernels
from ._types import Dim, Error, Function, Nulls, QuantileMethod, RankMethod, SelectedNans

FunctionName = Literal[
    "sort", "argsort", "topk", "top_p", "sample", "kthvalue", "median", "quantile", "rank", "unique", "group"
]

_ALGORITHMS = {"sort": "sort", "argsort": "sort", "topk": "top_k", "top_p": "top_p", "sample": "top_p"}
_ALGORITHMS |= dict.fromkeys(("kthvalue", "median", "quantile"), "select")
_ALGORITHMS |= {"rank": "rank", "unique": "unique", "group": "group"}
_WIDEST_VALUE = 256


class Sorter:
    """Holds the kernels of one function, for any number of threads. It pickles as its blob, so another process
    compiles nothing.

    Args:
        dtype: Of the keys.
        function: Which of the package's functions a call is like.
        offsets_dtype: Of the offsets, sizes or ids; with none, it takes rows.
        lengths_dtype: Of the rows' lengths, if calls are to take them.
        values_dtype: Of the values, if any. NumPy's ("float32", 3) is an item of three floats. For a tuple of
            values, give the bytes of all: ("uint8", 12). The limit is 256 bytes.
        positions_dtype: Of the positions that argsort, kthvalue, sample and group give, and topk with no values.
        result_dtype: Of ranks, of unique's counts and offsets, or of interpolated quantiles. By default, as in the
            function with NumPy's arrays.
        k_per_segment_dtype: Of that array, if topk is to take one.
        method: Of quantile, median or rank.
        by_position: Whether topk gives its items in input order.
        packed: As in `topk`.
        probabilities: As in `top_p`.
        weighted: Whether quantile or median takes weights.
        return_index: As in `unique`.
        return_inverse: Likewise.
        num_groups: Of group, which has other kernels for up to 1022 than for more.
        descending: By default only for topk, which then gives the largest.
        nans: By default, as in the function.
        nulls: Where they go. With none, calls take no mask.
        key: Another order, as in `sort`.
        less: Likewise.
        key_dtype: What `key` returns.
        archs: Compute capabilities, such as [80, 90]; then no GPU is needed. By default the current device's, or
            with no GPU none.

    Example:
        >>> sorter = segsort.Sorter("float32", "argsort", offsets_dtype="int32", archs=[90])
        >>> sorter = pickle.loads(pickle.dumps(sorter))
        >>> sorter(np.float32([2, 1, 3]), offsets=np.int32([0, 2, 3])).tolist()
        [1, 0, 0]
    """

    def __init__(
        self,
        dtype: Any,
        function: FunctionName = "sort",
        *,
        offsets_dtype: Any = None,
        lengths_dtype: Any = None,
        values_dtype: Any = None,
        positions_dtype: Any = "int64",
        result_dtype: Any = None,
        k_per_segment_dtype: Any = None,
        method: QuantileMethod | RankMethod | None = None,
        by_position: bool = False,
        packed: bool = False,
        probabilities: bool = False,
        weighted: bool = False,
        return_index: bool = False,
        return_inverse: bool = False,
        num_groups: int | None = None,
        descending: bool | None = None,
        nans: SelectedNans | None = None,
        nulls: Nulls | None = None,
        key: Function | None = None,
        less: Function | None = None,
        key_dtype: Any = None,
        archs: Sequence[int] = (),
    ) -> None:
        _calls.word("function", function, tuple(_ALGORITHMS))
        algorithm, is_quantile = _ALGORITHMS[function], function in ("median", "quantile")
        interpolates = is_quantile and method in (None, "linear", "midpoint") and not weighted
        has_order = algorithm not in ("top_p", "group")
        for argument, is_given, applies in (
            ("lengths_dtype", lengths_dtype is not None, offsets_dtype is None),
            ("values_dtype", values_dtype is not None, function in ("sort", "topk")),
            ("result_dtype", result_dtype is not None, function in ("rank", "unique") or interpolates),
            ("k_per_segment_dtype", k_per_segment_dtype is not None, function == "topk"),
            ("by_position", _calls.flag("by_position", by_position), function == "topk"),
            ("packed", _calls.flag("packed", packed), function == "topk"),
            ("probabilities", _calls.flag("probabilities", probabilities), function == "top_p"),
            ("weighted", _calls.flag("weighted", weighted), is_quantile),
            ("return_index", _calls.flag("return_index", return_index), function == "unique"),
            ("return_inverse", _calls.flag("return_inverse", return_inverse), function == "unique"),
            ("num_groups", num_groups is not None, function == "group"),
            ("method", method is not None, function == "rank" or is_quantile),
            ("an order", any([one is not None for one in (descending, nans, key, less)]), has_order),
            (
                "segments or nulls",
                any([one is not None for one in (offsets_dtype, lengths_dtype, nulls)]),
                function != "group",
            ),
        ):
            if is_given and not applies:
                raise ValueError(f"{argument} does not go with {function} and the other arguments")
        for argument, given in ("offsets", offsets_dtype), ("lengths", lengths_dtype), ("positions", positions_dtype):
            if given is not None and (name := name_of_dtype(given)) not in ("int32", "int64", "uint32", "uint64"):
                raise TypeError(f"{argument}_dtype is {name}; it must be one of int32, int64, uint32, uint64")
        if not isinstance(archs, Sequence):
            raise TypeError("archs must be a list, such as [90]")
        if not all([_calls.count("an item of archs", arch) < 2**31 for arch in archs]):
            raise ValueError(f"archs is {archs}; it must have compute capabilities, such as 90")

        # The kernels are those of a call on one key. Its arrays are only their dtypes.
        nans = nans or ("propagate" if is_quantile else "greatest")
        descending = function == "topk" if descending is None else descending
        call = _calls.call_of(
            dtype,
            -1,
            ...,
            descending,
            nans,
            nulls if nulls and has_order else "last",
            None if nulls is None else [],
            selects=algorithm == "select",
            omits=algorithm in ("top_k", "rank"),
        )
        groups, num_groups = (
            (dtype, 2**31 - 1 if num_groups is None else num_groups) if function == "group" else (None, None)
        )
        _calls.add_segments(call, None, offsets_dtype, None, groups, lengths_dtype, None, num_groups, None, False)
        call["order"] += _fields.BY_POSITION * by_position
        if key is not None or less is not None or key_dtype is not None:
            _calls.add_operator(call, key, less, key_dtype, nans)
            call = _operators.compiled(call, name_of_dtype(dtype))
        call |= {
            name: [one]
            for name, one in (("values", values_dtype), ("per_segment", k_per_segment_dtype))
            if one is not None
        }
        positions = _calls.kind_of(positions_dtype, ANY_INTEGER)
        if function in ("argsort", "topk", "sample", "kthvalue", "group") and values_dtype is None:
            call |= {"positions": positions, "writes_keys": function in ("topk", "kthvalue")}
        if is_quantile:
            _calls.add_quantiles(call, 0, method, "float64" if weighted else None, False)
        elif algorithm == "top_p":
            call["method"] = int(probabilities)
            _calls.add_parameters(call, False, (None, None, None, 0.0 if function == "sample" else None))
        elif algorithm not in ("sort", "group"):
            call |= {"ranks": [1], "method": _calls.word("method", method or "ordinal", _fields.METHODS["rank"])}
        if function in ("rank", "unique") or "result" in call:
            call["result"] = _calls.kind_of(
                result_dtype, ANY_FLOAT if is_quantile or method == "average" or nans == "omit" else ANY_INTEGER
            )
        if packed:
            call["result"] = positions
        if function == "unique":
            _calls.add_unique(call, return_index, return_inverse)

        device = 0 if archs or "code" in call or is_available() else _fields.HOST

        def describe(its_dtype: Any, field: str) -> _fields.View:
            name, size, item = _element_of(its_dtype, _fields.argument_for(field, call))
            if size * math.prod(item) > _WIDEST_VALUE:
                raise Error(f"the size of an item of values is {size * math.prod(item)}; the limit is {_WIDEST_VALUE}")
            is_for_row = field in ("bounds", "per_segment") and offsets_dtype is None and groups is None
            return 0, name, size, () if is_for_row else (1, *item), None, device

        self.__setstate__(native.build(algorithm, call, describe, archs))

    @classmethod
    def from_blob(cls, blob: bytes) -> Self:
        """A blob is code: load only those that you would trust as a library."""
        sorter = cls.__new__(cls)
        sorter.__setstate__(bytes(memoryview(blob)))
        return sorter

    @staticmethod
    def validate_blob(blob: bytes) -> None:
        """Raises unless the blob is whole and is for the current device. Nothing in it is compiled or loaded."""
        native.validate_blob(bytes(memoryview(blob)))

    @property
    def blob(self) -> bytes:
        """What `from_blob`, the C API and the command take."""
        return self._blob

    def describe(self) -> dict[str, Any]:
        """What it was built for, as the C API's segsort_describe gives it."""
        described: dict[str, Any] = json.loads(self._description)
        return described

    def __call__(
        self,
        keys: Any,
        wanted: Any = None,
        *,
        k: Any = None,
        q: Any = None,
        p: Any = None,
        min_p: Any = None,
        temperature: Any = None,
        min_keep: Any = None,
        joint: bool = False,
        uniform: Any = None,
        seed: Any = None,
        offset: Any = None,
        axis: int | Sequence[int] | None = -1,
        dim: Dim = ...,
        values: Any = None,
        weights: Any = None,
        mask: Any = None,
        offsets: Any = None,
        sizes: Any = None,
        segment_ids: Any = None,
        num_segments: int | None = None,
        num_groups: int | None = None,
        lengths: Any = None,
        max_length: int | None = None,
        check: bool = True,
        k_per_segment: Any = None,
        keepdims: bool = False,
        size: int | None = None,
        fill: Any = None,
        out: Any = None,
    ) -> Any:
        """Takes and returns what its function does. `wanted` is that function's second argument: its k, q, p or
        num_groups. A quantile's q is by default 0.5."""
        function, fields = self._kernels.function, self._kernels.fields
        is_quantile = function == "select" and fields["method"] != 0
        is_packed, draws = _fields.packs(function, fields), function == "top_p" and "positions" in fields
        second = "q" if is_quantile else {"top_p": "p", "group": "num_groups"}.get(function, "k")
        named = {"k": k, "q": q, "p": p, "num_groups": num_groups}
        if wanted is not None:
            if named[second] is not None:
                raise TypeError(f"{second} is given twice")
            named[second] = wanted
        k, q, p, num_groups = named.values()
        for argument, given, applies in (
            ("k", [k], function in ("top_k", "select", "top_p") and not is_quantile),
            ("k_per_segment", [k_per_segment], function == "top_k"),
            ("q", [q], is_quantile),
            ("a parameter of top_p", [p, min_p, temperature, min_keep, joint or None], function == "top_p"),
            ("a parameter of sample", [uniform, seed, offset], draws),
            ("keepdims", [keepdims or None], function == "select"),
            ("size", [size], is_packed),
            ("fill", [fill], function in ("top_k", "select", "unique")),
            ("out", [out], function not in ("rank", "group") and not is_packed and not draws),
            ("an axis", [None if axis == -1 and dim is ... else axis], function != "group"),
        ):
            if not applies and any([one is not None for one in given]):
                raise ValueError(f"{argument} does not go with the sorter's function and the other arguments")
        if (weights is not None) != self._kernels.is_weighted:
            raise TypeError("weights goes with a sorter that is built with weighted=True, and with no other")

        if is_quantile:
            call = _calls.call_of_quantiles(keys, axis, dim, "greatest", mask)
        else:
            call = _calls.call_of(keys, axis, dim, False, "greatest", "last", mask)
        call = {**call, **fields, "order": fields["order"] + (call["order"] & _fields.HAS_MASKS)}
        groups = keys if function == "group" else None
        _calls.add_segments(
            call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, max_length, check
        )
        _calls.add_results(call, "segment", fill, out)
        if values is not None:
            call["values"] = _calls.several(values)
        if k_per_segment is not None:
            call["per_segment"] = [k_per_segment]
        if function == "top_k":
            call["k"] = _calls.count("k", k)
        elif is_quantile:
            method = _fields.METHODS[function][fields["method"]]
            _calls.add_quantiles(call, 0.5 if q is None else q, method, weights, keepdims)
            call = {**call, **{name: fields[name] for name in fields if name == "result"}}
        elif function == "select":
            _calls.add_selection(call, "k", k, 0, keepdims)
        if type(keys).__name__ != "Proxy":  # torch.fx knows no dtypes
            self._kernels.check(call, mask)

        if function == "top_p":
            return _sampling.answer(call, joint, p, min_p, temperature, uniform, k, min_keep, seed, offset)
        if function == "group":
            return _answers.answer_grouped(call)
        if is_packed:
            return _answers.answer_packed(function, call, keys, values, size)
        return _answers.answer(function, call, keys, values)

    def __getstate__(self) -> bytes:
        return self._blob

    def __setstate__(self, blob: bytes) -> None:
        self._blob = blob
        self._description, code = native.offer(blob)
        self._kernels = Kernels(self.describe(), code)


def _element_of(dtype: Any, argument: str) -> tuple[str, int, tuple[int, ...]]:
    """Its name and size, and the shape of an item. NumPy lacks some of other libraries' dtypes."""
    name = name_of_dtype(dtype)
    if name == "bfloat16" or (isinstance(getattr(dtype, "itemsize", None), int) and not isinstance(dtype, np.dtype)):
        return name, 2 if name == "bfloat16" else dtype.itemsize, ()
    try:
        as_numpy = np.dtype(dtype if isinstance(dtype, np.dtype | tuple | list | str) else name)
    except TypeError as error:
        raise TypeError(f"{argument} has the dtype {dtype}, which cannot be used: {error}") from error
    return name_of_dtype(as_numpy.base), as_numpy.base.itemsize, as_numpy.shape
