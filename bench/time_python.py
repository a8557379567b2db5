"""Times the Python package inside PyTorch, CuPy and JAX, beside what a user would do without it, and prints CSV."""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import jax
import segsort
import torch
from time_top_k import SERVING, microseconds

Call = Callable[[], object]
Row = tuple[str, str, list[float]]  # a case, its rival, and the microseconds of both


def on_the_host(*calls: Call, runs: int = 1001) -> list[float]:
    """How long each call holds the host, with the GPU idle before it. They take turns, since its speed drifts."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(runs):
        for call, its_times in zip(calls, times, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            call()
            its_times.append(time.perf_counter() - start)
    return [1e6 * statistics.median(its_times) for its_times in times]


def to_the_end(*calls: Call, runs: int = 501) -> list[float]:
    def awaited(call: Call) -> None:
        call()
        torch.cuda.synchronize()

    return on_the_host(*(partial(awaited, call) for call in calls), runs=runs)


def sample(topk: Any, logits: torch.Tensor) -> torch.Tensor:
    best, tokens = topk(logits, 50)
    return tokens.gather(-1, torch.multinomial(best.softmax(-1), 1))


def route(topk: Any, scores: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    weights, experts = topk(scores.softmax(-1), 8)
    return weights / weights.sum(-1, keepdim=True), experts


def compiled() -> Iterator[Row]:
    def beside_torch(name: str, step: Any, mode: str, run: Callable[[Any], object]) -> Row:
        torch.compiler.reset()
        step = step if mode == "eager" else torch.compile(step, fullgraph=True, dynamic=False, mode=mode)
        calls = [partial(run, partial(step, topk)) for topk in (segsort.topk, torch.topk)]
        return f"{name} ({mode})", "torch.topk", to_the_end(*calls)

    def backward(scores: torch.Tensor, upstream: torch.Tensor, step: Any) -> object:
        return torch.autograd.grad(step(scores)[0], scores, upstream)

    for mode in "eager", "default", "reduce-overhead":
        for rows in 1, 64:
            logits = torch.randn(rows, 128256, device="cuda")
            yield beside_torch(f"sampling {rows} rows", sample, mode, partial(lambda x, step: step(x), logits))
        for rows in 16384, 65536:
            scores = torch.randn(rows, 256, device="cuda", requires_grad=True)
            run = partial(backward, scores, torch.randn(rows, 8, device="cuda"))
            yield beside_torch(f"routing {rows} rows", route, mode, run)


def in_jax() -> Iterator[Row]:
    """A program has several calls, so that its own start counts little."""
    calls = 8

    def program(topk: Any, shape: tuple[int, int], k: int, dtype: str) -> Any:
        inputs = [jax.ShapeDtypeStruct(shape, dtype)] * calls
        return jax.jit(lambda all_keys: [tuple(topk(keys, k)) for keys in all_keys]).lower(inputs).compile()

    def finish(program: Any, inputs: list[Any]) -> None:
        jax.block_until_ready(program(inputs))

    cases = [((rows, length), k, dtype) for dtype in ("float32", "bfloat16") for rows, length, k in SERVING]
    with ThreadPoolExecutor() as threads:
        programs = list(threads.map(lambda case: [program(f, *case) for f in (segsort.topk, jax.lax.top_k)], cases))
    for (shape, k, dtype), (ours, theirs) in zip(cases, programs, strict=True):
        keys = torch.randn(shape, device="cuda").to(getattr(torch, dtype))
        inputs = [jax.numpy.from_dlpack(keys)] * calls
        assert (ours(inputs)[0][0] == theirs(inputs)[0][0]).all()
        name = f"{dtype} {shape[0]} x {shape[1]} top {k}"
        times = on_the_host(partial(finish, ours, inputs), partial(finish, theirs, inputs), runs=3)
        yield name, "jax.lax.top_k", [one / calls for one in times]


def layouts() -> Iterator[Row]:
    for rows, length in (64, 50257), (256, 128256), (65536, 1000), (262144, 200):
        strided = torch.randn(rows, length + 47, device="cuda")[:, :length]
        for name, call in ("topk", partial(segsort.topk, k=32)), ("sort", partial(segsort.sort, return_indices=True)):
            times = [microseconds(partial(call, keys)) for keys in (strided, strided.contiguous())]
            yield f"{name} of {rows} x {length} strided", "dense", times

    for rows, length in (3000, 5000), (3001, 5001):
        table = torch.randn(rows, length, device="cuda")
        calls = partial(segsort.sort, table, 0, return_indices=True), partial(torch.sort, table, 0)
        yield f"{rows} x {length} along axis 0", "torch.sort", [microseconds(one) for one in calls]
        yield f"{rows} x {length} along axis 0 with the host's time", "torch.sort", to_the_end(*calls, runs=101)

    keys = torch.randn(32_000_000, device="cuda")
    offsets, out = torch.arange(0, len(keys) + 1, 32, device="cuda"), torch.empty_like(keys)
    sort = partial(segsort.sort, keys, offsets=offsets, check=False)
    yield "a million segments", "with out", [microseconds(sort), microseconds(partial(sort, out=out))]


def checks_and_masks() -> Iterator[Row]:
    keys = torch.randn(32_000_000, device="cuda")
    offsets = torch.arange(0, len(keys) + 1, 32, device="cuda")
    forms: dict[str, dict[str, Any]] = {
        "offsets": {"offsets": offsets},
        "pairs": {"offsets": (offsets[:-1].clone(), offsets[1:].clone())},
        "sizes": {"sizes": offsets.diff()},
        "ids": {"segment_ids": torch.repeat_interleave(offsets.diff()).int(), "num_segments": len(offsets) - 1},
    }
    for name, segments in forms.items():
        calls = [partial(segsort.sort, keys, check=check, **segments) for check in (True, False)]
        yield f"a million segments as {name}", "check=False", to_the_end(*calls)

    for dtype, allowed in product((torch.float32, torch.bfloat16), (0.9, 0.01)):
        logits = torch.randn(256, 131072, device="cuda").to(dtype)
        calls = [partial(segsort.topk, logits, 50, mask=mask) for mask in (torch.rand_like(logits) < allowed, None)]
        name = f"top 50 of 256 x 131072 {dtype} with a mask that allows {allowed}"
        yield name, "no mask", [microseconds(call) for call in calls]
        yield f"{name} with the host's time", "no mask", to_the_end(*calls)


def wide_values() -> Iterator[Row]:
    """Each array of values has 1 GiB, and is declared as single bytes."""

    def copy(*arrays: torch.Tensor) -> object:
        return [array.view(torch.int32).neg() for array in arrays]  # in a graph, a kernel is quicker than a memcpy

    for width in 12, 24, 40, 192:
        for length in 32, 1000, 8000, 100_000:
            keys = torch.randn(2**30 // width // length, length, device="cuda")
            values = torch.zeros((*keys.shape, width), dtype=torch.uint8, device="cuda")
            calls = partial(segsort.sort, keys, values=values), partial(copy, keys, values)
            yield f"rows of {length} with {width} bytes", "a copy", [microseconds(call) for call in calls]


SUITES = {suite.__name__: suite for suite in (layouts, checks_and_masks, wide_values, compiled, in_jax)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="*", choices=list(SUITES), default=list(SUITES))
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    print("case,segsort_us,rival,rival_us")
    for name in parser.parse_args().suites:
        for case, rival, (ours, theirs) in SUITES[name]():
            print(f"{case},{ours:.1f},{rival},{theirs:.1f}", flush=True)


if __name__ == "__main__":
    main()
