"""Rows of keys as programs make them, and the arrangements that are hard on a selection."""

from collections.abc import Callable

import torch

Shape = tuple[int, int]
LEAST_INT64 = torch.iinfo(torch.int64).min


def normal(shape: Shape) -> torch.Tensor:
    return torch.randn(shape, device="cuda")


def uniform(shape: Shape) -> torch.Tensor:
    return torch.rand(shape, device="cuda")


def integers(shape: Shape, low: int = LEAST_INT64, high: int = 2**63 - 1) -> torch.Tensor:
    return torch.randint(low, high, shape, device="cuda")


def positions(shape: Shape) -> torch.Tensor:
    return torch.arange(shape[1], device="cuda").expand(shape)


def some_in_each_row(shape: Shape, count: int) -> torch.Tensor:
    chosen = torch.zeros(shape, dtype=torch.bool, device="cuda")
    return chosen.scatter_(1, integers((shape[0], count), 0, shape[1]), True)


# Each kind of floats is compared with "normal", and each of integers with "random_i64".
KINDS: dict[str, Callable[[Shape], torch.Tensor]] = {
    "normal": normal,
    "one_nan": lambda shape: normal(shape).masked_fill(some_in_each_row(shape, 1), torch.nan),
    "outliers": lambda shape: normal(shape) * torch.where(some_in_each_row(shape, 4), 1e5, 1.0),
    "masked": lambda shape: normal(shape).masked_fill(uniform(shape) < 0.3, torch.finfo(torch.float32).min),
    "relu": lambda shape: normal(shape).relu(),
    "softmax": lambda shape: (4 * normal(shape)).softmax(-1),
    "power_law": lambda shape: (1 - uniform(shape)) ** -2,
    "clusters": lambda shape: 100 * integers(shape, -1, 2) + 1e-3 * normal(shape),
    "saturated": lambda shape: (8 * normal(shape)).tanh(),
    "many_clusters": lambda shape: normal((1, 30))[0][integers(shape, 0, 30)] + 1e-4 * normal(shape),
    "one_small_cluster": lambda shape: normal(shape) * torch.where(some_in_each_row(shape, 50), 1e-7, 1.0),
    "dropped_out": lambda shape: normal(shape) * (uniform(shape) < 0.7),
    "id_and_score": lambda shape: integers(shape, 0, 64) + 0.01 * uniform(shape),
    "cauchy": lambda shape: normal(shape) / normal(shape),
    "clipped": lambda shape: normal(shape).clamp(-1.5, 1.5),
    "mostly_zero": lambda shape: normal(shape).masked_fill(uniform(shape) < 0.99, 0),
    "causal": lambda shape: normal(shape).masked_fill(positions(shape) > integers((shape[0], 1), 0, shape[1]), -1e9),
    "ten_values": lambda shape: integers(shape, 0, 10).float(),
    "quantised": lambda shape: (40 * normal(shape)).round() / 40,
    "prices": lambda shape: (normal(shape) + 3).exp().round(decimals=2),
    "from_bf16": lambda shape: normal(shape).bfloat16().float(),
    "rising": lambda shape: normal(shape).sort(-1).values,
    "falling": lambda shape: normal(shape).sort(-1, descending=True).values,
    "constant": lambda shape: torch.ones(shape, device="cuda"),
    "interleaved": lambda shape: normal(shape) + 100 * (positions(shape) % 2),
    "interleaved_by_4": lambda shape: normal(shape) + 100 * (positions(shape) % 4),
    "nearly_all_inf": lambda shape: normal(shape).masked_fill(~some_in_each_row(shape, 5), -torch.inf),
    "random_i64": integers,
    "times_i64": lambda shape: (17 * 10**17 + integers(shape, 0, 10**14)).masked_fill(
        uniform(shape) < 0.02, LEAST_INT64
    ),
    "zipf_i64": lambda shape: ((1 - uniform(shape)) ** -5).clamp(max=2**62).long(),
    "pairs_i64": lambda shape: integers(shape, 0, 16) << 32 | integers(shape, 0, 1000),
    "triples_i64": lambda shape: integers(shape, 0, 20) << 42 | integers(shape, 0, 20) << 21 | integers(shape, 0, 20),
    "flags_i64": lambda shape: 1 << integers(shape, 0, 31) | 1 << integers(shape, 0, 31),
    "experts_i64": lambda shape: integers(shape, 0, 8),
    "hashed_zipf_i64": lambda shape: ((1 - uniform(shape)) ** -2).clamp(max=2e9).long() * 0x1E3779B97F4A7C15,
    "runs_i64": lambda shape: positions(shape) // 50,
}
