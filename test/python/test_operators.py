import contextlib
import types

import numpy as np
import pytest
import segsort
from support import needs_gpu, same

needs_numba = pytest.mark.skipif(segsort.SIMULATED, reason="the simulator cannot run LTO-IR")


@pytest.mark.needs_kernels
def test_key_from_cpp(main):
    keys = main([-3, 2, -2, 1], "float16")
    same(segsort.sort(keys, key="int key(float x) { return x * x; }", key_dtype="int32"), [1, 2, -2, -3])


@pytest.mark.needs_kernels
def test_less_from_cpp(main):
    less = "__device__ bool less(auto a, auto b) { return a % 10 < b % 10; }"
    same(segsort.argsort(main([19, 21, 11, 5], "uint8"), less=less, descending=True), [0, 3, 1, 2])


@pytest.mark.parametrize(
    ("role", "source", "words"),
    [
        ("key", "float key(int x) { return x; }", "key must return int32_t, or set key_dtype"),
        ("less", "bool less(short a, int b) { return a < b; }", "less must take int32_t"),
        ("less", "bool less(int a, const unsigned& b) { return a < b; }", "less must take int32_t"),
        ("key", "int key(int x) {\n return missing; }", r"(?s)COMPILE.*code\[0\][:(]2.*missing"),
    ],
)
def test_faults_of_cpp(role, source, words):
    with pytest.raises(segsort.Error, match=words):
        segsort.Sorter("int32", archs=[90], **{role: source})


@pytest.mark.needs_kernels
@pytest.mark.parametrize("parameter", ["const auto& x", "const long long& x"])
def test_forms_of_cpp_compile(parameter):
    assert segsort.Sorter("int64", key=f"auto key({parameter}) {{ return -x; }}", archs=[90]).describe()["project"]


@needs_numba
def test_faults_of_python_functions():
    table = type("DeviceArray", (), {"__cuda_array_interface__": {}})()
    with pytest.raises(TypeError, match="refers to a device array"):
        segsort.Sorter("int32", key=lambda i: table[i], archs=[90])
    with pytest.raises(segsort.Error, match="Numba cannot compile key"):
        segsort.Sorter("float32", key=lambda x: open(x), archs=[90])
    with pytest.raises(TypeError, match="the result of key has dtype complex"):
        segsort.Sorter("float32", key=lambda x: x * 1j, archs=[90])


@needs_gpu
@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "float16", "float32", "float64"])
def test_python_functions(main, random, dtype):
    host = random.integers(-100, 100, (3, 20000)).astype(dtype)
    order = np.argsort(abs(host), kind="stable")
    same(segsort.argsort(main(host), key=abs), order)
    same(segsort.argsort(main(host), less=lambda a, b: abs(a) < abs(b)), order)


@needs_gpu
def test_narrow_results_of_python_functions(main):
    keys = main([5, -2, 4, -7], "int32")
    same(segsort.sort(keys, key=lambda x: x % 2 == 0), [5, -7, -2, 4])
    same(segsort.sort(keys, key=lambda x: -x, key_dtype="int8"), [5, 4, -2, -7])


def nearest_to(centre):
    return lambda x: abs(x - centre)


@needs_gpu
def test_a_closure_is_compiled_for_what_it_holds(main, no_more_builds):
    keys = main([0, 5, 9], "int32")
    same(segsort.sort(keys, key=nearest_to(8)), [9, 5, 0])
    same(segsort.sort(keys, key=nearest_to(4)), [5, 0, 9])
    no_more_builds()
    same(segsort.sort(keys, key=nearest_to(8)), [9, 5, 0])


@needs_numba
def test_no_function_keeps_an_old_value():
    cuda = pytest.importorskip("numba.cuda")
    settings = types.ModuleType("settings")

    def blob_for(key):
        return segsort.Sorter("int8", key=key, archs=[75]).blob

    def through_a_module(x):
        return abs(x - settings.centre)

    helper = cuda.jit(device=True)(through_a_module)
    settings.centre = 4
    before = blob_for(through_a_module)
    with contextlib.suppress(segsort.Error):  # Numba needs a driver for this
        blob_for(lambda x: helper(x))
    settings.centre = 8
    assert blob_for(through_a_module) != before
    with pytest.raises(ValueError, match="calls through_a_module, in which Numba keeps"):
        blob_for(lambda x: helper(x))
