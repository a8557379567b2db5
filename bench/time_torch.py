"""Times torch.topk and torch.sort on rows of f32, as the other benchmarks time segsort, and prints CSV."""

import statistics
from collections.abc import Callable
from functools import partial

import torch

ITEMS = 1 << 26
VOCABULARY = 128_000

# Rows, their length, and each k.
TOP_K = [
    (ITEMS // 32, 32, [1, 8, 32]),
    (ITEMS // 1024, 1024, [1, 8, 32, 256]),
    (ITEMS // 131072, 131072, [1, 8, 32, 256, 2048]),
    (1, ITEMS, [1, 32, 2048]),
    *((rows, VOCABULARY, [50]) for rows in (1, 16, 256)),
]

# The rows of segsort_users.
SORT = [(512, 2048), (512, 16384), (512, 65536), (1, 200_000), (16, 200_000), (1_300_000, 201)]
SORT += [(rows, 120_000) for rows in (1, 16, 256)]


def median_milliseconds(work: Callable[[], object]) -> float:
    """The median time between events around the work, after a first run."""
    times: list[float] = []
    for _ in range(16):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        work()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return statistics.median(times[1:])


def main() -> None:
    print("call,rows,length,k,torch_ms")
    for rows, length, ks in TOP_K:
        keys = torch.randn(rows, length, device="cuda")
        for k in ks:
            time = median_milliseconds(partial(torch.topk, keys, k, largest=False))
            print(f"topk,{rows},{length},{k},{time:.4f}")
    for rows, length in SORT:
        time = median_milliseconds(partial(torch.sort, torch.randn(rows, length, device="cuda"), stable=True))
        print(f"sort,{rows},{length},,{time:.4f}")


if __name__ == "__main__":
    main()
