"""Times top-k beside a read of the keys and PyTorch, checks each result, and prints CSV in microseconds.

A time is the median replay of a CUDA graph of 20 calls on one input, so small inputs stay in the L2 cache.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cupy
import numpy as np
import segsort
import torch
from real_keys import KINDS, normal

CALLS = 20
ITEMS = 1 << 26
FLOATS = (torch.float32, torch.bfloat16)

# Rows, their length, and k: sampling and sparse attention, expert routing, and nearest neighbours.
SERVING = [(rows, length, k) for length in (32768, 131072) for k in (50, 2048) for rows in (1, 16, 64, 256, 1024)]
SERVING += [(16384, 256, 8), (4096, 4096, 32), (4096, 4096, 256), (65536, 1024, 32), (65536, 1024, 256)]
SERVING += [(100, 1_000_000, 100)]
SHAPES = list(dict.fromkeys((rows, length) for rows, length, _ in SERVING))

_READ = cupy.RawKernel(
    """extern "C" __global__ void read(const uint4* packets, long long count, unsigned* never) {
      unsigned sum = 0;
      #pragma unroll 4
      for (long long i = blockIdx.x * 256LL + threadIdx.x; i < count; i += gridDim.x * 256LL)
        sum += packets[i].x ^ packets[i].y ^ packets[i].z ^ packets[i].w;
      if (sum == 0x12345678) *never = sum;
    }""",
    "read",
)


@dataclass
class Case:
    name: str
    keys: torch.Tensor
    k: int
    by_position: bool = False
    offsets: torch.Tensor | None = None
    rival: str | None = "torch.topk"


def microseconds(work: Callable[[], object]) -> float:
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        graph.capture_begin()
        for _ in range(CALLS):
            work()
        graph.capture_end()
    times: list[float] = []
    while len(times) < 3 or (len(times) < 15 and sum(times) < 20):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return 1000 * statistics.median(times) / CALLS


def read(keys: torch.Tensor, never: torch.Tensor) -> None:
    packets = keys.nbytes // 16
    with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
        _READ(
            (min(packets // 512 + 1, 4096),),
            (256,),
            (np.uint64(keys.data_ptr()), np.int64(packets), np.uint64(never.data_ptr())),
        )


def expected_positions(case: Case) -> torch.Tensor:
    """By PyTorch's stable sort, and -1 where a segment has too few."""
    if case.offsets is None:
        best = case.keys.sort(stable=True, descending=True).indices[:, : case.k]
        return best.sort().values if case.by_position else best
    begins, lengths = case.offsets[:-1, None].long(), case.offsets.diff().long()
    order = case.keys.sort(stable=True, descending=True).indices
    order = order[torch.repeat_interleave(lengths)[order].sort(stable=True).indices]
    ranks = torch.arange(case.k, device="cuda")
    return (order[(begins + ranks).clamp(max=len(order) - 1)] - begins).masked_fill(ranks >= lengths[:, None], -1)


def measure(case: Case, with_rival: bool) -> bool:
    keys, k = case.keys, case.k
    shape = (len(keys) if case.offsets is None else len(case.offsets) - 1, k)
    out = keys.new_zeros(shape), torch.full(shape, -1, dtype=torch.int32, device="cuda")
    out_of_sort = (
        (torch.empty_like(keys), torch.empty_like(keys, dtype=torch.int32)) if case.rival == "segsort.sort" else None
    )
    rivals: dict[str, Callable[[], object]] = {
        "torch.topk": lambda: torch.topk(keys, k, sorted=not case.by_position),
        "torch.argmax": lambda: keys.argmax(-1),
        "segsort.sort": lambda: segsort.sort(keys, descending=True, return_indices=True, out=out_of_sort),
    }
    time = microseconds(lambda: segsort.topk(keys, k, offsets=case.offsets, by_position=case.by_position, out=out))
    expected = expected_positions(case)
    right = bool((out[1] == expected).all())
    if case.offsets is None:
        right &= bool((out[0].view(torch.uint8) == keys.gather(1, expected).view(torch.uint8)).all())
    written = int((expected >= 0).sum()) * (keys.itemsize + 4)
    never = torch.zeros(1, device="cuda")
    reading = microseconds(lambda: read(keys, never))
    rival = f"{case.rival},{microseconds(rivals[case.rival]):.1f}" if case.rival and with_rival else ","
    inputs = f"{case.name},{str(keys.dtype)[6:]},{shape[0]},{keys.numel() // shape[0]},{k}"
    figures = f"{time:.1f},{reading:.1f},{written / keys.nbytes:.3f},{rival}"
    print(f"{inputs},{figures},{'ok' if right else 'WRONG'}", flush=True)

    return right


