"""Times the first call of each function on each dtype, with an empty cache, and prints CSV in milliseconds.

It is for a wheel with shipped kernels. With any other, each call compiles.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import segsort
import torch

DTYPES = "float32 bfloat16 float16 int32 int64 float64 int8 uint8 int16 uint16 uint32 uint64 bool".split()
COLUMNS = ["int64+float32"]  # each of their calls starts a compile in the background


def milliseconds(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


def calls_on(dtypes: list[str]) -> Iterator[tuple[str, Callable[..., Any]]]:
    for descending in False, True:
        ordered: dict[str, Callable[..., Any]] = {
            "sort": segsort.sort,
            "sort with indices": partial(segsort.sort, return_indices=True),
            "argsort": segsort.argsort,
            "rank": segsort.rank,
            "unique": segsort.unique,
            **({"kthvalue": partial(segsort.kthvalue, k=5)} if len(dtypes) == 1 else {}),
        }
        for name, function in ordered.items():
            yield name + " descending" * descending, partial(function, descending=descending)
        yield "topk" + " descending" * descending, partial(segsort.topk, k=5, largest=descending)
    if len(dtypes) == 1:
        yield "median", segsort.median
    if dtypes in (["float32"], ["bfloat16"], ["float16"]):
        yield "top_p", partial(segsort.top_p, p=0.9)
        yield "sample", partial(segsort.sample, p=0.9, seed=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", nargs="+", default=DTYPES + COLUMNS, help="dtypes, or columns of them joined by +")
    parser.add_argument("--items", type=int, default=1 << 20)
    arguments = parser.parse_args()
    cache = tempfile.TemporaryDirectory()
    os.environ["SEGSORT_CACHE_DIR"] = cache.name
    numbers = torch.randint(100, (arguments.items,), device="cuda")
    forms = {"a row": None, "offsets": torch.arange(0, arguments.items + 1, 1024, device="cuda")}
    print("keys,call,segments,first_ms,second_ms")
    for name in arguments.keys:
        columns = tuple(numbers.to(getattr(torch, dtype)) for dtype in name.split("+"))
        for (function, call), (form, offsets) in product(calls_on(name.split("+")), forms.items()):
            one = partial(call, columns if len(columns) > 1 else columns[0], offsets=offsets)
            print(f"{name},{function},{form},{milliseconds(one):.1f},{milliseconds(one):.2f}", flush=True)


if __name__ == "__main__":
    main()
