"""Times calls drawn at random beside PyTorch's, checks each, and prints CSV with the worst first.

A time is the wall clock's for calls that follow each other, so it is the host's or the GPU's, whichever is longer.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from itertools import product
from typing import Any

import segsort
import torch
from real_keys import integers, normal

DTYPES = ("float32", "bfloat16", "float64", "int64", "int32", "uint8")
Function = Callable[[torch.Tensor, int], Any]

# Ours and PyTorch's, of the keys and a k. Each gives keys.
FUNCTIONS: dict[str, tuple[Function, Function]] = {
    "sort": (lambda x, _: segsort.sort(x, return_indices=True)[0], lambda x, _: x.sort()[0]),
    "topk": (lambda x, k: segsort.topk(x, k)[0], lambda x, k: x.topk(k)[0]),
    "topk_unsorted": (lambda x, k: segsort.topk(x, k, sorted=False)[0], lambda x, k: x.topk(k, sorted=False)[0]),
    "kthvalue": (lambda x, k: segsort.kthvalue(x, k)[0], lambda x, k: x.kthvalue(k)[0]),
    "median": (lambda x, _: segsort.median(x, method="lower"), lambda x, _: x.median(-1)[0]),
    "unique": (lambda x, _: segsort.unique(x, None)[0], lambda x, _: x.unique(return_counts=True)[0]),
}


@dataclass
class Case:
    function: str
    dtype: str
    rows: int
    length: int
    k: int

    def keys(self) -> torch.Tensor:
        dtype = getattr(torch, self.dtype)
        return (normal if dtype.is_floating_point else integers)((self.rows, self.length)).to(dtype)


def draw(functions: list[str], dtypes: list[str], most_bits: int) -> Case:
    items = 2 ** random.uniform(12, most_bits)
    length = int(8 * (items / 8) ** random.random())
    return Case(
        random.choice(functions), random.choice(dtypes), int(items // length), length, int(length ** random.random())
    )


def microseconds(call: Callable[[], object]) -> float:
    def once(calls: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    first = once(1)
    return 1e6 * (first if first > 0.01 else min(once(min(20, 1 + int(0.002 / first))) for _ in range(3)))


def measure(case: Case) -> tuple[float, float, bool]:
    keys = case.keys()
    ours, theirs = FUNCTIONS[case.function]
    found, expected = ours(keys, case.k), theirs(keys, case.k)
    if case.function == "topk_unsorted":
        found, expected = found.sort().values, expected.sort().values
    times = microseconds(lambda: ours(keys, case.k)), microseconds(lambda: theirs(keys, case.k))
    return *times, torch.equal(found, expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", nargs="+", choices=list(FUNCTIONS), default=list(FUNCTIONS))
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=DTYPES)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--most-bits", type=int, default=26, help="of the count of items")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)

    with ThreadPoolExecutor() as pool:  # compiles side by side
        firsts = [Case(*pair, 2, 8, 2) for pair in product(arguments.functions, arguments.dtypes)]
        list(pool.map(lambda case: FUNCTIONS[case.function][0](case.keys(), case.k), firsts))
    cases = [draw(arguments.functions, arguments.dtypes, arguments.most_bits) for _ in range(arguments.cases)]
    results = sorted(((case, *measure(case)) for case in cases), key=lambda result: result[2] / result[1])

    print("function,dtype,rows,length,k,segsort_us,torch_us,ratio,check")
    for case, ours, theirs, is_right in results:
        figures = f"{ours:.1f},{theirs:.1f},{ours / theirs:.2f},{'ok' if is_right else 'WRONG'}"
        print(*astuple(case), figures, sep=",")
    mean = statistics.geometric_mean(ours / theirs for _, ours, theirs, _ in results)
    print(f"the geometric mean of the ratios is {mean:.2f}", file=sys.stderr)
    sys.exit(0 if all(result[3] for result in results) else 1)


if __name__ == "__main__":
    main()
