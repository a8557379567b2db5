import pickle

import numpy as np
import pytest
import segsort
from support import run_python, same, to_host


def test_a_sorter_is_like_its_function(main):
    keys = main([[2, 9, 4]], "float32")
    same(segsort.Sorter(np.float32)(keys), [[2, 4, 9]])
    same(segsort.Sorter(keys.dtype, "argsort", positions_dtype="int32")(keys), [[0, 2, 1]])
    same(segsort.Sorter("float32", "topk", positions_dtype="int32")(keys, 2).indices, [[1, 2]])
    with_points = segsort.Sorter("int16", values_dtype=("float32", 3), descending=True)
    same(with_points(main([1, 2], "int16"), values=main(np.eye(3)[:2], "float32"))[1], [[0, 1, 0], [1, 0, 0]])


def test_it_pickles_as_its_blob(main):
    sorter = segsort.Sorter("float32", offsets_dtype="int32")
    pickled = pickle.dumps(sorter)
    assert sorter.blob in pickled and len(pickled) < len(sorter.blob) + 100
    for copy in (pickle.loads(pickled), segsort.Sorter.from_blob(bytearray(sorter.blob))):
        assert copy.describe() == sorter.describe()
        same(copy(main([3, 1, 2, 0], "float32"), offsets=main([0, 2, 4], "int32")), [1, 3, 0, 2])
    with pytest.raises(segsort.Error, match="BAD_BLOB"):
        segsort.Sorter.from_blob(sorter.blob[:-1])
    segsort.Sorter.validate_blob(sorter.blob)
    with pytest.raises(segsort.Error, match="BAD_BLOB"):
        segsort.Sorter.validate_blob(sorter.blob[:-1])


def test_it_pads_for_its_own_direction(main):
    for descending, worst in (True, -np.inf), (False, np.inf):
        sorter = segsort.Sorter(
            "float32", "topk", offsets_dtype="int32", positions_dtype="int32", descending=descending
        )
        same(sorter(main([5], "float32"), 2, sizes=main([1], "int32")).values, [[5, worst]])


def test_it_refuses_what_it_was_not_built_for(main):
    sorter, keys = segsort.Sorter("float32"), main([2, 1], "float32")
    for words, arguments in {
        "keys is int32, and the sorter was built for float32": {"keys": main([1], "int32")},
        "offsets is int32, and the sorter was built for none": {"offsets": main([0, 2], "int32")},
        "values has 4 bytes": {"values": keys},
        "mask is given": {"mask": keys > 0},
        "k does not go with": {"k": 1},
    }.items():
        with pytest.raises((TypeError, ValueError), match=words):
            sorter(**{"keys": keys} | arguments)
    with pytest.raises(segsort.Error, match="archs"):
        segsort.Sorter("float32", archs=[12])
    with pytest.raises(ValueError, match="archs"):
        segsort.Sorter("float32", archs=[2**32 + 90])


def test_it_serves_every_function(main):
    keys = main([[2, 9, 4, 4]], "float32")

    def sorter(function, **options):
        return segsort.Sorter.from_blob(segsort.Sorter("float32", function, **options).blob)

    same(sorter("kthvalue")(keys, 2).indices, [2])
    same(sorter("median")(keys), [4])
    same(sorter("quantile")(keys, [0, 1]), [[2], [9]])
    same(sorter("rank", method="average")(keys), [[1, 4, 2.5, 2.5]])
    same(sorter("unique", result_dtype="int32")(keys).counts, [1, 2, 1])
    with pytest.raises(ValueError, match="size does not go with"):
        sorter("median")(keys, size=1)


KEYS, IDS = np.float32([[2, 9, 4, 4], [7, 1, 1, 0]]), np.int16([[1, 0, -1, 1]])

# A function and its keys; what only the sorter is told, what is fixed for both, and what both calls take.
FORMS = [
    ("top_p", KEYS, {}, {}, {"p": 0.9}),
    ("top_p", KEYS, {"nulls": "first"}, {"probabilities": True}, {"k": 2, "mask": KEYS > 1}),
    (
        "sample",
        KEYS,
        {"lengths_dtype": "int32"},
        {},
        {"p": np.float32([1, 0.5]), "seed": 3, "lengths": np.int32([3, 4])},
    ),
    ("group", IDS, {"num_groups": 2}, {}, {"num_groups": 2}),
    ("group", IDS, {}, {}, {"num_groups": 300}),
    ("topk", KEYS, {"offsets_dtype": "int32"}, {"packed": True}, {"k": 2, "sizes": np.int32([1, 3])}),
    ("median", KEYS, {"weighted": True}, {}, {"weights": np.float32([1, 5, 1, 1])}),
    ("unique", KEYS, {}, {"return_index": True, "return_inverse": True}, {}),
]


@pytest.mark.parametrize(("function", "keys", "built", "fixed", "given"), FORMS)
def test_it_has_the_kernels_of_each_form(main, no_more_builds, function, keys, built, fixed, given):
    sorter = pickle.loads(pickle.dumps(segsort.Sorter(keys.dtype, function, **built, **fixed)))
    no_more_builds()
    given = {name: main(one) if isinstance(one, np.ndarray) else one for name, one in given.items()}
    found, expected = sorter(main(keys), **given), getattr(segsort, function)(main(keys), **fixed, **given)
    assert type(found) is type(expected)
    for one, other in zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]:
        if other is not None:
            same(one, to_host(other))


def test_the_second_argument_is_its_functions(main):
    sorter = segsort.Sorter("float32", "top_p")
    same(sorter(main([0, 3, 1, 2], "float32"), 0.8), [-np.inf, 3, -np.inf, 2])
    same(segsort.Sorter("int16", "group")(main(IDS[0]), 3).offsets, [0, 1, 3, 3])
    with pytest.raises(TypeError, match="p is given twice"):
        sorter(main(KEYS), 0.8, p=0.8)
    with pytest.raises(ValueError, match="a parameter of sample does not go with"):
        sorter(main(KEYS), seed=1)
    with pytest.raises(TypeError, match="weights goes with"):
        segsort.Sorter("float32", "median")(main(KEYS), weights=main(KEYS))
    with pytest.raises(ValueError, match="an order does not go with sample"):
        segsort.Sorter("float32", "sample", descending=False)


@pytest.mark.needs_kernels
def test_its_calls_build_nothing(tmp_path):
    options = {
        "nulls": "first",
        "descending": True,
        "values_dtype": ("uint8", 12),
        "key": "int key(int x) { return -x; }",
    }
    (tmp_path / "blob").write_bytes(segsort.Sorter("int32", **options).blob)
    ran = run_python(
        f"""
import pathlib, segsort
xp = __import__("cupy" if segsort.is_available() else "numpy")
sorter = segsort.Sorter.from_blob(pathlib.Path({str(tmp_path / "blob")!r}).read_bytes())
print(sorter(xp.array([[3, 1], [2, 4]], "int32"), axis=0, values=xp.zeros((2, 2, 3), "float32"))[0].tolist())
""",
        SEGSORT_DUMP_DIR=str(tmp_path / "dump"),
    )
    assert ran.stdout == "[[2, 1], [3, 4]]\n", ran.stderr
    assert not (tmp_path / "dump").exists()


def test_a_sorter_of_top_k_holds_the_kernels_for_every_k():
    assert segsort.Sorter("float32", "topk").describe()["features"] == []
