"""Samples text from GPT-2 by top-k and top-p in a compiled step, and checks that a sort in PyTorch gives the same.

It needs PyTorch and transformers. With no GPU it runs on the CPU.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import segsort
import torch
import transformers


def by_segsort(logits: torch.Tensor, chance: torch.Tensor, p: float, k: int) -> torch.Tensor:
    """A token for each row, for a chance between 0 and 1."""
    return segsort.sample(logits, p, k, uniform=chance).tokens


def by_pytorch(logits: torch.Tensor, chance: torch.Tensor, p: float, k: int) -> torch.Tensor:
    best, tokens = logits.sort(descending=True, stable=True)
    shares = best[:, : k or None].double().softmax(-1)
    sums = (shares * (shares.cumsum(-1) - shares < p)).cumsum(-1)
    return tokens.gather(-1, (sums <= chance[:, None] * sums[:, -1:]).sum(-1, keepdim=True))[:, 0]


def generate(model: Any, tokens: torch.Tensor, draw: Callable[..., torch.Tensor], count: int) -> torch.Tensor:
    step = torch.compile(draw, fullgraph=True, backend="inductor" if tokens.is_cuda else "aot_eager")
    chances = torch.rand(count, len(tokens), generator=torch.Generator().manual_seed(1)).to(tokens.device)
    with torch.no_grad():
        for chance in chances:
            logits = model(tokens).logits[:, -1]  # a slice, which is read where it lies
            tokens = torch.cat([tokens, step(logits, chance)[:, None]], -1)
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The fastest way to sort a million lists is")
    parser.add_argument("--model", default="openai-community/gpt2", help="a name at Hugging Face, or a folder")
    parser.add_argument("--tokens", type=int, default=30, help="how many to add")
    parser.add_argument("-k", type=int, default=40, help="0 for no limit")
    parser.add_argument("-p", type=float, default=0.9)
    arguments = parser.parse_args()

    device = "cuda" if segsort.is_available() else "cpu"
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model).to(device)
    prompt = tokenizer(arguments.prompt or tokenizer.bos_token, return_tensors="pt").input_ids.to(device)
    draws = [partial(draw, p=arguments.p, k=arguments.k) for draw in (by_segsort, by_pytorch)]
    ours, theirs = (generate(model, prompt, draw, arguments.tokens) for draw in draws)
    print(tokenizer.decode(ours[0]))
    if not torch.equal(ours, theirs):
        sys.exit(f"With a sort in PyTorch:\n{tokenizer.decode(theirs[0])}")
    print("\nA sort in PyTorch gives the same tokens.")


if __name__ == "__main__":
    main()
