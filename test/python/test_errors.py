import numpy as np
import pytest
import segsort
from support import ON_GPU, run_python, same


def ints(make, *values):
    return make(values, "int32")


BAD_CALLS = [
    (TypeError, "keys is a list", lambda a, x: segsort.sort([1, 2])),
    (TypeError, "keys has dtype complex64", lambda a, x: segsort.sort(a([1], "complex64"))),
    (ValueError, r"keys has shape \(\)", lambda a, x: segsort.sort(a(1, "float32"), sizes=a([1], "int32"))),
    (ValueError, "axis is 2", lambda a, x: segsort.sort(x.reshape(2, 2), axis=2)),
    (TypeError, "axis is a float", lambda a, x: segsort.sort(x, axis=-1.0)),
    (ValueError, "axis is 0, and dim is 1", lambda a, x: segsort.sort(x.reshape(2, 2), 0, dim=1)),
    (ValueError, "origin is 'up'", lambda a, x: segsort.argsort(x, origin="up")),
    (TypeError, "unexpected keyword argument 'reverse'", lambda a, x: segsort.sort(x, reverse=True)),
    (ValueError, "nans is 'up'", lambda a, x: segsort.sort(x, nans="up")),
    (ValueError, "nulls is 'up'", lambda a, x: segsort.sort(x, nulls="up")),
    (TypeError, "offsets is a list", lambda a, x: segsort.sort(x, offsets=[0, 4])),
    (TypeError, "offsets has dtype float32", lambda a, x: segsort.sort(x, offsets=x)),
    (ValueError, "offsets has shape", lambda a, x: segsort.sort(x, offsets=ints(a))),
    (ValueError, "offsets has shape", lambda a, x: segsort.sort(x, offsets=(ints(a, 0), ints(a, 1, 2)))),
    (TypeError, r"offsets\[1\] has dtype", lambda a, x: segsort.sort(x, offsets=(ints(a, 0), a([1], "int64")))),
    (ValueError, "offsets has shape", lambda a, x: segsort.sort(x, offsets=ints(a, [0, 4]))),
    (ValueError, "offsets and sizes", lambda a, x: segsort.sort(x, offsets=ints(a, 0, 4), sizes=ints(a, 4))),
    (ValueError, "segment_ids has shape", lambda a, x: segsort.sort(x, segment_ids=ints(a, 0, 1))),
    (ValueError, "num_segments needs", lambda a, x: segsort.sort(x, sizes=ints(a, 4), num_segments=1)),
    (ValueError, "max_length needs offsets", lambda a, x: segsort.sort(x, max_length=4)),
    (ValueError, "max_length is -1", lambda a, x: segsort.sort(x, offsets=ints(a, 0, 4), max_length=-1)),
    (ValueError, "values has shape", lambda a, x: segsort.sort(x, values=x[:3])),
    (segsort.Error, "item of values is 400", lambda a, x: segsort.Sorter("int8", values_dtype=("float32", 100))),
    (TypeError, "mask has dtype uint8", lambda a, x: segsort.sort(x, mask=a([1, 1, 1, 1], "uint8"))),
    (ValueError, "mask has shape", lambda a, x: segsort.sort(x, mask=a([1, 0], "bool"))),
    (ValueError, "mask has 8 bits", lambda a, x: segsort.sort(x, mask=segsort.Bitmap(a([1], "uint8"), 5))),
    (segsort.Error, "length of mask is 9", lambda a, x: segsort.sort(x, mask=[x > 0] * 9)),
    (TypeError, "out has dtype int32", lambda a, x: segsort.sort(x, out=ints(a, 0, 0, 0, 0))),
    (ValueError, "out has shape", lambda a, x: segsort.sort(x, out=x[:3])),
    (ValueError, "out has 2 arrays", lambda a, x: segsort.sort(x, out=(x, x))),
    (ValueError, "out has the same memory twice", lambda a, x: segsort.sort(x, values=x, out=(x, x))),
    (TypeError, "dtype is int16", lambda a, x: segsort.argsort(x, dtype="int16")),
    (ValueError, "k is 5", lambda a, x: segsort.topk(x, 5)),
    (ValueError, "k is -1", lambda a, x: segsort.topk(x, -1)),
    (TypeError, "k is a float", lambda a, x: segsort.topk(x, 1.0)),
    (ValueError, "k_per_segment has shape", lambda a, x: segsort.topk(x, 1, k_per_segment=ints(a, 1, 1))),
    (TypeError, "descending is 'asc'", lambda a, x: segsort.sort(x, descending="asc")),
    (TypeError, "descending is 'desc'", lambda a, x: segsort.sort((x, x), descending=(True, "desc"))),
    (TypeError, "descending is 'no'", lambda a, x: segsort.Sorter("float32", descending="no")),
    (TypeError, "largest is 'min'", lambda a, x: segsort.topk(x, 1, largest="min")),
    (TypeError, "by_position is 'no'", lambda a, x: segsort.topk(x, 1, by_position="no")),
    (TypeError, "check is 'no'", lambda a, x: segsort.sort(x, offsets=ints(a, 0, 4), check="no")),
    (TypeError, "return_indices is 'no'", lambda a, x: segsort.sort(x, return_indices="no")),
    (TypeError, "keepdims is 'no'", lambda a, x: segsort.median(x, keepdims="no")),
    (TypeError, "key is a int", lambda a, x: segsort.sort(x, key=1)),
    (ValueError, "neither key nor nans", lambda a, x: segsort.sort(x, key="", less="")),
    (ValueError, "key_dtype needs key", lambda a, x: segsort.sort(x, key_dtype="int32")),
]


