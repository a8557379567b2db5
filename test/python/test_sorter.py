import pickle

import numpy as np
import pytest
import segsort
from support import run_python, same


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
        "k and k_per_segment are for topk": {"k": 1},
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
