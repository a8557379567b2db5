"""Times PyTorch's own functions, and three programs that use them, with and without segsort.torch.accelerate().

The calls are drawn at random, and each is checked. Without accelerate(), the dispatcher holds nothing of segsort's.
"""

import argparse
import contextlib
import csv
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, fields
from itertools import product
from typing import Any

import torch
from segsort._binding import native
from segsort.torch import _accelerate
from sweep_torch import DTYPES, Case, draw, microseconds

# Of the keys, their axis and a k. Each gives a tensor, or keys and their positions.
FUNCTIONS: dict[str, Callable[[Any, int, int], Any]] = {
    "sort": lambda x, dim, _: x.sort(dim),
    "argsort": lambda x, dim, _: x.argsort(dim=dim, stable=True),
    "topk": lambda x, dim, k: x.topk(k, dim),
    "topk_unsorted": lambda x, dim, k: x.topk(k, dim, sorted=False),
    "kthvalue": lambda x, dim, k: x.kthvalue(k, dim),
    "median": lambda x, dim, _: x.median(dim),
    "nanmedian": lambda x, dim, _: x.nanmedian(dim),
    "whole_median": lambda x, _, __: x.median(),
    "quantile": lambda x, dim, k: x.quantile(k / x.shape[dim], dim),
    "unique": lambda x, _, __: x.unique(),
}


@dataclass
class Result(Case):
    dim: int
    is_served: bool
    accelerated_us: float
    torch_us: float
    is_right: bool

    @property
    def ratio(self) -> float:
        return self.accelerated_us / self.torch_us


@contextlib.contextmanager
def accelerated(only_wins: bool = True) -> Iterator[None]:
    with _accelerate._accelerate("cuda", only_wins):
        yield
    native.remove_gates()


def is_served(call: Callable[[], object]) -> bool:
    seen = []
    with accelerated():
        sys.setprofile(lambda frame, *_: seen.append(frame.f_code))
        call()
        sys.setprofile(None)
    return _accelerate._serve.__code__ in seen


def both(timer: Callable[[], float], rounds: int) -> tuple[float, float]:
    """With and without, in turn, so that a drift of the clocks is shared."""
    ours, theirs = [], []
    for _ in range(rounds):
        with accelerated():
            ours.append(timer())
        theirs.append(timer())
    return min(ours), min(theirs)


def is_allowed(case: Case) -> bool:
    return case.function != "quantile" or (case.dtype in ("float32", "float64") and case.length <= 2**24)


def is_right(case: Case, keys: Any, dim: int, found: Any, expected: Any) -> bool:
    """Of equal keys, any may be named."""
    if isinstance(expected, torch.Tensor):
        return bool(found.stride() == expected.stride() and found.equal(expected))
    if [one.stride() for one in found] != [one.stride() for one in expected]:
        return False
    values, indices, wanted = (one if one.ndim == 2 else one.unsqueeze(dim) for one in (*found, expected.values))
    if not keys.gather(dim, indices).equal(values):
        return False
    if case.function == "topk_unsorted":
        values, wanted = values.sort(dim).values, wanted.sort(dim).values
    return bool(values.equal(wanted))


def measure(case: Case) -> Result:
    dim = random.choice((0, 1, 1))
    keys, function = case.keys().movedim(1, dim).contiguous(), FUNCTIONS[case.function]

    def call() -> Any:
        return function(keys, dim, case.k)

    with accelerated():
        found = call()
    check = is_right(case, keys, dim, found, call())
    times = both(lambda: microseconds(call), 1)
    if times[0] > 1.05 * times[1]:  # the margin for a small call is as little as the host's noise
        times = both(lambda: microseconds(call), 5)
    return Result(case.function, case.dtype, case.rows, case.length, case.k, dim, is_served(call), *times, check)