@pytest.mark.parametrize(("error", "words", "call"), BAD_CALLS, ids=[words for _, words, _ in BAD_CALLS])
def test_a_wrong_argument_is_named(main, error, words, call):
    keys = main([4, 3, 2, 1], "float32")
    with pytest.raises(error, match=words):
        call(main, keys)
    same(keys, [4, 3, 2, 1])


@pytest.mark.parametrize(
    ("begins", "ends", "words"),
    [
        ([0, 2], [2, 5], r"segment 1 \[2, 5\), which is outside the 4 items"),
        ([-1], [2], "segment 0 .* is outside"),
        ([2, 1, 0], [4, 1, 3], "segment 2 .* overlaps another"),
        ([0], [4], "segment 0 .* longer than max_length"),
    ],
)
def test_bad_offsets_raise_before_anything_is_written(main, begins, ends, words):
    keys = main([4, 3, 2, 1], "float32")
    with pytest.raises(ValueError, match=f"offsets makes {words}"):
        segsort.sort(keys, offsets=(ints(main, *begins), ints(main, *ends)), max_length=3, out=keys)
    same(keys, [4, 3, 2, 1])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sizes": [3, -1, 2]}, "sizes has -1 for segment 1"),
        ({"sizes": [3, 2]}, "sizes makes segment 1 .* is outside the 4 items"),
        ({"sizes": [2**31 - 1, 2**31 - 1, 4]}, "sizes makes segment 0 .* is outside"),
        ({"segment_ids": [0, 1, 0, 1]}, "segment_ids falls from 1 to 0 at item 2"),
        ({"segment_ids": [-1, 0, 0, 1]}, "segment_ids has -1 at item 0"),
        ({"segment_ids": [0, 0, 0, 0]}, "segment_ids makes segment 0 .* longer than max_length"),
    ],
)
def test_bad_sizes_and_ids_raise(each, options, words):
    arrays = {name: each(numbers, "int32") for name, numbers in options.items()}
    with pytest.raises(ValueError, match=words):
        segsort.sort(each([4, 3, 2, 1], "float32"), max_length=3, **arrays)


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (segsort.median, {"segment_ids": [0, 0, 1, 1, 1, 0], "num_segments": 2}, "falls from 1 to 0 at item 5"),
        (segsort.median, {"segment_ids": [0, 0, 1, 1, 1, 0]}, "falls from 1 to 0 at item 5"),
        (
            segsort.rank,
            {"segment_ids": [0, 0, 1, 1, 2, 2], "num_segments": 2},
            "has 2 at item 4, and num_segments is 2",
        ),
        (segsort.sort, {"offsets": [0, 4, 2, 6]}, r"segment 1 \[4, 2\), which ends before it begins"),
        (segsort.argsort, {"offsets": [0, 3, 7]}, "segment 1 .* outside the 6 items"),
        (segsort.sort, {"offsets": [0, 2, 6], "max_length": 3}, "segment 1 .* longer than max_length, 3"),
        (segsort.sort, {"lengths": 7}, "lengths has 7 for row 0"),
        (segsort.unique, {"offsets": ([0, 2], [4, 6])}, "segment 0 .* overlaps another"),
    ],
)
def test_every_function_checks_by_default(each, function, options, words):
    def given(name, numbers):
        if isinstance(numbers, tuple):
            return tuple(each(one, "int32") for one in numbers)
        return numbers if name in ("num_segments", "max_length") else each(numbers, "int32")

    with pytest.raises(ValueError, match=words):
        function(each([6, 5, 4, 3, 2, 1], "float32"), **{name: given(name, one) for name, one in options.items()})


