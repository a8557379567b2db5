"""Times groups in any order, inverses and many quantiles beside the best way in PyTorch, and prints CSV.

A time is the wall clock's, from the call to the end of its work, so it has the host's time and any check.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import segsort
import torch
from time_python import to_the_end

Case = tuple[str, Callable[[], Any], list[Callable[[], Any]]]  # its name, our way, and the rivals


def ids_of(kind: str, items: int, groups: int) -> torch.Tensor:
    chances = torch.rand(items, device="cuda", dtype=torch.float64)
    ranks = chances * groups if kind == "even" else (groups + 1) ** chances - 1
    return torch.randperm(groups, device="cuda")[ranks.long().clamp(max=groups - 1)]


def narrowed(ids: torch.Tensor, groups: int) -> torch.Tensor:
    """PyTorch sorts narrow keys sooner."""
    return ids.to(torch.uint8 if groups < 256 else torch.int16 if groups < 32768 else torch.int32)


def group(ids: torch.Tensor, groups: int) -> tuple[torch.Tensor, torch.Tensor]:
    in_order, order = narrowed(ids, groups).sort(stable=True)
    return order, torch.searchsorted(in_order, torch.arange(groups + 1, device="cuda", dtype=in_order.dtype))


def by_two_sorts(keys: torch.Tensor, ids: torch.Tensor, groups: int) -> tuple[torch.Tensor, torch.Tensor]:
    """As PyG does it."""
    by_key = keys.argsort(stable=True)
    order, offsets = group(narrowed(ids, groups)[by_key], groups)
    return by_key[order], offsets


def by_joined_keys(keys: torch.Tensor, ids: torch.Tensor, groups: int) -> tuple[torch.Tensor, torch.Tensor]:
    """For keys that are not negative."""
    joined, order = (ids << 32 | keys.view(torch.int32)).sort(stable=True)
    return order, torch.searchsorted(joined, torch.arange(groups + 1, device="cuda") << 32)


def answer(question: str, sort: Callable[..., Any], keys: torch.Tensor, ids: torch.Tensor, groups: int) -> Any:
    order, offsets = sort(keys, ids, groups)
    if question == "median":
        return keys[order[(offsets[:-1] + offsets[1:] - 1).clamp(min=0) // 2]]
    if question == "top 3":
        positions = order[(offsets[1:, None] - torch.arange(1, 4, device="cuda")).clamp(min=0)]
        return keys[positions], positions
    places = torch.arange(1, len(keys) + 1, device="cuda")
    return torch.empty_like(order).scatter_(0, order, places) - offsets[ids]


def groupings() -> Iterator[Case]:
    for (items, groups), kind in product([(1 << 17, 128), (1 << 22, 128), (62_000_000, 2_000_000)], ("even", "zipf")):
        ids = ids_of(kind, items, groups)
        assert all(map(torch.equal, segsort.group(ids, groups), group(ids, groups)))
        for check in True, False:
            name = f"group of {items} {kind} ids in {groups}{'' if check else ' unchecked'}"
            yield name, partial(segsort.group, ids, groups, check=check), [partial(group, ids, groups)]


def questions() -> Iterator[Case]:
    for (items, groups), kind in product([(100_000, 1000), (1 << 26, 1000), (1 << 26, 1_000_000)], ("even", "zipf")):
        keys, ids = torch.rand(items, device="cuda"), ids_of(kind, items, groups)
        given: dict[str, Any] = {"groups": ids, "num_groups": groups}
        assert torch.equal(segsort.rank(keys, **given), answer("rank", by_two_sorts, keys, ids, groups))
        ways: dict[str, Callable[[], Any]] = {
            "median": partial(segsort.median, keys, method="lower", **given),
            "top 3": partial(segsort.topk, keys, 3, **given),
            "rank": partial(segsort.rank, keys, **given),
        }
        for question, ours in ways.items():
            rivals: list[Callable[[], Any]] = [
                partial(answer, question, sort, keys, ids, groups) for sort in (by_two_sorts, by_joined_keys)
            ]
            yield f"{question} of {items} in {groups} {kind} groups", ours, rivals


def inverses() -> Iterator[Case]:
    for items, kind in product((1 << 20, 1 << 25), ("even", "zipf", "distinct")):
        sparse = torch.randint(1 << 62, (items if kind == "distinct" else 50_000,), device="cuda")
        ids = sparse if kind == "distinct" else sparse[ids_of(kind, items, len(sparse))]
        ours, rival = partial(segsort.unique, ids, return_inverse=True), partial(torch.unique, ids, return_inverse=True)
        assert torch.equal(ours().inverse, rival()[1])
        yield f"inverse of {items} {kind} ids", ours, [rival]


def edge_lists() -> Iterator[Case]:
    def by_pairs(sources: torch.Tensor, targets: torch.Tensor, vertices: int) -> Any:
        pairs = torch.unique(sources.long() << 32 | targets)
        return pairs.int(), torch.searchsorted(pairs, torch.arange(vertices + 1, device="cuda") << 32)

    for (edges, vertices), kind in product([(1_200_000, 40_000), (62_000_000, 2_000_000)], ("even", "zipf")):
        sources, targets = ids_of(kind, edges, vertices).int(), ids_of(kind, edges, vertices).int()
        ours = partial(segsort.unique, targets, groups=sources, num_groups=vertices, dtype="int32")
        rival = partial(by_pairs, sources, targets, vertices)
        assert torch.equal(ours().values, rival()[0])
        yield f"lists of {edges} {kind} edges", ours, [rival]


def quantiles() -> Iterator[Case]:
    """The rival is our own sort."""
    for length in 8000, 100_000:
        keys, q = torch.randn((1 << 26) // length, length, device="cuda"), [i / 100 for i in range(101)]
        yield f"101 quantiles of {length}", partial(segsort.quantile, keys, q), [partial(segsort.sort, keys)]
        yield (
            f"weighted median of {length}",
            partial(segsort.median, keys, weights=keys.abs()),
            [partial(segsort.sort, keys)],
        )


def main() -> None:
    suites = {suite.__name__: suite for suite in (groupings, questions, inverses, edge_lists, quantiles)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=suites, default=list(suites))
    torch.manual_seed(1)
    print("case,segsort_us,rival_us,ratio")
    for suite in parser.parse_args().suites:
        for name, ours, rivals in suites[suite]():
            own, *theirs = to_the_end(ours, *rivals, runs=21)
            print(f"{name},{own:.0f},{min(theirs):.0f},{own / min(theirs):.2f}", flush=True)


if __name__ == "__main__":
    main()
