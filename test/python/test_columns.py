"""Several columns of keys, against NumPy's lexsort."""

import numpy as np
import pytest
import segsort
from support import ON_GPU, same, to_host


@pytest.fixture
def table(random):
    return random.integers(-3, 3, (2, 10000)).astype("int32"), random.normal(size=(2, 10000)).round(1).astype("float32")


def test_argsort_sort_and_topk(each, table):
    a, b = table
    order, columns = np.lexsort((-b, a)), (each(a), each(b))
    same(segsort.argsort(columns, descending=(False, True)), order)
    (first, second), values = segsort.sort(columns, values=each(order, "int32"), descending=(False, True))
    for found, source in (first, a), (second, b), (values, order):
        same(found, np.take_along_axis(source, order, -1))
    best = segsort.topk(columns, 3, largest=(False, True))
    same(best.indices, order[:, :3])
    same(best.values[1], np.take_along_axis(b, order[:, :3], -1))


@pytest.mark.parametrize("segments", [{}, {"offsets": [1, 4]}, {"lengths": [3, 4]}], ids=str)
def test_sort_with_indices_keeps_the_bits_and_what_no_segment_has(each, segments):
    a, b = np.array([[1, 0, 0, 0, 0]] * 2, "int8"), np.array([[2, 0.0, -0.0, -1, -2]] * 2, "float32")
    order = np.tile(np.arange(5), (2, 1))
    for row, end in enumerate(segments.get("lengths", [4 if segments else 5] * 2)):
        begin = int("offsets" in segments)
        order[row, begin:end] = begin + np.lexsort((b[row, begin:end], a[row, begin:end]))
    bounds = {name: each(numbers, "int32") for name, numbers in segments.items()}
    for _ in range(2):
        (first, second), indices = segsort.sort((each(a), each(b)), return_indices=True, origin="row", **bounds)
        same(first, np.take_along_axis(a, order, -1))
        same(to_host(second).view("int32"), np.take_along_axis(b, order, -1).view("int32"))
        same(indices[:, 1:3], order[:, 1:3])


def test_unique_pairs(each, table):
    pairs, counts = np.unique(np.stack([column.ravel() + 0 for column in table]), axis=1, return_counts=True)
    (first, second), found, offsets = segsort.unique(tuple(map(each, table)), None, size=table[0].size, fill=9)
    same(offsets, [0, len(counts)])
    for result, used, unused in (first, pairs[0], 9), (second, pairs[1], 9), (found, counts, 0):
        same(result, np.pad(used, (0, table[0].size - len(counts)), constant_values=unused))


def test_unique_pairs_with_nulls(each):
    a, b = each([[1, 1, 1], [0, 1, 0]], "int32"), each([[5, 9, 8], [3, 2, 3]], "float32")
    (first, second), counts, offsets, masks = segsort.unique((a, b), column_masks=(None, b < 8), size=6, fill=-1)
    same(first, [1, 1, 0, 1, -1, -1])
    same(second, [5, 9, 3, 2, -1, -1])
    same(counts, [1, 2, 2, 1, 0, 0])
    same(offsets, [0, 2, 4])
    same(masks[1], [1, 0, 1, 1, 0, 0])
    (_, second), _, _, masks = segsort.unique((a, b), column_masks=(None, b < 8))
    same(second, [5, 9, 3, 2])
    same(masks[1], [1, 0, 1, 1])


def test_along_another_axis_and_in_place(main, table):
    a, b = (column[:, :50].T for column in table)
    columns = [main(a), main(b)]
    same(segsort.argsort(columns, 0, descending=(False, True)), np.lexsort((-b, a), 0))
    segsort.sort(columns, 0, descending=(False, True), out=columns)
    same(columns[1], np.take_along_axis(b, np.lexsort((-b, a), 0), 0))


