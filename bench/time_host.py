"""Times how long small calls hold the host, and steps of training, beside each library's own functions. Prints CSV.

Every call of a burst has rows of another length, as in ragged batches.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import cupy
import jax
import segsort
import torch

Call = Callable[[Any], object]
Row = tuple[str, str, list[float]]  # a case, its rival, and the microseconds of both

ROWS, K, BURST = 16, 8, 30


def in_bursts(inputs: list[Any], *calls: Call, rounds: int = 41, to_the_end: bool = False) -> list[float]:
    """A burst is too short to fill the GPU's queue. The calls take turns, since the host's speed drifts."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, its_times in zip(calls, times, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for one in inputs:
                call(one)
            if to_the_end:
                torch.cuda.synchronize()
            its_times.append((time.perf_counter() - start) / len(inputs))
    return [1e6 * statistics.median(its_times) for its_times in times]


def beside_rivals(inputs: list[Any], cases: list[tuple[str, Call, str, Call]]) -> Iterator[Row]:
    with ThreadPoolExecutor() as threads:  # their kernels compile side by side
        list(threads.map(lambda case: case[1](inputs[0]), cases))
    for name, ours, rival, theirs in cases:
        yield name, rival, in_bursts(inputs, ours, theirs)


class Batch(NamedTuple):
    rows: Any
    trained: Any
    hidden: Any  # the opposite of the mask
    mask: Any
    sliced: Any
    spaced: Any
    flat: Any
    offsets: Any
    sizes: Any
    ids: Any


def batch_of(length: int) -> Batch:
    rows, wide = torch.randn(ROWS, length, device="cuda"), torch.randn(ROWS, 2 * length, device="cuda")
    sizes = torch.full((ROWS,), length, device="cuda")
    segments = torch.arange(ROWS + 1, device="cuda") * length, sizes, torch.repeat_interleave(sizes)
    trained = rows.clone().requires_grad_()
    return Batch(rows, trained, rows < -1, rows >= -1, wide[:, :length], wide[:, ::2], rows.view(-1), *segments)


def in_torch() -> Iterator[Row]:
    functions: dict[str, tuple[Any, Any]] = {
        "topk": (partial(segsort.topk, k=K), partial(torch.topk, k=K)),
        "sort": (partial(segsort.sort, return_indices=True), torch.sort),
        "median": (segsort.median, torch.median),
        "lower median": (partial(segsort.median, method="lower"), torch.median),
    }
    cases: list[tuple[str, Call, str, Call]] = []
    for name, (ours, theirs) in functions.items():

        def add(case: str, field: str, dim: int = -1, name: str = name, ours: Any = ours, theirs: Any = theirs) -> None:
            def call(function: Any, batch: Batch) -> object:
                return function(getattr(batch, field), dim=dim)

            cases.append((name + case, partial(call, ours), "torch." + name.split()[-1], partial(call, theirs)))

        add("", "rows")
        add(" along axis 0", "rows", 0)
        add(" of a slice", "sliced")
        add(" of every other column", "spaced")
        add(" with a gradient", "trained")
        masked = partial(lambda f, batch: f(batch.rows, mask=batch.mask), ours)
        filled = partial(lambda f, batch: f(batch.rows.masked_fill(batch.hidden, -torch.inf), dim=-1), theirs)
        cases.append((f"{name} with a mask", masked, "masked_fill and torch." + name.split()[-1], filled))

    sort = partial(segsort.sort, return_indices=True, check=False)
    by_segments: dict[str, Call] = {
        "offsets": lambda batch: sort(batch.flat, offsets=batch.offsets),
        "sizes": lambda batch: sort(batch.flat, sizes=batch.sizes),
        "ids": lambda batch: sort(batch.flat, segment_ids=batch.ids, num_segments=ROWS),
        "lengths": lambda batch: sort(batch.rows, lengths=batch.sizes),
        "offsets and their check": lambda batch: sort(batch.flat, offsets=batch.offsets, check=True),
    }
    cases += [
        (f"sort with {form}", call, "torch.sort", lambda batch: torch.sort(batch.rows))
        for form, call in by_segments.items()
    ]

    ones = torch.ones(ROWS, K, device="cuda")

    def both_ways(topk: Any, batch: Batch) -> object:
        return torch.autograd.grad(topk(batch.trained, K).values, batch.trained, ones)

    cases.append(
        ("topk forward and backward", partial(both_ways, segsort.topk), "torch.topk", partial(both_ways, torch.topk))
    )
    yield from beside_rivals([batch_of(128 + i) for i in range(BURST)], cases)


