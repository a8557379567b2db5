"""Times torch.sort on rows of f32, as the other benchmarks time segsort, and prints CSV."""

import statistics
from collections.abc import Callable
from functools import partial

import torch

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
    print("rows,length,torch_ms")
    for rows, length in SORT:
        time = median_milliseconds(partial(torch.sort, torch.randn(rows, length, device="cuda"), stable=True))
        print(f"{rows},{length},{time:.4f}")


if __name__ == "__main__":
    main()
