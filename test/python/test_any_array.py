"""Other axes and strides, other ways to give segments, several values, and times."""

import numpy as np
import pytest
import segsort
from support import ON_GPU, same, to_host


def argsort(keys, **options):
    return segsort.argsort(keys, dtype="int32", **options)


def test_a_column(each):
    same(segsort.sort(each([[3, 1], [2, 4]], "float32"), axis=0), [[2, 1], [3, 4]])


@pytest.mark.parametrize("axis", [0, 1, -2, 2])
def test_any_axis(each, random, axis):
    host = random.integers(0, 9, (5, 4, 6)).astype("float32")
    order = np.argsort(host, axis, kind="stable")
    ordered, indices = segsort.sort(each(host), dim=axis), argsort(each(host), axis=axis)
    same(ordered, np.sort(host, axis))
    same(indices, order)
    assert to_host(ordered).flags.c_contiguous
    top = segsort.topk(each(host), 3, axis, dtype="int32")
    same(top.indices, np.argsort(-host, axis, kind="stable").take(range(3), axis))
    in_array = np.take_along_axis(np.arange(host.size).reshape(host.shape), order, axis)
    same(argsort(each(host), axis=axis, origin="array"), in_array)


def test_values_and_masks_along_an_axis(each, random):
    host, points = random.integers(0, 5, (9, 3)).astype("int16"), random.normal(size=(9, 3, 3)).astype("float32")
    order = np.argsort(-host, 0, kind="stable")
    same(
        segsort.sort(each(host), 0, values=each(points), descending=True)[1],
        np.take_along_axis(points, order[..., None], 0),
    )

    host, valid = host.astype("float32"), random.random(host.shape) < 0.7
    order = np.argsort(np.where(valid, host, np.inf), 0, kind="stable")
    bitmap = segsort.Bitmap(each(np.packbits(valid, bitorder="little")))
    keys, mask = segsort.sort(each(host), 0, mask=bitmap)
    same(keys, np.take_along_axis(host, order, 0))
    same(mask.bits, np.packbits(np.take_along_axis(valid, order, 0), bitorder="little"))


def test_any_strides(each, random):
    host, valid = random.normal(size=(6, 8, 10)).astype("float32"), random.random((6, 8, 10)) < 0.7
    for cut in np.s_[..., ::3], np.s_[1:4, 2:5], np.s_[:, :, 4], np.s_[0, 0, ::2]:
        same(segsort.sort(each(host)[cut]), np.sort(host[cut]))
        order = np.argsort(np.where(valid, host, np.inf)[cut], kind="stable")
        same(segsort.sort(each(host)[cut], mask=each(valid)[cut])[0], np.take_along_axis(host[cut], order, -1))
    keys, offsets = each([3, 0, 1, 0, 9, 0, 8, 0], "float32"), each([0, 7, 2, 7, 4], "int32")
    same(segsort.sort(keys[::2], offsets=offsets[::2]), [1, 3, 8, 9])


def test_out_with_any_strides(each):
    if each.name == "jax":
        pytest.skip("its arrays cannot be written")
    keys = each([[3, 1, 2, 7], [6, 5, 4, 7]], "float32")
    cut = keys[:, :3]
    assert segsort.sort(cut, out=cut) is cut
    same(keys, [[1, 2, 3, 7], [4, 5, 6, 7]])
    keys = each([[4, 1], [3, 2]], "float32")
    segsort.sort(keys, 0, out=keys)
    same(keys, [[3, 1], [4, 2]])

    out = each([7] * 8, "float32")
    segsort.sort(each([4, 3, 2, 1], "float32"), offsets=each([1, 3], "int32"), out=out[::2])
    same(out, [7, 7, 2, 7, 3, 7, 7, 7])
    pair = each([[7] * 4], "float32"), each([[7] * 4], "int32")
    segsort.topk(each([5], "float32"), 2, offsets=each([0, 1], "int32"), out=[array[:, ::2] for array in pair])
    same(pair[0], [[5, 7, 7, 7]])
    same(pair[1], [[0, 7, 7, 7]])


def test_out_of_another_library(main, each):
    out = main([7, 7, 7], "float32")
    assert segsort.sort(each([3, 1, 0], "float32"), offsets=main([0, 2], "int32"), out=out) is out
    same(out, [1, 3, 7])
    if each.name != "jax":
        pair = each([0, 0, 0], "float32"), main([0, 0, 0], "int32")[::-1]
        segsort.sort(each([3, 1, 2], "float32"), return_indices=True, out=pair)
        same(pair[1], [1, 2, 0])


