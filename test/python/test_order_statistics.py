"""Many and weighted quantiles, inverses, omitted NaNs and packed results, against NumPy and SciPy."""

import numpy as np
import pytest
import segsort
from support import DEVICE, same, to_host

stats = pytest.importorskip("scipy.stats")

SIZES = np.array([3, 0, 200, 1, 3000, 20000], "int32")


def keys_of(random, nans=0.0):
    keys = random.integers(0, 900, SIZES.sum()).astype("float32")
    return np.where(random.random(len(keys)) < nans, np.float32("nan"), keys)


def segments_of(array):
    return np.split(array, np.cumsum(SIZES)[:-1])


@pytest.mark.parametrize("method", ["linear", "inverted_cdf"])
def test_any_number_of_quantiles(main, random, method):
    keys, q = keys_of(random), np.linspace(0, 1, 41)
    expected = [
        np.quantile(part.astype(float), q, method=method) if len(part) else q * np.nan for part in segments_of(keys)
    ]
    same(segsort.quantile(main(keys), main(q), sizes=main(SIZES), method=method), np.float32(expected).T)


def test_any_number_of_ranks(each):
    same(segsort.kthvalue(each(np.arange(21)[::-1], "float32"), range(1, 22)).indices, np.arange(21)[::-1])


@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_weighted_quantiles(main, random, dtype):
    keys, q = keys_of(random, 0.1), [0, 0.25, 0.5, 0.9, 1]
    weights = random.integers(0, 4, len(keys)) if dtype == "int32" else random.lognormal(0, 3, len(keys))
    keys[:4], weights[:4], keys[203], weights[203] = [3, 1, 2, 0], 1, 5, 2
    expected = [
        np.nanquantile(part, q, weights=own, method="inverted_cdf") if len(part) else [np.nan] * 5
        for part, own in zip(segments_of(keys), segments_of(weights), strict=True)
    ]
    found = segsort.quantile(main(keys), q, weights=main(weights, dtype), sizes=main(SIZES), nans="omit")
    same(found, np.transpose(expected))


@pytest.mark.parametrize("axes", [(0, 1), (2, 0), (-1, 0, 1)])
def test_weights_lie_along_several_axes(each, random, axes):
    keys = random.permutation(81).reshape(3, 3, 3, 3).astype("float32")
    weights = random.lognormal(0, 2, [3] * len(axes)).astype("float32")
    expected = np.quantile(keys, 0.5, axis=axes, weights=weights, method="inverted_cdf")
    same(segsort.median(each(keys), axis=axes, weights=each(weights)), expected)


def test_numpys_fractions_compile():
    torch = pytest.importorskip("torch")
    thirds = torch.compile(lambda x: segsort.quantile(x, np.linspace(0, 1, 3)), fullgraph=True, backend="aot_eager")
    same(thirds(torch.arange(9.0, device=DEVICE)), [0, 4, 8])


def test_weights_follow_numpys_shapes_and_must_be_sound(each):
    keys = each([[1, 6], [2, 5], [3, np.nan]], "float32")
    same(segsort.median(keys, axis=0, weights=each([1, 1, 9], "float32")), [3, np.nan])
    weights = each([[0, 0], [-1, 2], [np.inf, 1], [np.nan, 1], [0.1, 0.1]], "float32")
    same(segsort.median(each([[1, 2]] * 5, "float32"), weights=weights), [np.nan] * 4 + [1])
    with pytest.raises(ValueError, match="weights need 'inverted_cdf'"):
        segsort.median(keys, weights=keys, method="linear")


@pytest.mark.skipif(DEVICE == "cuda", reason="only NumPy has times")
def test_times_are_interpolated(random):
    assert segsort.median(np.array([10, 40, 20, 90], "m8[s]")) == np.timedelta64(30, "s")
    dates = random.integers(0, 2**62, (4, 51)).astype("M8[ns]")
    dates[3, 7] = "NaT"
    same(segsort.quantile(dates, [0.11, 0.77]), np.quantile(dates, [0.11, 0.77], axis=-1))
    assert segsort.median(dates[3], nans="omit") == np.quantile(np.delete(dates[3], 7), 0.5)
    same(segsort.rank(dates[3, 6:9], nans="omit")[1], np.nan)


@pytest.mark.parametrize("method", ["average", "ordinal"])
def test_rank_omits_nans(main, random, method):
    keys = keys_of(random, 0.2)
    expected = np.concatenate([stats.rankdata(part, method, nan_policy="omit") for part in segments_of(keys)])
    same(segsort.rank(main(keys), method=method, nans="omit", sizes=main(SIZES)), expected)


def test_what_is_masked_is_omitted_too(main):
    keys, mask = main([4, 2**63 - 1, 1, 3]), main([True, True, False, True])
    same(segsort.rank(keys, mask=mask, nans="omit", nulls="first", dtype="int32"), [2, 3, 0, 1])
    values, positions, found = segsort.topk(keys, 4, mask=mask, nans="omit", fill=-9)
    same(values, [2**63 - 1, 4, 3, -9])
    same(positions, [1, 0, 3, -1])
    same(found, [True, True, True, False])


