"""Groups in any order, against pandas."""

import numpy as np
import pytest
import segsort
from support import DEVICE, example_named, same, to_host

pandas = pytest.importorskip("pandas")

# Items and groups: short ones, long ones, and more than fit a byte.
SIZES = [(60, 7), (30000, 2), (30000, 300)]


def table_of(random, items, groups):
    """Some items have no group, and the last group has no items."""
    ids = random.integers(-1, groups, items).astype("int32")
    return random.integers(0, items // 3, items).astype("float32"), ids


def by_group(keys, ids):
    return pandas.Series(keys).groupby(np.where(ids < 0, np.nan, ids))


@pytest.mark.parametrize(("items", "groups"), [*SIZES, (0, 3), (300000, 100), (300000, 70000)])
def test_group_is_a_stable_sort_of_the_ids(main, random, items, groups):
    ids = random.integers(-2, groups, items).astype("int32")
    order, offsets = segsort.group(main(ids), groups + 1)
    same(order, np.argsort(np.where(ids < 0, groups, ids), kind="stable"))
    same(offsets, np.cumsum([0, *np.bincount(ids[ids >= 0], minlength=groups + 1)]))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "uint64"])
def test_ids_have_any_width(main, dtype):
    ids = np.array([[2, 0, 2, 1], [1, 1, 0, 1]], dtype)
    order, offsets = segsort.group(main(ids))
    same(order, [[1, 3, 0, 2], [2, 0, 1, 3]])
    same(offsets, [[0, 1, 2, 4], [0, 1, 4, 4]])
    ids[1, 2] = np.iinfo(dtype).max
    with pytest.raises(ValueError, match=f"groups has {ids[1, 2]} at item 2 of row 1, and num_groups is 3"):
        segsort.group(main(ids), 3)


@pytest.mark.parametrize(("items", "count"), SIZES)
def test_every_function_takes_groups(main, random, items, count):
    keys, ids = table_of(random, items, count)
    given, groups, theirs = main(keys), {"groups": main(ids), "num_groups": count + 1}, by_group(keys, ids)
    same(segsort.median(given, **groups), [*theirs.median(), np.nan])
    same(segsort.rank(given, method="average", **groups), theirs.rank().fillna(0))

    order = np.lexsort((keys, np.where(ids < 0, count, ids)))
    sorted_keys, positions = segsort.sort(given, return_indices=True, **groups)
    same(positions, order)
    same(sorted_keys, keys[order])
    best = segsort.topk(given, 2, **groups)
    same(best.indices, [*[list(part.nlargest(2).index) for _, part in theirs], [-1, -1]])

    found = segsort.unique(given, return_index=True, return_inverse=True, **groups)
    same(np.diff(to_host(found.offsets)), [*theirs.nunique(), 0])
    same(keys[to_host(found.index)], to_host(found.values))
    same(
        found.inverse,
        pandas.DataFrame({"g": np.where(ids < 0, np.nan, ids), "k": keys}).groupby(["g", "k"]).ngroup().fillna(-1),
    )


def test_the_medians_of_the_manual(each):
    same(segsort.median(each([1, 10, 3, 20, 5, 30], "float32"), groups=each([0, 1, 0, 1, 0, 1], "int32")), [3, 20])


@pytest.mark.parametrize("are_shared", [True, False])
def test_rows_along_another_axis_with_masks_and_values(main, random, are_shared):
    keys, mask = random.permutation(90).reshape(30, 3).astype("float32"), random.random((30, 3)) < 0.8
    ids = random.integers(-1, 4, 30 if are_shared else (30, 3))
    given = {"axis": 0, "groups": main(ids), "num_groups": 4}
    medians = segsort.median(main(keys), mask=main(mask), **given)
    ranks = segsort.rank(main(keys), **given)
    best = segsort.topk(main(keys), 1, origin="array", **given).indices
    _, first, second = segsort.sort(main(keys), values=main(-keys), return_indices=True, **given)
    for column, own in enumerate(np.broadcast_to(ids.T, (3, 30))):
        same(medians[:, column], by_group(np.where(mask, keys, np.nan)[:, column], own).median())
        same(ranks[:, column], by_group(keys[:, column], own).rank().fillna(0))
        same(best[:, 0, column], 3 * by_group(keys[:, column], own).idxmax() + column)
        same(first[:, column], -keys[to_host(second)[:, column], column])
    found = segsort.unique(main(keys), return_index=True, return_inverse=True, **given)
    same(keys.ravel()[to_host(found.index)], to_host(found.values))
    same(np.where(to_host(found.inverse) < 0, keys, to_host(found.values)[to_host(found.inverse)]), keys)