@pytest.mark.parametrize("dtype", ["int32", "uint32"])
def test_sizes_and_ids(each, dtype):
    keys = each([3, 1, 9, 8, 7], "float32")
    same(segsort.sort(keys, sizes=each([2, 0, 3], dtype)), [1, 3, 7, 8, 9])
    same(segsort.sort(keys, segment_ids=each([0, 0, 2, 2, 2], dtype)), [1, 3, 7, 8, 9])
    same(segsort.sort(keys, sizes=each([2, 2], dtype)), [1, 3, 8, 9, 7])


def test_the_count_of_segments_for_ids(each):
    keys, ids = each([3, 1, 9, 8, 7], "float32"), each([0, 0, 2, 2, 2], "int32")
    for count, best in (None, [3, -np.inf, 9]), (4, [3, -np.inf, 9, -np.inf]):
        same(segsort.topk(keys, 1, segment_ids=ids, num_segments=count, dtype="int32").values[:, 0], best)


def test_segments_in_each_row(each):
    keys = each([[5, 4, 3], [2, 9, 1]], "float32")
    for options in {"offsets": [0, 1, 3]}, {"sizes": [1, 2]}, {"segment_ids": [0, 1, 1]}:
        arrays = {name: each(numbers, "int32") for name, numbers in options.items()}
        same(segsort.sort(keys, **arrays), [[5, 3, 4], [2, 1, 9]])
        same(segsort.sort(keys.T, 0, **arrays), np.transpose([[5, 3, 4], [2, 1, 9]]))
        same(segsort.topk(keys, 2, **arrays, dtype="int32").indices, [[[0, -1], [0, 1]], [[0, -1], [0, 1]]])
    with pytest.raises(ValueError, match="is outside the 3 items"):  # none reaches into the next row
        segsort.sort(keys, offsets=each([0, 2, 4], "int32"))
    with pytest.raises(ValueError, match="segment 0 of row 1"):
        segsort.sort(keys, offsets=each([[0, 2], [2, 1]], "int32"))
    shared = {"sizes": each([1, 2], "int32"), "k_per_segment": each([0, 1], "int32"), "dtype": "int32"}
    same(segsort.topk(keys, 1, **shared).indices[..., 0], [[-1, 0], [-1, 0]])
    assert tuple(segsort.topk(keys[:0], 1, **shared).indices.shape) == (0, 2, 1)
    same(segsort.sort(keys, offsets=each([[0, 2], [1, 3]], "int32")), [[4, 5, 3], [2, 1, 9]])
    same(segsort.sort(keys, segment_ids=each([[0, 0, 1], [0, 1, 1]], "int32")), [[4, 5, 3], [2, 1, 9]])


def test_where_positions_count_from(each):
    keys, offsets = each([[5, 4, 3, 0], [2, 9, 1, 0]], "float32"), each([0, 1, 3], "int32")
    same(argsort(keys, offsets=offsets), [[0, 1, 0, -1], [0, 1, 0, -1]])
    same(argsort(keys, offsets=offsets, origin="row"), [[0, 2, 1, -1], [0, 2, 1, -1]])
    same(argsort(keys, offsets=offsets, origin="array"), [[0, 2, 1, -1], [4, 6, 5, -1]])


def test_a_tuple_of_values(each):
    keys, offsets = each([3, 1, 2, 0], "float32"), each([0, 1, 3], "int32")
    values = each([30, 10, 20, 5], "uint8"), each([[3, 3], [1, 1], [2, 2], [5, 5]], "float32")
    _, (small, pairs) = segsort.sort(keys, values=values, offsets=each([0, 3], "int32"))
    same(small, [10, 20, 30, 5])
    same(pairs, [[1, 1], [2, 2], [3, 3], [5, 5]])
    _, (small, pairs) = segsort.topk(keys, 2, values=values, offsets=offsets)
    same(small, [[30, 255], [20, 10]])
    same(pairs, [[[3, 3], [0, 0]], [[2, 2], [1, 1]]])


def test_several_masks_for_columns_along_an_axis(each, random):
    a, b = random.integers(0, 3, (2, 9, 5)).astype("int32")
    first, second = random.random((2, 9, 5)) < 0.7
    bits = segsort.Bitmap(each(np.packbits(np.append([0, 0, 0], first), bitorder="little")), 3)
    _, masks = segsort.sort((each(a), each(b)), 0, mask=bits, column_masks=(None, each(second)))
    order = np.lexsort((np.where(first & second, b, 9), np.where(first, a, 9)), 0)
    same(masks[0].bits[:6], np.packbits(np.take_along_axis(first, order, 0), bitorder="little"))
    same(masks[1], np.take_along_axis(first & second, order, 0))