def serving() -> Iterator[Case]:
    for dtype in FLOATS:
        for rows, length, k in SERVING:
            keys = normal((rows, length)).to(dtype)
            yield Case("sorted", keys, k)
            if k == 2048:
                yield Case("by_position", keys, k, by_position=True)
        for rows in (1, 4):
            yield Case("sorted", normal((rows, 50257)).to(dtype), 40)


def real_keys() -> Iterator[Case]:
    shapes = [
        (16384, 256, 8),
        (16384, 1000, 32),
        (2048, 8000, 32),
        (2048, 8000, 256),
        (1, 131072, 50),
        (1, 131072, 2048),
    ]
    for rows, length, k in [*shapes, (256, 32768, 50), (256, 32768, 2048), (1, ITEMS // 4, 32), (1, ITEMS // 4, 2048)]:
        for name, make in KINDS.items():
            yield Case(name, make((rows, length)), k, rival=None)


def ragged() -> Iterator[Case]:
    random = np.random.default_rng(1)
    draws = {
        f"{low}-{high}": random.integers(low, high + 1, ITEMS // low)
        for low, high in ((100, 300), (257, 512), (513, 1024), (1000, 4000), (4000, 9000))
    }
    draws["power"] = np.minimum(4 / (1 - random.random(ITEMS // 4)), 2**20).astype(np.int64)
    draws["32"], draws["one"] = np.full(ITEMS // 32, 32), np.array([ITEMS])
    keys = normal((1, ITEMS))[0]
    for name, lengths in draws.items():
        ends = np.cumsum(lengths)
        offsets = torch.from_numpy(np.concatenate([[0], ends[ends < ITEMS], [ITEMS]])).int().cuda()
        for k in (1, 8, 32) if name == "32" else (1, 8, 32, 256):
            yield Case(name, keys, k, offsets=offsets, rival=None)


def best_one() -> Iterator[Case]:
    for dtype in FLOATS:
        for shape in SHAPES:
            yield Case("sorted", normal(shape).to(dtype), 1, rival="torch.argmax")


def large_k() -> Iterator[Case]:
    for rows, length in SHAPES:
        keys = normal((rows, length))
        for k in (length // 8, length // 4, length * 2 // 5, length // 2, length):
            yield Case("sorted", keys, k, rival="segsort.sort")


def of_file(path: Path) -> Iterator[Case]:
    stored = np.load(path)
    logits = torch.from_numpy(stored.reshape(-1, stored.shape[-1]).astype(np.float32)).cuda()
    for dtype in FLOATS:
        for rows, k in ((1, 40), (4, 40), (64, 40), (1024, 40), (1, 2048), (1024, 2048)):
            keys = logits[torch.arange(rows, device="cuda") % len(logits)]
            for name, kind in ("normal", torch.randn_like(keys)), ("logits", keys), ("probabilities", keys.softmax(-1)):
                yield Case(name, kind.to(dtype), min(k, keys.shape[1]))


SUITES = {suite.__name__: suite for suite in (serving, real_keys, ragged, best_one, large_k)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="*", choices=list(SUITES), help="by default all, or with --logits none")
    parser.add_argument(
        "--logits", type=Path, metavar="FILE", help="a .npy file with a model's logits along its last axis"
    )
    parser.add_argument("--alone", action="store_true", help="do not time the rivals")
    arguments = parser.parse_args()
    names = arguments.suites or ([] if arguments.logits else SUITES)
    suites = [SUITES[name]() for name in names] + ([of_file(arguments.logits)] if arguments.logits else [])
    torch.manual_seed(1)
    print("case,keys,segments,mean_length,k,segsort_us,read_us,written_per_read,rival,rival_us,check")
    results = [measure(case, not arguments.alone) for suite in suites for case in suite]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
