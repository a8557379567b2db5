"""What a new user meets: CPU arrays, a wait for the compiler, and the command."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import segsort
from support import needs_gpu, run_python, same, to_host


def test_cpu_arrays_need_no_variable_compiler_or_cache(tmp_path):
    ran = run_python(
        "import numpy, segsort; print(segsort.topk(numpy.array([1.0, 3.0, 2.0]), 2).indices)",
        SEGSORT_SIMULATOR="",
        SEGSORT_CUDA_PATH=str(tmp_path),
        SEGSORT_CACHE_DIR=str(tmp_path),
        PATH="",
    )
    assert (ran.stdout, ran.stderr) == ("[1 2]\n", "")
    assert not list(tmp_path.iterdir())


def test_an_eager_call_does_not_import_pytorchs_compiler():
    pytest.importorskip("torch")
    code = """
import sys, segsort.torch, torch
segsort.torch.accelerate()
segsort.topk(torch.zeros(3, requires_grad=True), 1).values.sum().backward()
print("torch._dynamo" in sys.modules)
"""
    assert run_python(code).stdout == "False\n"


def test_with_no_gpu_none_is_available_and_a_sorter_is_for_the_cpu():
    code = """
import pickle, numpy, segsort
sorter = pickle.loads(pickle.dumps(segsort.Sorter("float64")))
print(segsort.is_available(), sorter.describe()["backend"], sorter(numpy.array([2.0, 1.0])))
"""
    assert run_python(code, SEGSORT_SIMULATOR="", CUDA_VISIBLE_DEVICES="").stdout == "False host [1. 2.]\n"


@needs_gpu
def test_cpu_arrays_get_the_bits_of_gpu_arrays_beside_them(each, random):
    keys, sizes = random.normal(size=(5, 3000)).round(2).astype("float32"), np.int32([7, 0, 2000, 900])
    keys[0, ::50] = np.nan
    for function in segsort.sort, segsort.argsort, segsort.median, segsort.rank:
        on_gpu, on_cpu = function(each(keys), sizes=each(sizes)), [keys, sizes]
        if each.name == "torch":
            on_cpu = [each.module.from_numpy(array) for array in on_cpu]
        elif each.name == "jax":
            on_cpu = each.module.device_put(on_cpu, each.module.devices("cpu")[0])
        same(function(on_cpu[0], sizes=on_cpu[1]), to_host(on_gpu))


@needs_gpu
@pytest.mark.skipif(not Path(segsort.__file__).with_name("segsort-kernels").exists(), reason="no kernels are shipped")
def test_shipped_kernels_need_no_compiler_and_give_the_bits_of_the_cpu(tmp_path):
    pytest.importorskip("torch")
    code = """
import functools, itertools, segsort, torch
from torch.utils._pytree import tree_leaves, tree_map
torch.manual_seed(1)
functions = [segsort.sort, segsort.argsort, segsort.rank, segsort.unique]
functions.append(functools.partial(segsort.sort, return_indices=True))
calls = [functools.partial(one, descending=down) for one in functions for down in (False, True)]
calls += [functools.partial(segsort.topk, k=k, largest=down) for k in (5, 3000) for down in (False, True)]
for names in "float32 bfloat16 float16 float64 int8 uint8 int16 int32 int64 bool int8+float32 float64+int64".split():
    columns = tuple((torch.randn(400_000) * 20).round(decimals=1).to(getattr(torch, name)) for name in names.split("+"))
    keys = columns if "+" in names else columns[0]
    of_one = [] if "+" in names else [segsort.median, functools.partial(segsort.kthvalue, k=2, descending=True)]
    for call, offsets in itertools.product(calls + of_one, (None, torch.tensor([0, 9, 200, 5000, 17_000, 400_000]))):
        on_gpu = call(tree_map(torch.Tensor.cuda, keys), offsets=None if offsets is None else offsets.cuda())
        for found, expected in zip(tree_leaves(on_gpu), tree_leaves(call(keys, offsets=offsets)), strict=True):
            assert found.cpu().flatten().view(torch.uint8).equal(expected.flatten().view(torch.uint8)), (names, call)
"""
    ran = run_python(code, SEGSORT_CUDA_PATH=str(tmp_path), SEGSORT_CACHE_DIR=str(tmp_path))
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.parametrize(("seconds", "notices"), [(0, 0), (1.2, 1)])
def test_a_slow_build_is_logged_once(tmp_path, seconds, notices):
    compiler = tmp_path / "compiler"
    compiler.write_text(f"#!/bin/sh\nsleep {seconds}\nexit 1\n")
    compiler.chmod(0o755)
    code = """
import contextlib, logging, segsort
logging.basicConfig()
for dtype in "int8", "int16":
    with contextlib.suppress(segsort.Error):
        segsort.Sorter(dtype)
"""
    ran = run_python(code, SEGSORT_SIMULATOR="1", SEGSORT_SIM_CXX=str(compiler))
    assert ran.returncode == 0 and ran.stderr.count("WARNING:segsort:segsort is compiling") == notices


def test_the_command_reads_a_sorters_blob(tmp_path):
    (tmp_path / "blob").write_bytes(segsort.Sorter("uint16").blob)
    shown = subprocess.check_output([Path(sys.executable).with_name("segsort"), "inspect", tmp_path / "blob"])
    assert '"type": "u16"' in json.dumps(json.loads(shown))


def test_python_may_exit_while_a_daemon_thread_compiles():
    code = """
import threading, time, segsort
def warm_up():
    for dtype in "int8", "int16":
        segsort.Sorter(dtype, archs=[75])
threading.Thread(target=warm_up, daemon=True).start()
time.sleep(0.5)
"""
    ran = run_python(code, SEGSORT_SIMULATOR="", SEGSORT_CACHE_MAX_BYTES="0")
    assert (ran.returncode, ran.stderr) == (0, "")


def test_a_limit_on_files_does_not_stop_a_compile():
    code = """
import resource, segsort
resource.setrlimit(resource.RLIMIT_FSIZE, (50 << 20, 50 << 20))
segsort.Sorter("int8", archs=[75], key="not C++")
"""
    assert "SEGSORT_ERROR_COMPILE" in run_python(code, SEGSORT_SIMULATOR="").stderr


@pytest.mark.needs_kernels
def test_a_sorter_builds_what_its_function_needs(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SEGSORT_KERNELS_DIR", str(tmp_path_factory.mktemp("no_kernels")))
    for code in (
        "segsort.Sorter('float16', 'topk', archs=segsort.Sorter('int8').describe()['archs'])",
        "segsort.topk(__import__('cupy' if segsort.is_available() else 'numpy').zeros((2, 3), 'float16'), 1)",
    ):
        assert run_python(f"import segsort; {code}", SEGSORT_CACHE_DIR=str(tmp_path)).returncode == 0
        assert sum(file.read_bytes().startswith(b"\x89SEGSORT") for file in tmp_path.iterdir()) == 2
