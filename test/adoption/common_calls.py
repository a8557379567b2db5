"""Usage: common_calls.py CACHE SHIPPED. For shipped_calls_test.sh: the calls need just what is shipped."""

import contextlib
import itertools
import logging
import struct
import subprocess
import sys
from pathlib import Path

import jax
import numpy
import segsort
import torch
from segsort.torch import _accelerate

LARGE_K = 1025  # a smaller one takes only some of the same kernels


def attempt(function, *arguments, **options):
    with contextlib.suppress(segsort.Error, jax.errors.JaxRuntimeError):
        jax.block_until_ready(function(*arguments, **options))


def call_all(keys, offsets, name):
    for descending in False, True:
        for function in segsort.sort, segsort.argsort, segsort.rank, segsort.unique:
            attempt(function, keys, descending=descending, offsets=offsets)
        attempt(segsort.sort, keys, descending=descending, return_indices=True, offsets=offsets)
        attempt(segsort.topk, keys, LARGE_K, largest=descending, offsets=offsets)
        attempt(segsort.kthvalue, keys, 1, descending=descending, offsets=offsets)
    attempt(segsort.median, keys, offsets=offsets)
    attempt(segsort.quantile, keys, [0.1, 0.9], offsets=offsets)
    if name in ("float32", "bfloat16", "float16"):
        attempt(segsort.top_p, keys, 0.9, offsets=offsets)
        attempt(segsort.sample, keys, 0.9, seed=1, offsets=offsets)
    elif name in ("int32", "int64"):
        for count in 4, 2000:
            attempt(segsort.group, keys, count)


def call_torch(keys):
    with _accelerate._accelerate("cpu", only_wins=False):
        for function in torch.sort, torch.median, torch.nanmedian:
            function(keys)
            function(keys, 0)
        torch.topk(keys, LARGE_K), torch.kthvalue(keys, 1), torch.unique(keys)


def numbers_and_text(data, at, numbers):
    """The text that follows so many numbers, and where it ends."""
    (size,) = struct.unpack_from("<Q", data, at + 4 * numbers)
    start = at + 4 * numbers + 8
    return data[start : start + size], start + size


def digest_in_blob(blob):
    backend = struct.pack("<Q", 9) + b"simulator"
    return numbers_and_text(blob, blob.index(backend) + len(backend), 1)[0]


def digests_in_archive(archive):
    at = 8
    for _ in range(struct.unpack_from("<I", archive, 4)[0]):
        digest, at = numbers_and_text(archive, at, 0)
        yield digest


logging.disable()
jax.config.update("jax_platforms", "cpu")
IN_JAX = "float32", "bfloat16", "float16", "int32", "uint32"
IN_TORCH = "float32", "bfloat16", "float16", "float64", "int8", "uint8", "int16", "int32", "int64"
OTHERS = "bool", "uint16", "uint32", "uint64", "datetime64[s]"
for name, bounds in itertools.product(IN_TORCH + OTHERS, (None, "int32", "int64")):
    numbers, offsets = numpy.arange(LARGE_K), bounds and numpy.array([0, 1, 4], bounds)
    has_derivatives = "float" in name and not bounds
    if name in OTHERS:
        call_all(numbers.astype(name), offsets, name)
    else:
        keys = torch.tensor(numbers).to(getattr(torch, name))
        call_all(keys, bounds and torch.tensor(offsets), name)
        call_torch(keys)
        if has_derivatives:
            call_all(keys.requires_grad_(), None, name)
    if name in IN_JAX and bounds != "int64":
        keys = jax.numpy.asarray(numbers, name)
        call_all(keys, bounds and jax.numpy.asarray(offsets), name)
        if has_derivatives:
            attempt(jax.vjp, segsort.median, keys)

cache, shipped = map(Path, sys.argv[1:])
needed = {digest_in_blob(file.read_bytes()): file for file in cache.iterdir()}
offered = {digest: file.name for file in shipped.iterdir() for digest in digests_in_archive(file.read_bytes())}
for digest in needed.keys() - offered:
    subprocess.run([sys.executable, "-m", "segsort", "inspect", needed[digest]], check=True)
assert not needed.keys() - offered, "those are not shipped"
unused = [offered[digest] for digest in offered.keys() - needed]
assert not unused, sorted(unused)