def in_cupy_and_jax() -> Iterator[Row]:
    """JAX compiles for each shape, so its rows have only a few lengths."""
    rows = [torch.randn(ROWS, 128 + i, device="cuda") for i in range(BURST)]
    yield from beside_rivals(
        [cupy.from_dlpack(one) for one in rows],
        [
            ("sort in CuPy", segsort.sort, "cupy.sort", cupy.sort),
            (
                "argsort in CuPy along axis 0",
                partial(segsort.argsort, axis=0),
                "cupy.argsort",
                partial(cupy.argsort, axis=0),
            ),
            ("median in CuPy", segsort.median, "cupy.median", partial(cupy.median, axis=-1)),
        ],
    )
    ours, theirs = partial(segsort.topk, k=K), partial(jax.lax.top_k, k=K)
    yield from beside_rivals(
        [jax.numpy.from_dlpack(one) for one in rows[:2]] * (BURST // 2),
        [
            ("topk in JAX", ours, "jax.lax.top_k", theirs),
            ("topk in jax.jit", jax.jit(ours), "jax.lax.top_k", jax.jit(theirs)),
            ("sort in JAX", segsort.sort, "jax.numpy.sort", jax.numpy.sort),
        ],
    )


def route(topk: Any, sort: Any, logits: Any) -> object:
    weights, experts = topk(logits.softmax(-1), K)
    experts, order = sort(experts.flatten())
    offsets = torch.searchsorted(experts, torch.arange(logits.shape[-1] + 1, device="cuda"))
    return (weights / weights.sum(-1, keepdim=True)).flatten()[order], order // K, offsets


def list_mle(by_label: Any, batch: tuple[Any, Any, Any]) -> object:
    """Its lists are padded rows."""
    labels, scores, lengths = batch
    is_padding = torch.arange(labels.shape[-1], device="cuda") >= lengths[:, None]
    ordered = by_label(labels, scores, lengths, is_padding).masked_fill(is_padding, -1e9)
    loss = (ordered.flip(-1).logcumsumexp(-1).flip(-1) - ordered).masked_fill(is_padding, 0).sum()
    return torch.autograd.grad(loss, scores)


def sliced_wasserstein(sort: Any, batch: tuple[Any, Any, Any]) -> object:
    points, targets, directions = batch
    with torch.autocast("cuda", torch.bfloat16):
        loss = (sort(points @ directions) - sort(targets @ directions)).square().mean()
    return torch.autograd.grad(loss, points)


def steps() -> Iterator[Row]:
    ours = partial(route, segsort.topk, partial(segsort.sort, return_indices=True))
    theirs = partial(route, torch.topk, partial(torch.sort, stable=True))
    compiled = [torch.compile(step, fullgraph=True, dynamic=False) for step in (ours, theirs)]
    yield (
        "compiled routing of 16 tokens",
        "PyTorch",
        in_bursts([torch.randn(ROWS, 128, device="cuda")] * BURST, *compiled),
    )

    def by_segsort(labels: Any, scores: Any, lengths: Any, _: Any) -> Any:
        return segsort.sort(labels, values=scores, lengths=lengths, descending=True)[1]

    def by_torch(labels: Any, scores: Any, _: Any, is_padding: Any) -> Any:
        return scores.gather(-1, labels.masked_fill(is_padding, -torch.inf).sort(descending=True, stable=True).indices)

    def random(*shape: int) -> Any:
        return torch.randn(shape, device="cuda")

    lists = [
        (random(8192, n), random(8192, n).requires_grad_(), torch.randint(n // 2, n + 1, (8192,), device="cuda"))
        for n in range(998, 1003)
    ]
    yield (
        "ListMLE on 8192 x 1000",
        "PyTorch",
        in_bursts(lists, partial(list_mle, by_segsort), partial(list_mle, by_torch), rounds=9, to_the_end=True),
    )

    clouds = [(random(n, 64).requires_grad_(), random(n, 64), random(64, 512)) for n in range(16380, 16385)]
    distances = (
        partial(sliced_wasserstein, partial(segsort.sort, axis=0)),
        partial(sliced_wasserstein, lambda x: x.sort(0).values),
    )
    yield "sliced Wasserstein on 16384 x 512", "PyTorch", in_bursts(clouds, *distances, rounds=9, to_the_end=True)


SUITES = {suite.__name__: suite for suite in (in_torch, in_cupy_and_jax, steps)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="*", choices=list(SUITES), default=list(SUITES))
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    print("case,segsort_us,rival,rival_us,ratio")
    for name in parser.parse_args().suites:
        for case, rival, (ours, theirs) in SUITES[name]():
            print(f"{case},{ours:.1f},{rival},{theirs:.1f},{ours / theirs:.2f}", flush=True)


if __name__ == "__main__":
    main()