def test_each_column_has_its_own_nulls(each):
    a, b = each([1, 0, 1, 1, 0], "int32"), each([5, 7, 9, 3, 2], "float32")
    (first, second), masks = segsort.sort((a, b), column_masks=(None, b != 9), nulls=("last", "first"))
    same(first, [0, 0, 1, 1, 1])
    same(second, [2, 7, 9, 3, 5])
    assert masks[0] is None
    same(masks[1], [1, 1, 0, 1, 1])
    bitmap = segsort.Bitmap(each([0b110110], "uint8"), 1)
    same(segsort.argsort((a, b), column_masks=(None, bitmap), nulls=("last", "first")), [4, 1, 2, 3, 0])


def test_topk_of_short_segments(each):
    a, b = each([1, 1, 0, 4], "int32"), each([5, 7, 9, 3], "float32")
    (first, second), indices = segsort.topk((a, b), 2, sizes=each([3, 1], "int32"), fill=-1)
    same(first, [[1, 1], [4, -1]])
    same(second, [[7, 5], [3, -1]])
    same(indices, [[1, 0], [0, -1]])

    (first, second), _, _ = segsort.topk(
        (a, b), 2, largest=(True, False), sizes=each([3, 1], "int32"), column_masks=(None, b != 5)
    )
    same(first, [[1, 1], [4, -(2**31)]])
    same(second, [[7, np.inf], [3, np.inf]])


@pytest.mark.skipif(ON_GPU, reason="only NumPy and Numba have such dtypes")
def test_wide_columns_and_dates(random):
    days = np.where(random.random(500) < 0.2, np.datetime64("NaT"), random.integers(0, 3, 500).astype("datetime64[D]"))
    columns = days, random.integers(0, 3, 500), random.random(500)
    for found, source in zip(segsort.sort(columns), columns, strict=True):
        same(found, source[np.lexsort(columns[::-1])])
    for found, source in zip(segsort.sort(columns[1:] * 2), columns[1:] * 2, strict=True):
        same(found, source[np.lexsort(columns[:0:-1])])
    same(segsort.unique((days, days < days)).values[0], np.unique(days))
    assert np.isnat(segsort.unique((days, days), size=9).values[1][3:]).all()


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda a: segsort.argsort((a,) * 9), ValueError, "the limit is 8"),
        (lambda a: segsort.topk((a,) * 5, 1, by_position=True), segsort.Error, "the limit for columns is 128 bits"),
        (lambda a: segsort.unique((a[None], a[:, None]), None), ValueError, r"keys\[1\] has shape \(3, 1\)"),
        (lambda a: segsort.unique(a[None], None, mask=a[:, None] > 0), ValueError, r"mask has shape \(3, 1\)"),
        (lambda a: segsort.argsort((a, a[:2])), ValueError, r"keys\[1\] has shape \(2,\)"),
        (lambda a: segsort.argsort((a, a.astype("complex64"))), TypeError, r"keys\[1\] has dtype complex64"),
        (lambda a: segsort.argsort((a, a), descending=(True,)), ValueError, "descending has 1 items"),
        (lambda a: segsort.argsort((a, [1, 2, 3])), TypeError, "a column of keys is a list"),
        (lambda a: segsort.topk((a, a), 1, fill=np.datetime64("NaT")), TypeError, "fill is a datetime64"),
        (lambda a: segsort.argsort((a, a), key=abs), ValueError, "cannot go with several columns"),
        (lambda a: segsort.argsort(a, column_masks=(a > 0,)), ValueError, "need a tuple of columns"),
    ],
)
def test_refusals(main, call, error, words):
    with pytest.raises(error, match=words):
        call(main([1, 2, 3], "float32"))


def test_the_bitmap_of_unique_columns_ends_in_zeros(main):
    ones = main(np.ones(40), "float32")
    same(segsort.unique((ones, ones), mask=segsort.Bitmap(main([255] * 5, "uint8")))[3][0].bits, [1, 0, 0, 0])
