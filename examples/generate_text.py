"""Samples text from GPT-2 with segsort's top-k in a compiled step, and checks that PyTorch's gives the same tokens.

It needs PyTorch and transformers. With no GPU it runs on the CPU.
"""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import segsort
import torch
import transformers

TopK = Callable[[torch.Tensor, int], Any]


def draw(topk: TopK, logits: torch.Tensor, k: int, chance: torch.Tensor) -> torch.Tensor:
    """One of each row's k likeliest tokens, for a chance between 0 and 1."""
    best, tokens = topk(logits, k)
    choice = (best.softmax(-1).cumsum(-1) < chance).sum(-1, keepdim=True)
    return tokens.gather(-1, choice.clamp(max=k - 1))


def generate(model: Any, tokens: torch.Tensor, topk: TopK, k: int, count: int) -> torch.Tensor:
    step = torch.compile(draw, fullgraph=True, backend="inductor" if tokens.is_cuda else "aot_eager")
    chances = torch.rand(count, len(tokens), 1, generator=torch.Generator().manual_seed(1)).to(tokens.device)
    with torch.no_grad():
        for chance in chances:
            logits = model(tokens).logits[:, -1]  # a slice, which is read where it lies
            tokens = torch.cat([tokens, step(topk, logits, k, chance)], -1)
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The fastest way to sort a million lists is")
    parser.add_argument("--model", default="openai-community/gpt2", help="a name at Hugging Face, or a folder")
    parser.add_argument("--tokens", type=int, default=30, help="how many to add")
    parser.add_argument("-k", type=int, default=40)
    arguments = parser.parse_args()

    device = "cuda" if segsort.is_available() else "cpu"
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model).to(device)
    prompt = tokenizer(arguments.prompt or tokenizer.bos_token, return_tensors="pt").input_ids.to(device)
    ours, theirs = (generate(model, prompt, topk, arguments.k, arguments.tokens) for topk in (segsort.topk, torch.topk))
    print(tokenizer.decode(ours[0]))
    if not torch.equal(ours, theirs):
        sys.exit(f"With torch.topk, which breaks ties in no fixed way:\n{tokenizer.decode(theirs[0])}")
    print("\ntorch.topk gives the same tokens.")


if __name__ == "__main__":
    main()
