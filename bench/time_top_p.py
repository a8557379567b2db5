"""Times top-p and sampling beside a read of the logits and a sort in PyTorch, and prints CSV in microseconds."""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import segsort
import torch
from real_keys import Shape, normal
from time_top_k import microseconds, read


def of_a_model(stored: torch.Tensor, shape: Shape) -> torch.Tensor:
    """Rows are repeated. A longer one repeats the later half of the vocabulary, less likely each time."""
    rows, tail = stored[torch.arange(shape[0]) % len(stored)], stored.shape[1] // 2
    parts = [rows] + [rows[:, tail:] - 1 - i for i in range(shape[1] // tail)]
    logits = torch.cat(parts, 1)[:, : shape[1]]
    return logits - logits.amax(1, keepdim=True) + 24


def by_sort(logits: torch.Tensor, p: float, k: int) -> torch.Tensor:
    best, tokens = logits.topk(k) if k else logits.sort(descending=True, stable=True)
    shares = best.float().softmax(-1)
    return torch.full_like(logits, -torch.inf).scatter_(
        1, tokens, best.masked_fill(shares.cumsum(-1) - shares >= p, -torch.inf)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logits", type=Path, metavar="FILE", help="a .npy file with rows of a model's logits")
    parser.add_argument("--rows", nargs="+", type=int, default=[1, 16, 64, 256, 1024])
    parser.add_argument("--lengths", nargs="+", type=int, default=[32000, 128256, 262144])
    parser.add_argument(
        "--dtypes", nargs="+", choices=["float32", "bfloat16", "float16"], default=["float32", "bfloat16"]
    )
    parser.add_argument("--alone", action="store_true", help="do not time PyTorch")
    arguments = parser.parse_args()
    torch.manual_seed(1)
    kinds: dict[str, Callable[[Shape], torch.Tensor]] = {
        "normal": normal,
        "equal": lambda shape: torch.zeros(shape, device="cuda"),
    }
    if arguments.logits:
        kinds["real"] = partial(of_a_model, torch.from_numpy(np.load(arguments.logits)).cuda().float())

    print("dtype,logits,rows,length,k,token_us,logits_us,probabilities_us,read_us,torch_us")
    for dtype, kind, *shape in product(arguments.dtypes, kinds, arguments.rows, arguments.lengths):
        logits = kinds[kind](tuple(shape)).to(getattr(torch, dtype))
        out, uniform = torch.empty_like(logits), torch.rand(len(logits), device="cuda")
        for k in 0, 50:
            calls = [
                partial(segsort.sample, logits, 0.9, k, uniform=uniform),
                partial(segsort.top_p, logits, 0.9, k, out=out),
                partial(segsort.top_p, logits, 0.9, k, probabilities=True, out=out),
                partial(read, logits, torch.zeros(1, device="cuda")),
                *([] if arguments.alone else [partial(by_sort, logits, 0.9, k)]),
            ]
            print(dtype, kind, *shape, k, *[f"{microseconds(call):.1f}" for call in calls], sep=",", flush=True)


if __name__ == "__main__":
    main()
