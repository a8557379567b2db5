"""Times single rows, medians, ranks, unique keys and columns beside their rivals, and prints CSV in microseconds."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import segsort
import torch
from real_keys import KINDS, integers, normal
from time_top_k import microseconds, read

Row = tuple[str, str, float, float]  # a case, its rival, and the microseconds of both
Suite = Callable[[int], Iterator[Row]]
LENGTHS = (1000, 8000, 100_000, 1 << 22)


def shapes(items: int, *longer: int) -> list[tuple[int, int]]:
    return [(items // length, length) for length in LENGTHS + longer if length <= items]


def single_rows(items: int) -> Iterator[Row]:
    for dtype in torch.float32, torch.int64, torch.bfloat16, torch.int16, torch.uint8:
        for length in (1 << bits for bits in (19, 20, 21, 22, 24) if 1 << bits <= items):
            keys = (normal if dtype.is_floating_point else integers)((1, length)).to(dtype)
            ours, rival = partial(segsort.sort, keys, return_indices=True), partial(torch.sort, keys, stable=True)
            assert torch.equal(ours()[1], rival()[1])
            yield f"one row of {length} {dtype} with indices", "torch.sort", microseconds(ours), microseconds(rival)


def medians(items: int) -> Iterator[Row]:
    for shape in shapes(items):
        for kind in "normal", "power_law", "relu", "clusters":
            keys = KINDS[kind](shape)
            assert torch.equal(segsort.median(keys, method="lower"), keys.median(-1).values)
            name, ours = f"median of {shape[1]} {kind}", microseconds(partial(segsort.median, keys))
            yield name, "segsort.sort", ours, microseconds(partial(segsort.sort, keys))
            yield name, "a read", ours, microseconds(partial(read, keys, keys.new_zeros(1)))
            yield name, "torch.median", ours, microseconds(partial(keys.median, -1))


def ranks(items: int) -> Iterator[Row]:
    for shape in shapes(items, 1 << 24):
        keys = normal(shape)
        assert torch.equal(segsort.rank(keys), keys.argsort(stable=True).argsort() + 1)
        argsort = microseconds(partial(segsort.argsort, keys, dtype="int32"))
        for method in "ordinal", "min", "dense", "average":
            call = partial(segsort.rank, keys, method=method, dtype="float32" if method == "average" else "int32")
            yield f"{method} ranks of {shape[1]}", "segsort.argsort", microseconds(call), argsort


def short_segments(items: int) -> Iterator[Row]:
    """With offsets. A third of the lengths from 0 are 0."""
    keys = normal((1, items // 2))[0]
    for least, most in (0, 2), (1, 1), (1, 32), (32, 32):
        ends = integers((1, len(keys)), least, most + 1)[0].cumsum(0)
        offsets = torch.cat([ends[:1] * 0, ends[ends < len(keys)]]).int()
        given: dict[str, Any] = {"offsets": offsets, "check": False, "dtype": "int32"}
        argsort = microseconds(partial(segsort.argsort, keys, **given))
        for function in segsort.rank, partial(segsort.unique, size=len(keys)):
            name = f"{getattr(function, '__name__', 'unique')} of {least} to {most}"
            yield name, "segsort.argsort", microseconds(partial(function, keys, **given)), argsort


def unique_keys(items: int) -> Iterator[Row]:
    """To read the sorted keys and write all keys and counts, unused ones too, is the traffic of 1.5 copies."""
    for shape in shapes(items):
        for choices in 100, 2**31 - 1:
            keys = integers(shape, 0, choices).int()
            rival = microseconds(partial(segsort.sort, keys)) + 1.5 * microseconds(partial(torch.neg, keys))
            ours = microseconds(partial(segsort.unique, keys, size=keys.numel(), dtype="int32"))
            yield f"unique of {shape[1]} below {choices}", "a sort and that traffic", ours, rival


def columns(items: int) -> Iterator[Row]:
    for shape in shapes(items):
        wide = integers(shape)
        halves = (wide >> 32).int(), (wide ^ 2**31).int()
        assert torch.equal(segsort.argsort(halves), segsort.argsort(wide))
        for name, call in ("argsort", partial(segsort.argsort, dtype="int32")), ("sort", segsort.sort):
            ours, rival = (microseconds(partial(call, keys)) for keys in (halves, wide))
            yield f"{name} of {shape[1]} by two columns", "one of 64 bits", ours, rival


SUITES: dict[str, Suite] = {
    suite.__name__: suite for suite in (single_rows, medians, ranks, short_segments, unique_keys, columns)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="*", choices=list(SUITES), default=list(SUITES))
    parser.add_argument("--items", type=int, default=1 << 26)
    arguments = parser.parse_args()
    torch.manual_seed(1)
    print("case,segsort_us,rival,rival_us")
    for name in arguments.suites:
        for case, rival, ours, theirs in SUITES[name](arguments.items):
            print(f"{case},{ours:.1f},{rival},{theirs:.1f}", flush=True)


if __name__ == "__main__":
    main()