@pytest.mark.parametrize("k", [5, 2500])
def test_topk_omits_nans_and_packs(main, random, k):
    keys = keys_of(random, 0.3)
    each = [np.argsort(-part, kind="stable")[: min(k, np.sum(part == part))] for part in segments_of(keys)]
    padded = segsort.topk(main(keys), k, sizes=main(SIZES), nans="omit")
    same(padded.indices, [[*own, *[-1] * (k - len(own))] for own in each])
    same(to_host(padded.values)[to_host(padded.indices) < 0], -np.inf)

    values, indices, offsets = segsort.topk(main(keys), k, sizes=main(SIZES), nans="omit", packed=True)
    same(indices, np.concatenate(each))
    same(values, np.concatenate([part[own] for part, own in zip(segments_of(keys), each, strict=True)]))
    same(offsets, np.cumsum([0, *map(len, each)]))


def test_packed_results_with_a_size_masks_and_values(each):
    keys, mask = each([[1, 9, 4], [2, 8, 5]], "float32"), each([[True, False, False], [True, True, True]])
    same(segsort.topk(keys, 2, mask=mask, packed=True, size=4).values, [1, 8, 5, -np.inf])
    same(segsort.topk(keys, 2, mask=mask, packed=True, size=2).offsets, [0, 1, 3])
    same(segsort.topk(keys, 1, 0, mask=mask, packed=True, origin="array").indices, [3, 4, 5])
    same(segsort.topk(keys, 2, mask=mask, packed=True, values=(-keys, 2 * keys))[1][1], [2, 16, 10])


def test_unique_gives_the_index_and_the_inverse(each, random):
    for keys in np.int32([7, 5, 7, 9]), random.integers(0, 5000, (3, 10000)).astype("int32"):
        found = segsort.unique(each(keys), None, return_index=True, return_inverse=True)
        for ours, theirs in zip(
            (found.values, found.index, found.inverse, found.counts), np.unique_all(keys), strict=True
        ):
            same(ours, theirs)


def test_the_inverse_counts_through_all_segments(main):
    found = segsort.unique(main([5, 3, 5, 8, 5, 1]), offsets=main([0, 3, 5]), return_inverse=True, size=2)
    same(found.inverse, [1, 0, 1, 3, 2, -1])
    assert found.index is None


@pytest.mark.parametrize("count", [2, 3])
def test_columns_of_any_width_have_ranks_and_unique_rows(main, random, count):
    table = random.integers(0, 12, (12000, count)) << 40
    columns = tuple(main(column) for column in table.T)
    rows, inverse = np.unique(table, axis=0, return_inverse=True)
    found = segsort.unique(columns, return_inverse=True)
    same(np.stack([to_host(column) for column in found.values], 1), rows)
    same(found.inverse, inverse)
    sizes = main([50, 11950])
    same(
        segsort.rank(columns, method="min", sizes=sizes),
        np.concatenate([stats.rankdata(part, "min") for part in np.split(inverse, [50])]),
    )


def test_two_wide_columns_with_a_mask(main):
    (first, second), counts, _, (mask, _) = segsort.unique(
        (main([1, 0, 1, 7, 8]), main([2, 5, 2, 1, 3])), mask=main([True] * 3 + [False] * 2)
    )
    same(first[:2], [0, 1])
    same(counts, [1, 2, 2])
    same(mask, [True, True, False])


def test_in_pytorch():
    torch = pytest.importorskip("torch")
    keys = torch.tensor([4.0, 1.0, 3.0, 2.0, 9.0], dtype=torch.float64, device=DEVICE, requires_grad=True)
    compiled = torch.compile(segsort.quantile, fullgraph=True, backend="aot_eager")
    same(compiled(keys.detach(), torch.tensor([0.25, 0.75], device=DEVICE)), [2, 4])
    q = torch.tensor([0.7, 0.3], device=DEVICE)
    assert torch.equal(compiled(keys, q), segsort.quantile(keys, [0.7, 0.3]))

    sizes, weights = torch.tensor([1, 4], device=DEVICE), keys.detach()
    assert torch.autograd.gradcheck(lambda keys: segsort.topk(keys, 2, sizes=sizes, packed=True).values, keys)
    assert torch.autograd.gradcheck(lambda keys: segsort.median(keys, weights=weights), keys)
    assert torch.autograd.gradcheck(lambda keys: segsort.quantile(keys, np.linspace(0, 1, 20)), keys)
    keys = torch.tensor([1.0, np.nan], device=DEVICE, requires_grad=True)
    same(torch.autograd.grad(segsort.topk(keys, 2, nans="omit", fill=0).values.sum(), keys)[0], [1, 0])


def test_one_graph_serves_every_k():
    torch = pytest.importorskip("torch")
    graphs = []
    quarter = torch.compile(
        lambda keys: segsort.kthvalue(keys, len(keys) // 4).values,
        fullgraph=True,
        dynamic=True,
        backend=lambda graph, _: graphs.append(graph) or graph,
    )
    assert [int(quarter(torch.arange(4 * k, device=DEVICE))) for k in range(2, 14)] == list(range(1, 13))
    assert len(graphs) == 1


def test_in_jax():
    jax = pytest.importorskip("jax")
    keys, q = jax.numpy.array([4.0, 1.0, 3.0, 2.0, 9.0]), jax.numpy.array([0.25, 0.75])
    same(jax.jit(segsort.quantile)(keys, q), [2, 4])
    same(jax.vmap(lambda q: segsort.quantile(keys, q))(q), [2, 4])
    same(jax.jit(lambda keys: segsort.unique(keys, size=5, return_inverse=True).inverse)(keys), [3, 0, 2, 1, 4])
    same(jax.grad(lambda keys: segsort.topk(keys, 2, packed=True, size=3, fill=0).values.sum())(keys), [1, 0, 0, 0, 1])