def test_columns_bitmaps_weights_and_sampling(main):
    keys, groups = main([4, 1, 3, 2, 9, 5], "float32"), main([1, 0, 1, 0, -1, 1], "int32")
    same(segsort.argsort((main([1, 0, 0, 0, 0, 1]), -keys), groups=groups), [3, 1, 2, 5, 0, 4])
    same(segsort.median(keys, mask=segsort.Bitmap(main([0b1111100], "uint8"), 1), groups=groups), [1.5, 4])
    same(segsort.median(keys, weights=main([1, 1, 1, 2, 1, 5]), groups=groups), [2, 5])
    same(segsort.top_p(keys, k=1, groups=groups), [-np.inf, -np.inf, -np.inf, 2, -np.inf, 5])
    same(segsort.sample(keys, temperature=0, groups=groups, num_groups=3).tokens, [3, 5, -1])


def test_out_keeps_its_unused_places(main):
    out = main(np.full((2, 2), 7.0)), main(np.full((2, 2), 1))
    segsort.topk(main([4.0, 1.0, 3.0]), 2, groups=main([1, 0, 1]), out=out)
    same(out[0], [[1, 7], [4, 3]])
    same(out[1], [[1, 1], [0, 2]])
    keys = main([4.0, 1.0, 3.0])
    same(segsort.sort(keys, groups=main([1, 0, 1]), out=keys), [1, 3, 4])


@pytest.mark.parametrize(
    ("keywords", "error", "text"),
    [
        ({"groups": [0, 3, 1], "num_groups": 3}, ValueError, "groups has 3 at item 1, and num_groups is 3"),
        ({"groups": [0.0, 1.0, 1.0], "num_groups": 2}, TypeError, "groups has dtype float32; it must be an integer"),
        ({"groups": [0, 1]}, ValueError, r"groups has shape \(2,\); it must be \(3,\)"),
        ({"groups": [0, 0, 0], "sizes": [3]}, ValueError, "sizes and groups cannot go together"),
        ({"groups": [0, 0, 0], "num_groups": 2**35}, ValueError, "makes sparse ids dense"),
        ({"num_groups": 2}, ValueError, "num_groups needs groups"),
        ({"segment_ids": [1, 0, 1]}, ValueError, "as groups may"),
    ],
)
def test_faults_name_their_cause(each, keywords, error, text):
    narrow = {int: "int32", float: "float32"}
    keywords = {
        name: each(one, narrow[type(one[0])]) if isinstance(one, list) else one for name, one in keywords.items()
    }
    with pytest.raises(error, match=text):
        segsort.median(each([1, 2, 3], "float32"), **keywords)


def test_groups_broadcast_as_masks_do(main):
    keys = np.array([[4, 1, 3], [2, 9, 8], [7, 5, 6]], "float32")
    same(segsort.median(main(keys), groups=main([[0, 1, 0]])), [[3.5, 1], [5, 9], [6.5, 5]])
    same(segsort.median(main(keys), axis=0, groups=main([[0], [1], [0]])), [[5.5, 3, 4.5], [2, 9, 8]])
    same(segsort.median(main(keys), axis=0, groups=main(keys > 4)), [[3, 1, 3], [7, 7, 7]])
    same(segsort.median(main(keys), axis=None, groups=main(keys > 4)), [2.5, 7])
    same(segsort.rank(main(keys), axis=None, groups=main(keys > 4)), [4, 1, 3, 2, 5, 4, 3, 1, 2])
    same(segsort.group(main([True, False, True])).order, [1, 0, 2])
    with pytest.raises(ValueError, match=r"groups has shape \(3, 2\);.* broadcast to that of keys, \(2, 3\)"):
        segsort.median(main(keys[:2]), axis=0, groups=main(np.zeros((3, 2), "int32")))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_omitted_items_and_those_of_no_group_have_no_rank(main, dtype):
    keys, ids = np.array([4, np.nan, 3, 2], "float32"), np.array([0, 0, 0, -1])
    same(segsort.rank(main(keys), groups=main(ids), nans="omit", dtype=dtype), by_group(keys, ids).rank())
    same(segsort.rank(main(keys), sizes=main([3]), nans="omit", dtype=dtype), [2, np.nan, 1, np.nan])
    same(segsort.rank(main([4, 1, 3, 2]), groups=main(ids), nans="omit", dtype=dtype), [3, 1, 2, np.nan])
    same(segsort.rank(main([4, 1, 3, 2]), groups=main(ids), dtype=dtype), [3, 1, 2, 0])


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16"])
def test_weights_may_be_narrow(main, dtype):
    weights = np.array([1, 0, 0, 100 if dtype == "int8" else 200]).astype(dtype)
    keys, q = np.array([1, 2, 3, 4], "float32"), [0.25, 0.75]
    wanted = np.quantile(keys, q, weights=weights.astype(int), method="inverted_cdf")
    same(segsort.quantile(main(keys), q, weights=main(weights)), wanted)


