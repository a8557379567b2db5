"""Routes tokens to their best experts and lays each expert's tokens end to end, in a compiled step, and times that.

It needs PyTorch. With no GPU it runs on the CPU.
"""

import argparse

import segsort
import torch
from torch.utils.benchmark import Timer

# The experts' inputs, the weight of each, and where each expert's begin.
Dispatched = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def by_segsort(tokens: torch.Tensor, scores: torch.Tensor, k: int) -> Dispatched:
    best, experts = segsort.topk(scores, k)
    order, offsets = segsort.group(experts.flatten(), scores.shape[1])
    return tokens[order // k], best.softmax(-1).flatten()[order], offsets


def by_pytorch(tokens: torch.Tensor, scores: torch.Tensor, k: int) -> Dispatched:
    best, experts = scores.topk(k)
    experts, order = experts.flatten().to(torch.int16).sort(stable=True)
    offsets = torch.searchsorted(experts, torch.arange(scores.shape[1] + 1, dtype=torch.int16, device=scores.device))
    return tokens[order // k], best.softmax(-1).flatten()[order], offsets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=16384)
    parser.add_argument("--width", type=int, default=64, help="of a token")
    parser.add_argument("--experts", type=int, default=128)
    parser.add_argument("-k", type=int, default=8)
    arguments = parser.parse_args()

    device = "cuda" if segsort.is_available() else "cpu"
    tokens = torch.randn(arguments.tokens, arguments.width, device=device, dtype=torch.bfloat16)
    scores = torch.rand(arguments.tokens, arguments.experts, device=device).argsort().float()  # with no ties
    inputs = tokens, scores, arguments.k
    for route in by_segsort, by_pytorch:
        step = torch.compile(route, fullgraph=True, backend="inductor" if device == "cuda" else "aot_eager")
        torch.testing.assert_close(step(*inputs), by_pytorch(*inputs))
        seconds = Timer("step(*inputs)", globals={"step": step, "inputs": inputs}).blocked_autorange().median
        print(f"{route.__name__}: {1e6 * seconds:.0f} us")


if __name__ == "__main__":
    main()