def test_a_fault_that_was_vouched_for_is_not_silent():
    code = """
import segsort
xp = __import__("cupy" if segsort.is_available() else "numpy")
print(segsort.sort(xp.arange(6.0), offsets=xp.array([0, 4, 2, 6]), check=False))
"""
    ended = run_python(code)
    assert ended.returncode != 0 and "decrease" in ended.stdout + ended.stderr


def test_a_call_like_an_earlier_one_is_still_checked(main):
    keys = main([4, 3, 2, 1], "float32")
    for check in False, True, False:
        same(segsort.sort(keys, offsets=ints(main, 0, 2), check=check), [3, 4, 2, 1])
    with pytest.raises(ValueError, match="is outside"):
        segsort.sort(keys, offsets=ints(main, 0, 5))
    segsort.topk(keys, 1, dtype="int32")
    with pytest.raises(TypeError, match="k is a float"):
        segsort.topk(keys, 1.0, dtype="int32")


def test_what_only_numpy_has():
    keys = np.float32([2, 1])
    with pytest.raises(TypeError, match="keys has dtype >f4"):
        segsort.sort(keys.astype(">f4"))
    with pytest.raises(TypeError, match="keys cannot be used: it is a masked array"):
        segsort.sort(np.ma.array(keys))
    with pytest.raises(TypeError, match="values cannot be used: it holds Python objects"):
        segsort.sort(keys, values=keys.astype(object))
    with pytest.raises(ValueError, match="out is read-only"):
        segsort.sort(keys, out=np.frombuffer(bytes(8), "float32"))


def test_what_each_library_forbids(each):
    keys = each([2, 1], "float32")
    if each.name == "jax":
        with pytest.raises(ValueError, match="out is read-only"):
            segsort.sort(keys, out=keys)
        with pytest.raises(TypeError, match="positions cannot have the dtype int64"):
            segsort.argsort(keys, dtype="int64")
    elif each.name == "torch":
        with pytest.raises(ValueError, match="keys cannot be used: it is torch.sparse_coo"):
            segsort.sort(keys.to_sparse())
        keys.requires_grad_()
        same(segsort.argsort(keys), [1, 0])
        factors = each([2, 1], "float32")
        product = (keys * factors).sum()
        segsort.sort(factors, out=factors)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            product.backward()
    elif ON_GPU or segsort.SIMULATED:
        with pytest.raises(ValueError, match="offsets cannot be used: it is on (GPU 7|the CPU), and keys is on"):
            elsewhere = type("OnGpu7", (), {"__dlpack__": None, "__dlpack_device__": lambda self: (2, 7)})()
            segsort.sort(keys, offsets=np.int32([0, 2]) if ON_GPU else elsewhere)


def test_the_simulator_is_never_chosen_silently():
    code = "import numpy, segsort; segsort.sort(numpy.zeros(2), key='double key(double x) { return x; }')"
    assert "key and less need the simulator" in run_python(code, SEGSORT_SIMULATOR="").stderr
    assert "SEGSORT_SIMULATOR is 'yes'" in run_python(code, SEGSORT_SIMULATOR="yes").stderr


def test_no_framework_is_imported():
    code = "import sys, segsort; print({'torch', 'jax', 'cupy', 'numba'} & set(sys.modules))"
    assert run_python(code).stdout == "set()\n"