@pytest.mark.parametrize(("axis", "shape"), [(0, (4,)), (0, (4, 4)), (0, (4, 1)), (-1, (1, 4)), (None, (4, 4))])
@pytest.mark.parametrize(("q", "method"), [(0.5, "linear"), ([0, 0.4, 1], "lower")])
def test_groups_under_vmap_and_gradients(random, axis, shape, q, method):
    torch = pytest.importorskip("torch")
    keys = torch.tensor(random.permutation(32).reshape(2, 4, 4), dtype=torch.float64, device=DEVICE)
    ids = torch.tensor(random.integers(0, 2, (2, *shape)), device=DEVICE)

    def quantiles(keys, ids):
        return segsort.quantile(keys, q, axis=axis, method=method, groups=ids, num_groups=2, fill=0)

    each = torch.stack([quantiles(*one) for one in zip(keys, ids, strict=True)])
    torch.testing.assert_close(torch.vmap(quantiles)(keys, ids), each)
    torch.testing.assert_close(torch.vmap(quantiles, (0, None))(keys, ids[0])[0], each[0])
    torch.testing.assert_close(torch.vmap(quantiles, (None, 0))(keys[0], ids)[0], each[0])
    assert torch.autograd.gradcheck(lambda keys: quantiles(keys, ids[0]), keys[0].requires_grad_())


def test_in_pytorch(random):
    torch = pytest.importorskip("torch")
    keys = torch.tensor(random.permutation(40), dtype=torch.float64, device=DEVICE, requires_grad=True)
    ids = torch.tensor(random.integers(-1, 5, 40), device=DEVICE)

    def step(keys, ids):
        groups = {"groups": ids, "num_groups": 6}
        best = segsort.topk(keys, 3, fill=0, **groups).values
        return segsort.sort(keys, **groups), best, segsort.median(keys, fill=0, **groups), segsort.group(ids, 6).order

    assert torch.autograd.gradcheck(lambda keys: step(keys, ids)[:3], keys)
    torch.testing.assert_close(torch.compile(step, fullgraph=True, backend="aot_eager")(keys, ids), step(keys, ids))
    both = torch.vmap(step)(torch.stack([-keys, keys]), torch.stack([ids.flip(0), ids]))
    torch.testing.assert_close([one[1] for one in both], list(step(keys, ids)))


def test_in_jax():
    jax = pytest.importorskip("jax")
    keys, ids = jax.numpy.array([4.0, 1.0, 3.0, 2.0]), jax.numpy.array([1, 0, 1, -1])
    same(jax.jit(jax.grad(lambda keys: segsort.median(keys, groups=ids, num_groups=2).sum()))(keys), [0.5, 1, 0.5, 0])
    same(jax.jit(jax.vmap(lambda ids: segsort.group(ids, 2).offsets))(ids.reshape(2, 2)), [[0, 1, 2], [0, 0, 1]])
    with pytest.raises(ValueError, match="groups needs num_groups"):
        jax.jit(segsort.group)(ids)


def test_the_example_routes_as_pytorch_does():
    torch = pytest.importorskip("torch")
    example = example_named("route_experts")
    tokens, scores = torch.randn(50, 4, device=DEVICE), torch.randn(50, 8, device=DEVICE)
    ours = torch.compile(example.by_segsort, fullgraph=True, backend="aot_eager")(tokens, scores, 2)
    torch.testing.assert_close(ours, example.by_pytorch(tokens, scores, 2))
