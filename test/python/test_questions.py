"""Quantiles, ranks and unique keys, against NumPy and SciPy."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import segsort
from scipy.stats import rankdata
from support import ON_GPU, same, to_host

# These reach the planner, pieces and the passes for long segments.
OFFSETS = np.cumsum([0, 5, 0, 1, 200, 3000, 10000], dtype="int32")


def real_keys(random, count=OFFSETS[-1]):
    """Prices: a long tail, many ties, and some far outliers."""
    return np.round(random.lognormal(size=count) * np.where(random.random(count) < 0.001, 1e6, 1), 1).astype("float32")


def parts(array):
    return np.split(array, OFFSETS[1:-1])


def close(array, expected):
    assert tuple(array.shape) == np.shape(expected)
    np.testing.assert_allclose(to_host(array), expected, rtol=1e-6)


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "nearest", "midpoint"])
def test_quantiles_of_segments(main, random, method):
    keys, q = real_keys(random), [0, 0.125, 0.5, 0.999, 1]
    expected = [np.quantile(part, q, method=method) if len(part) else [np.nan] * 5 for part in parts(keys)]
    close(segsort.quantile(main(keys), q, offsets=main(OFFSETS), method=method), np.transpose(expected))


def test_quantiles_have_the_shapes_of_numpy(each, random):
    keys = random.normal(size=(3, 6, 4)).astype("float32")
    for axis in 0, 1, -1, None:
        for q in 0.3, [0.3], np.array([0.1, 0.7]):
            for keepdims in False, True:
                found = segsort.quantile(each(keys), q, axis, keepdims=keepdims)
                close(found, np.quantile(keys, q, axis, keepdims=keepdims))
    close(segsort.median(each(keys[0, 0])), np.median(keys[0, 0]))
    halves = np.median(keys.reshape(3, 2, 3, 4), 2)
    close(segsort.median(each(keys), 1, sizes=each([3, 3], "int32")), halves)


def test_nans_nulls_and_empty_segments(each):
    keys, offsets = each([4, np.nan, 1, 2, np.nan, 8, 6], "float32"), each([0, 4, 4, 5, 7], "int32")
    same(segsort.median(keys, offsets=offsets), [np.nan, np.nan, np.nan, 7])
    same(segsort.median(keys, offsets=offsets, nans="omit", fill=-1), [2, -1, -1, 7])
    same(segsort.median(keys, offsets=offsets, mask=keys < 7), [2, np.nan, np.nan, 6])


def test_dtypes_of_quantiles(main):
    rows, lengths = main([[1, 2, 9], [7, 7, 7]], "int16"), main([2, 0], "int32")
    between, lower = (segsort.median(rows, lengths=lengths, method=method) for method in ("linear", "lower"))
    assert (between.dtype, lower.dtype, segsort.median(rows.astype("float16")).dtype) == ("f8", "i2", "f2")
    same(between, [1.5, np.nan])
    same(lower, [1, 0])


def test_a_q_of_float32_is_taken_as_typed(each):
    q = each([0.1, 0.3, 0.7, 0.9], "float32")
    same(segsort.quantile(each(range(11), "float32"), q, method="lower", dim=0, keepdim=True), [[1], [3], [7], [9]])


def test_kthvalue(each):
    keys = each([[5, 3, np.nan, 3], [0, 9, 8, 7]], "float32")
    values, indices = segsort.kthvalue(keys, 2)
    same(values, [3, 7])
    same(indices, [3, 3])
    same(segsort.kthvalue(keys, [4, 1], 1, True).indices, [[[2], [1]], [[1], [0]]])
    values, indices = segsort.kthvalue(keys[1], 2, sizes=each([1, 3], "int32"))
    same(values, [np.nan, 8])
    same(indices, [-1, 1])


@pytest.mark.parametrize("method", ["ordinal", "min", "max", "dense", "average"])
def test_ranks_of_segments(main, random, method):
    keys = real_keys(random)
    found = segsort.rank(main(keys), offsets=main(OFFSETS), method=method)
    assert found.dtype == ("float64" if method == "average" else "int64")
    same(found, np.concatenate([rankdata(part, method) for part in parts(keys)]))


def test_ranks_with_axes_nulls_and_gaps(each, random):
    keys = random.integers(0, 5, (4, 30, 2)).astype("float32")
    same(segsort.rank(each(keys), 1, method="average"), rankdata(keys, axis=1))
    keys, mask = each([0, np.nan, 7, -0.0, np.nan, 3, 1], "float32"), each([1, 1, 0, 1, 1, 0, 1], "bool")
    found = segsort.rank(keys, method="dense", mask=mask, offsets=each([0, 6], "int32"), dtype="int32")
    same(found, [1, 2, 3, 1, 2, 3, 0])


def test_unique_keys_of_segments(each, random):
    keys = real_keys(random)
    values, counts, offsets = segsort.unique(each(keys), offsets=each(OFFSETS), dtype="int32")
    expected = [np.unique(part, return_counts=True) for part in parts(keys)]
    same(offsets, np.cumsum([0, *[len(one[0]) for one in expected]]))
    for found, column in zip((values, counts), zip(*expected, strict=True), strict=True):
        same(found, np.concatenate(column))


def test_unique_keys_with_a_size(each):
    keys = each([3, 3, 5, 4], "float32")
    for size, values, counts in (5, [3, 4, 5, np.inf, np.inf], [2, 1, 1, 0, 0]), (2, [3, 4], [2, 1]), (0, [], []):
        found = segsort.unique(keys, size=size, dtype="int32")
        same(found.values, values)
        same(found.counts, counts)
        same(found.offsets, [0, 3])
    same(segsort.unique(keys, size=4, descending=True, dtype="int32").values, [5, 4, 3, -np.inf])
    same(segsort.unique(keys[:0], size=1, dtype="int32").values, [np.inf])
    same(segsort.unique(keys[:0], dtype="int32").values, [])


def test_a_rolling_median(each):
    keys, windows = each([6, 5, 4, 3, 2, 1], "float32"), (each([0, 1, 2, 3], "int32"), each([3, 4, 5, 6], "int32"))
    for check in True, False:
        same(segsort.median(keys, offsets=windows, check=check), [5, 4, 3, 2])
        same(segsort.topk(keys, 1, offsets=windows, check=check, dtype="int32").values[:, 0], [6, 5, 4, 3])


def test_nans_count_in_a_quantile_only_on_request(main):
    keys = main([1, 2, 3, np.nan, np.nan], "float32")
    same(segsort.median(keys), np.nan)
    same(segsort.median(keys, nans="greatest"), 3)


def test_unique_keys_of_rows_with_nulls(main):
    keys = main([[2, 5], [2, 6], [1, 7]], "int32")
    values, counts, offsets, mask = segsort.unique(keys, 0, mask=keys < 6, size=6, fill=-1)
    same(values, [1, 2, 5, 6, -1, -1])
    same(counts, [1, 2, 1, 2, 0, 0])
    same(offsets, [0, 2, 4])
    same(mask, [1, 1, 1, 0, 0, 0])
    bitmap = segsort.Bitmap(main([0b010111], "uint8"))
    same(segsort.unique(keys, 0, mask=bitmap)[3].bits, [0b0111, 0, 0, 0])
    same(segsort.unique(keys[:0], 0, mask=keys[:0] < 6)[2], [0, 0, 0])


@pytest.mark.skipif(ON_GPU, reason="only NumPy and Numba have such dtypes")
def test_dates():
    days = np.array(["2026-03-01", "NaT", "2026-01-01"], "datetime64[D]")
    same(segsort.kthvalue(days, 2, sizes=np.int32([3, 0])).values, days[:2])


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda keys: segsort.quantile(keys, 1.5), ValueError, "q is 1.5"),
        (lambda keys: segsort.quantile(keys, [0.5, np.nan]), ValueError, "q is nan"),
        (lambda keys: segsort.quantile(keys, "half"), TypeError, "q has a str"),
        (lambda keys: segsort.median(keys, method="mean"), ValueError, "method is 'mean'"),
        (lambda keys: segsort.median(keys, out=keys), ValueError, r"out has shape \(3,\); it must be \(\)"),
        (lambda keys: segsort.kthvalue(keys, 0), ValueError, "k is 0"),
        (lambda keys: segsort.kthvalue(keys, 4), ValueError, "k is 4, and the rows of keys have 3"),
        (lambda keys: segsort.rank(keys, method="average", dtype="int32"), TypeError, "dtype is int32"),
        (lambda keys: segsort.unique(keys, nans="omit"), ValueError, "nans is 'omit'"),
        (lambda keys: segsort.unique(keys, dtype="float32"), TypeError, "dtype is float32"),
        (lambda keys: segsort.sort(keys, dim=None), TypeError, "axis is a NoneType"),
        (lambda keys: segsort.median((keys, keys)), TypeError, "keys is a tuple"),
    ],
)
def test_refusals(main, call, error, words):
    with pytest.raises(error, match=words):
        call(main([1, 2, 3], "float32"))


def test_the_example_matches_pandas(main, capsys):
    pytest.importorskip("pandas")
    runpy.run_path(str(Path(__file__).parents[2] / "examples/delivery_times.py"))["main"](20000, 50)
    assert "All 50 depots match pandas" in capsys.readouterr().out
