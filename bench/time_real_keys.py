"""Times argsort to i32 on real keys, as a multiple of random ones of the same dtype, checks it, and prints CSV."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import segsort
import torch
from real_keys import KINDS, Shape, integers, normal
from time_top_k import microseconds


def keys_in(path: Path) -> Callable[[Shape], torch.Tensor]:
    """The file's keys in their order, repeated as often as a shape needs."""
    stored = np.load(path)
    if stored.dtype.kind not in "iuf" or stored.size == 0:
        raise ValueError(f"it has {stored.size} items of {stored.dtype}, and must have integers or floats")
    native = stored.astype(stored.dtype.newbyteorder("="))
    return lambda shape: torch.from_numpy(np.resize(native, shape)).cuda()


def random_like(keys: torch.Tensor) -> torch.Tensor:
    shape = (len(keys), keys.shape[1])
    return (normal(shape) if keys.is_floating_point() else integers(shape)).to(keys.dtype)


def measure(name: str, keys: torch.Tensor) -> bool:
    out = torch.empty_like(keys, dtype=torch.int32)
    random = random_like(keys)
    at_random = microseconds(lambda: segsort.argsort(random, out=out))
    time = microseconds(lambda: segsort.argsort(keys, out=out))
    is_right = bool(torch.equal(out.long(), keys.argsort(stable=True)))
    figures = f"{time:.1f},{time / at_random:.2f},{'ok' if is_right else 'WRONG'}"
    print(f"{name},{str(keys.dtype)[6:]},{keys.shape[1]},{figures}", flush=True)
    return is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="*", choices=list(KINDS), help="by default all, or with --file none")
    parser.add_argument("--file", type=Path, help="a .npy file of keys, which are cut into rows of each length")
    parser.add_argument("--lengths", nargs="*", type=int, default=[200, 1000, 8000, 100_000])
    parser.add_argument("--items", type=int, default=1 << 26)
    arguments = parser.parse_args()
    kinds = {name: KINDS[name] for name in arguments.kinds or ([] if arguments.file else KINDS)}
    try:
        kinds |= {"file": keys_in(arguments.file)} if arguments.file else {}
    except (OSError, ValueError) as error:
        parser.error(f"{arguments.file} cannot be used: {error}")
    if not all(0 < length <= arguments.items for length in arguments.lengths):
        parser.error("each of --lengths must be from 1 to --items")

    torch.manual_seed(1)
    print("keys,dtype,length,segsort_us,times_random,check")
    shapes = [(arguments.items // length, length) for length in arguments.lengths]
    results = [measure(name, make(shape)) for shape in shapes for name, make in kinds.items()]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