def test_a_library_with_only_the_array_api():
    xp = pytest.importorskip("array_api_strict")
    if ON_GPU:
        pytest.skip("its arrays are on the CPU")
    keys = xp.asarray([[3, 1], [2, 4], [0, 0]], dtype=xp.float32)
    ordered = segsort.sort(keys, 0, sizes=xp.asarray([2, 1], dtype=xp.int32))
    assert type(ordered) is type(keys)
    same(np.from_dlpack(ordered), [[2, 1], [3, 4], [0, 0]])


@pytest.fixture
def times():
    """Moves times to the device, and back."""
    if not ON_GPU:
        return np.asarray, np.asarray
    return pytest.importorskip("numba.cuda").to_device, lambda array: array.copy_to_host()


def test_nat_is_the_nan_of_times(times):
    there, back = times
    dates = np.array(["2024-03-01", "NaT", "1969-12-31"], "datetime64[D]")
    same(segsort.argsort(there(dates)), [2, 0, 1])
    for keys in dates, dates - dates[0]:
        ordered = back(segsort.sort(there(keys), nans="first"))
        assert ordered.dtype == keys.dtype and ordered.tobytes() == keys[[1, 2, 0]].tobytes()

    sorter = segsort.Sorter(dates.dtype, "argsort")
    same(sorter(there(dates)), [2, 0, 1])
    with pytest.raises(TypeError, match="keys is int64, and the sorter was built for dates"):
        sorter(there(dates.view("int64")))


def test_times_are_padded_with_nat(times):
    there, back = times
    dates, sizes = there(np.array(["2024-03-01", "1969-12-31", "2000-01-01"], "datetime64[D]")), there(np.int32([2, 1]))
    for largest in True, False:
        for found in segsort.topk(dates, 2, largest=largest, sizes=sizes, values=dates):
            same(np.isnat(back(found)), [[0, 0], [0, 1]])
    for found in segsort.topk((dates, dates), 2, sizes=sizes).values:
        same(np.isnat(back(found)), [[0, 0], [0, 1]])
    same(np.isnat(back(segsort.topk(dates, 2, mask=there(np.array([False, True, False])))[0])), [0, 1])
    same(np.isnat(back(segsort.unique(dates, size=4).values)), [0, 0, 0, 1])
    assert back(segsort.unique(dates).values).dtype == "datetime64[D]"


def test_a_median_of_times(times):
    there, back = times
    spans = there(np.array([5, "NaT", "NaT", 7, 1], "timedelta64[s]"))
    assert back(segsort.quantile(spans, [0.25], nans="omit"))[0] == np.timedelta64(3, "s")
    assert np.isnat(back(segsort.quantile(spans, [0.5], method="lower"))[0])
    assert back(segsort.quantile(spans, [0.5], method="lower", nans="omit"))[0] == np.timedelta64(5, "s")


def test_out_may_overlap_any_input(main):
    keys = main([4, 3, 2, 1], "float32")
    segsort.sort(keys[:3], out=keys[1:])
    same(keys, [4, 2, 3, 4])
    keys, first, second = main([3, 1, 2], "float32"), main([30, 10, 20], "int32"), main([6, 4, 5], "int32")
    segsort.sort(keys, values=(first, second), out=(keys, (second, first)))
    same(first, [4, 5, 6])
    same(second, [10, 20, 30])


@pytest.mark.skipif(ON_GPU, reason="only NumPy has such dtypes")
def test_fields_of_packed_records():
    keys, records = np.float32([[3, 1, 2], [9, 8, 7]]), np.zeros((2, 3), [("flag", "i1"), ("number", "i8")])
    segsort.argsort(keys, 0, origin="array", out=records["number"])
    same(records["number"], [[0, 1, 2], [3, 4, 5]])
    same(segsort.sort(keys[0], segment_ids=records["number"][0]), keys[0])
    sorter = segsort.Sorter("float32", values_dtype="S3")
    same(sorter(keys[0], values=np.array([b"c", b"abc", b"b"]))[1], [b"abc", b"b", b"c"])


def test_a_named_pair_of_offsets(main):
    pair = segsort.Sorted(main([0], "int32"), main([2], "int32"))
    same(segsort.sort(main([3, 1, 0], "float32"), offsets=pair), [1, 3, 0])
