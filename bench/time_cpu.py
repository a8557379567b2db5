"""Times CPU tensors beside PyTorch's own functions on one thread, and prints CSV. It needs no GPU."""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import segsort
import torch

SHAPES = (16, 128), (32768, 32), (1024, 1024), (8, 131072), (1, 1 << 20)


def microseconds(call: Callable[[], Any]) -> float:
    count = max(1, int(0.02 / timeit.timeit(call, number=1)))
    return 1e6 * min(timeit.repeat(call, number=count, repeat=3)) / count


def cases(keys: Any) -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
    half = keys.shape[-1] // 2
    found: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "sort": (partial(segsort.sort, keys, return_indices=True), partial(torch.sort, keys, stable=True)),
        "sort along axis 0": (partial(segsort.sort, keys, 0, return_indices=True), partial(torch.sort, keys, 0)),
        "top 8": (partial(segsort.topk, keys, 8), partial(torch.topk, keys, 8)),
        "top half": (partial(segsort.topk, keys, half), partial(torch.topk, keys, half)),
        "median": (partial(segsort.median, keys, method="lower"), partial(torch.median, keys, -1)),
        "unique": (partial(segsort.unique, keys, None), partial(torch.unique, keys, return_counts=True)),
    }
    if keys.dtype == torch.float32:
        found["quantile"] = partial(segsort.quantile, keys, 0.9), partial(torch.quantile, keys, 0.9, -1)
    return found


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    print("call,dtype,rows,length,segsort_us,torch_us,ratio")
    for rows, length in SHAPES:
        normal = torch.randn(rows, length)
        for dtype, keys in ("f32", normal), ("bf16", normal.bfloat16()), ("i64", (normal * 1e4).long()):
            for name, calls in cases(keys).items():
                ours, theirs = map(microseconds, calls)
                print(f"{name},{dtype},{rows},{length},{ours:.1f},{theirs:.1f},{ours / theirs:.2f}", flush=True)


if __name__ == "__main__":
    main()