def sweep(arguments: argparse.Namespace) -> bool:
    results: list[Result] = []
    end = time.perf_counter() + arguments.seconds
    while len(results) < arguments.cases and time.perf_counter() < end:
        if is_allowed(case := draw(arguments.functions, arguments.dtypes, arguments.most_bits)):
            results.append(measure(case))
    results.sort(key=lambda result: -result.ratio)

    header = [*[field.name for field in fields(Result)], "ratio"]
    rows: list[Any] = [
        [round(one, 2) if type(one) is float else one for one in (*astuple(each), each.ratio)] for each in results
    ]
    if arguments.csv:
        with open(arguments.csv, "w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    wrong = [row for row, result in zip(rows, results, strict=True) if not result.is_right]
    for row in [header, *rows[:15], *wrong[:15]]:
        print(*row, sep=",")
    print(f"{len(results)} calls: {len(wrong)} wrong, {sum(result.ratio > 1.1 for result in results)} over 1.1")
    for name in [*arguments.functions, "all"]:
        large = [one.ratio for one in results if name in (one.function, "all") and one.rows * one.length >= 2**20]
        if large:
            print(f"{name}: the geometric mean of {len(large)} ratios from 2^20 items is", end=" ")
            print(f"{statistics.geometric_mean(large):.2f}", flush=True)
    return not wrong


def generation(count: int = 32) -> Callable[[], object]:
    """So many prompts get 16 tokens each from a GPT-2 of two layers, by top-k and top-p sampling."""
    from transformers import GPT2Config, GPT2LMHeadModel

    model = GPT2LMHeadModel(GPT2Config(n_layer=2, n_head=4, n_embd=256)).to("cuda").eval()
    prompts = torch.randint(50000, (count, 8), device="cuda")
    options = {"do_sample": True, "top_k": 50, "top_p": 0.9, "min_new_tokens": 16, "max_new_tokens": 16}
    return lambda: model.generate(prompts, attention_mask=torch.ones_like(prompts), pad_token_id=50256, **options)


def large_generation() -> Callable[[], object]:
    return generation(512)


def neighbours() -> Callable[[], object]:
    """The 100 nearest of 262,144 vectors of 128 floats, for each of 1024 queries."""
    vectors, queries = torch.randn(2**18, 128, device="cuda"), torch.randn(1024, 128, device="cuda")
    return lambda: (queries @ vectors.T).topk(100)


def training() -> Callable[[], object]:
    """A step of a sparse autoencoder, which keeps 32 of 16,384 features for each of 4096 inputs."""
    encoder, decoder = torch.nn.Linear(256, 16384, device="cuda"), torch.nn.Linear(16384, 256, device="cuda")
    optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()])
    inputs = torch.randn(4096, 256, device="cuda")

    def step() -> None:
        features = encoder(inputs)
        values, indices = features.topk(32)
        outputs = decoder(torch.zeros_like(features).scatter(1, indices, values.relu()))
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(outputs, inputs).backward()
        optimizer.step()

    return step


PROGRAMS = {program.__name__: program for program in (generation, large_generation, neighbours, training)}


def time_program(name: str) -> None:
    run = PROGRAMS[name]()
    ours, theirs = both(lambda: microseconds(run), 5)
    print(f"{name}: {ours / 1000:.2f} ms with accelerate(), {theirs / 1000:.2f} ms without", flush=True)


def compile_kernels(arguments: argparse.Namespace) -> None:
    """Side by side, and while transformers is imported."""

    def first_call(case: Case) -> None:
        for dim in 0, 1:
            FUNCTIONS[case.function](case.keys(), dim, case.k)

    pairs = {*product(arguments.functions, arguments.dtypes), ("sort", "float32"), ("topk", "float32")}
    with accelerated(only_wins=False), ThreadPoolExecutor() as pool:
        calls = pool.map(first_call, filter(is_allowed, [Case(*pair, 4, 8, 2) for pair in pairs]))
        if "generation" in arguments.programs:
            from transformers import GPT2LMHeadModel  # noqa: F401
        list(calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", nargs="+", choices=list(FUNCTIONS), default=list(FUNCTIONS))
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=DTYPES)
    parser.add_argument("--programs", nargs="*", choices=list(PROGRAMS), default=list(PROGRAMS))
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=60, help="after which no more calls are drawn")
    parser.add_argument("--most-bits", type=int, default=26, help="of the count of items")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--csv", help="a file for every call's times")
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.set_float32_matmul_precision("high")

    compile_kernels(arguments)
    are_right = sweep(arguments)
    for name in arguments.programs:
        time_program(name)
    sys.exit(0 if are_right else 1)


if __name__ == "__main__":
    main()
