"""What a blob's kernels were built for, in the terms of a call."""

import math
from typing import Any

from . import _fields
from ._fields import ANY_FLOAT, Call, name_of_dtype

_TIMES = "dates or time spans"


class Kernels:
    """From the blob's description, and the name of its operator's code if it has one."""

    def __init__(self, built: dict[str, Any], code: Any) -> None:
        function = self.function = built["algorithm"]
        if not _is_a_function(built):
            raise ValueError("blob is for other results than its function has in Python, and needs the C API")
        order = _fields.order_of(built["order"] == "descending", built["nan_order"], built["null_order"])
        fields: Call = {"order": order + _fields.BY_POSITION * built["by_position"], **({"code": code} if code else {})}
        self.fields = fields
        if built["method"]:
            fields["method"] = _fields.METHODS[function].index(built["method"])
        if built["result"] and function != "group":
            fields["result"] = _fields.KINDS.get(_name_for(built["result"]), ANY_FLOAT)  # which stands for times too
        if built["index"] != "none":
            fields["positions"] = _fields.KINDS[_name_for(built["values"]["type"])]
            fields["origin"] = _fields.ORIGINS.index(built["index"].removeprefix("in_"))
        self.value_size = built["values"]["size"] if built["values"] and built["index"] == "none" else 0
        if function in ("sort", "top_k", "top_p"):
            fields["writes_keys"] = built["keys_out"]
        if "inverse" in built["features"]:
            fields["inverse"] = True
        self.is_weighted = "weighted" in built["features"]
        names = "keys", "offsets", "lengths", "k_per_segment"
        self.dtypes = {name: built[name] and _name_for(built[name]["type"]) for name in names}

    def check(self, call: Call, mask: Any) -> None:
        """A call that the blob does not serve would compile other kernels."""
        if "columns" in call or (mask is not None and self.fields["order"] // 16 % 4 == 0):
            raise TypeError(
                f"{'keys has columns' if 'columns' in call else 'mask is given'}, and the sorter was built for none"
            )
        bounds = None if self.function == "group" else call.get("bounds")
        given = {"offsets" if _fields.divides_rows(call) else "lengths": bounds, "keys": [call["keys"]]}
        for argument, wanted in self.dtypes.items():
            arrays = given.get(argument, call.get(argument))
            name = name_of_dtype(getattr(arrays[0], "dtype", wanted)) if arrays else None
            name = _TIMES if name is not None and name.startswith(("datetime64", "timedelta64")) else name
            if name != wanted and not (name == _TIMES and wanted == "int64" and "code" in call):
                raise TypeError(f"{argument} is {name or 'missing'}, and the sorter was built for {wanted or 'none'}")
        if all([hasattr(array, "itemsize") for array in call.get("values", ())]):
            size = sum([one.itemsize * math.prod(one.shape[call["keys"].ndim :]) for one in call.get("values", ())])
            if size != self.value_size:
                raise TypeError(f"values has {size} bytes for each key, and the sorter was built for {self.value_size}")


def _is_a_function(built: dict[str, Any]) -> bool:
    """Whether one of the package's functions gives just the results of a blob with this description."""
    algorithm, values, result = built["algorithm"], built["values"], built["result"]
    has_positions = built["index"] != "none"
    if algorithm in ("sort", "top_k"):
        return True
    if values and not has_positions:
        return False
    if algorithm == "top_p":
        return bool(built["keys_out"] != has_positions)
    if algorithm == "group":
        return has_positions and values["type"] == result and not built["keys_out"] and not built["offsets"]
    if algorithm == "unique" and has_positions:
        return bool(built["index"] == "in_array" and values["type"] == result and built["keys_out"])
    return not (values and result) and bool(built["keys_out"] or result)


def _name_for(described: str) -> str:
    """NumPy's, for one such as "u32"."""
    family = described.rstrip("0123456789")
    names = {"i": "int", "u": "uint", "f": "float", "bf": "bfloat", "bool": "bool", "time": _TIMES}
    return names[family] + described.removeprefix(family)
