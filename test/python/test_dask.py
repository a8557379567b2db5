import dask
import dask.array as da
import dask.bag
import numpy as np
import pytest
import segsort.dask
from distributed import Client, LocalCluster
from support import order_of_segments, same, to_host


@pytest.fixture(scope="module")
def worker_cache(tmp_path_factory):
    """Of two worker processes, which would leave a file there if they compiled. Only the simulator must."""
    cache = tmp_path_factory.mktemp("cache")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "env": {"SEGSORT_CACHE_DIR": str(cache)}}
    with LocalCluster(n_workers=2, threads_per_worker=2, processes=True, **settings) as cluster, Client(cluster):
        yield cache


def test_rows(main, random, worker_cache):
    host = random.integers(0, 50, (40, 300)).astype("float32")
    rows = da.from_array(main(host), chunks=(7, -1))
    top = segsort.dask.topk(rows, 3, dtype="int32")
    assert top.indices.shape == (40, 3) and top.indices.dtype == "int32"
    ordered, positions, top_values, top_indices, sliced = dask.compute(
        segsort.dask.sort(rows), segsort.dask.argsort(rows), *top, segsort.dask.sort(rows[:, ::2])
    )
    same(ordered, np.sort(host))
    same(positions, np.argsort(host, kind="stable"))
    same(top_values, -np.sort(-host)[:, :3])
    same(top_indices, np.argsort(-host, kind="stable")[:, :3])
    same(sliced, np.sort(host[:, ::2]))
    assert segsort.SIMULATED or not list(worker_cache.iterdir())


def test_questions(main, random, worker_cache):
    host = random.integers(0, 9, (4, 3, 20)).astype("float32")
    rows = da.from_array(main(host), chunks=(3, 2, -1))
    for name, *arguments in ["kthvalue", 2], ["quantile", [0.25, 0.5]], ["median"], ["rank"], ["unique"]:
        found, expected = (
            getattr(module, name)(keys, *arguments) for module, keys in ((segsort.dask, rows), (segsort, main(host)))
        )
        for lazy, array in zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]:
            assert lazy.dtype == array.dtype
            same(lazy.compute(), to_host(array))


def test_sampling_and_groups(main, random, worker_cache):
    host, ids = random.normal(size=(5, 3, 20)).astype("float32"), random.integers(-1, 4, (5, 20))
    p, seeds = random.random((5, 3)).astype("float32"), np.arange(3)
    for name, keys, given in (
        ("top_p", host, {"p": p, "k": 9}),
        ("sample", host, {"p": 0.9, "seed": seeds, "offset": 4}),
        ("group", ids, {"num_groups": 4}),
    ):
        found = getattr(segsort.dask, name)(da.from_array(main(keys), chunks=(2, *keys.shape[1:])), **given)
        expected = getattr(segsort, name)(keys, **given)
        for lazy, array in zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]:
            assert (lazy.dtype, lazy.shape) == (array.dtype, array.shape)
            same(lazy.compute(), array)


def test_chunks_do_not_draw_alike(main, worker_cache):
    flat = da.from_array(main(np.zeros((40, 1000)), "float32"), chunks=(10, -1))
    tokens = to_host(segsort.dask.sample(flat).tokens.compute())
    assert len({tuple(chunk) for chunk in tokens.reshape(4, 10)}) == 4
    with pytest.raises(ValueError, match="all chunks would draw alike"):
        segsort.dask.sample(flat, seed=1)


def test_unique_keys_of_empty_rows(main, worker_cache):
    same(
        segsort.dask.unique(da.from_array(main(np.zeros((3, 0)), "float32"), chunks=(2, -1))).offsets.compute(), [0] * 4
    )


def test_ragged_partitions(main, random, worker_cache):
    offsets = [np.cumsum([0, *random.integers(0, 400, 10)], dtype="int32") for _ in range(6)]
    keys = [random.integers(0, 9, edges[-1]).astype("float32") for edges in offsets]
    starts = [np.repeat(edges[:-1], np.diff(edges)) for edges in offsets]
    orders = [order_of_segments(*pair) + start for *pair, start in zip(keys, offsets, starts, strict=True)]

    bag = dask.bag.from_sequence([(main(k), main(o)) for k, o in zip(keys, offsets, strict=True)], npartitions=3)
    results = segsort.dask.sort_ragged(bag, "float32", offsets_dtype="int32").compute()
    for (ordered, _), host, order in zip(results, keys, orders, strict=True):
        same(ordered, host[order])

    parts = [dask.delayed((main(k), main(o), main(range(len(k)), "int32"))) for k, o in zip(keys, offsets, strict=True)]
    results = dask.compute(*segsort.dask.sort_ragged(parts, "float32", offsets_dtype="int32", values_dtype="int32"))
    for (_, _, values), order in zip(results, orders, strict=True):
        same(values, order)
    assert segsort.SIMULATED or not list(worker_cache.iterdir())


def test_errors(main, worker_cache):
    with pytest.raises(ValueError, match="each row must be in one"):
        segsort.dask.sort(da.zeros((4, 4), chunks=2))
    bad = dask.delayed((main([1], "float32"), main([0, 2], "int32")))
    with pytest.raises(ValueError, match="offsets makes segment 0"):
        segsort.dask.sort_ragged([bad], "float32", offsets_dtype="int32")[0].compute()
