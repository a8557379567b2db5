"""Under JAX's transformations."""

import re

import numpy as np
import pytest
import segsort
from support import run_python, same

jax = pytest.importorskip("jax")
jnp = jax.numpy


def normal(*shape):
    return jnp.asarray(np.random.default_rng(sum(shape)).normal(size=shape), "float32")


def test_inside_jit_as_outside():
    sorter = segsort.Sorter("float32")

    def step(keys, offsets):
        return (
            sorter(keys + 1),
            segsort.argsort(keys, 0),
            segsort.topk(2 * keys, 3),
            segsort.sort(keys, offsets=offsets, mask=keys > 0),
            segsort.topk(keys, 2, segment_ids=jnp.arange(9000) // 5000, num_segments=3, fill=np.nan),
        )

    compiled = jax.jit(step)
    for shift in range(3):
        arguments = normal(2, 9000) + shift, jnp.asarray([1, 9, 8990 + shift])
        jax.tree.map(same, compiled(*arguments), step(*arguments))
    same(compiled(*arguments)[2].indices, jax.lax.top_k(arguments[0], 3)[1])


def test_what_needs_the_contents():
    keys = normal(4)
    with pytest.raises(ValueError, match="segment_ids needs num_segments"):
        jax.jit(lambda ids: segsort.sort(keys, segment_ids=ids))(jnp.zeros(4, "int32"))
    checked = jax.jit(lambda offsets: segsort.sort(keys, offsets=offsets))
    with pytest.raises(ValueError, match="unique needs size"):
        jax.jit(segsort.unique)(keys)
    same(checked(jnp.asarray([0, 4])), np.sort(keys))


def test_a_fault_stops_a_compiled_function():
    code = "import jax, segsort; x = jax.numpy.arange(4); print(jax.jit(lambda at: segsort.sort(x, offsets=at))(x * 2))"
    ended = run_python(code)
    assert ended.returncode != 0 and re.search("must lie within|which is outside", ended.stdout + ended.stderr)


def test_vmap():
    keys = normal(3, 4, 5)
    same(jax.vmap(jax.vmap(segsort.argsort), in_axes=2)(keys), np.argsort(np.moveaxis(keys, 2, 0)))
    same(jax.vmap(lambda row: segsort.argsort(row, origin="array"))(keys[0]), np.argsort(keys[0]))
    assert jax.vmap(lambda row: segsort.argsort(row, origin="array"))(keys[:0]).shape == (0, 4, 5)
    by_sizes = jax.jit(jax.vmap(lambda sizes: segsort.sort(jnp.float32([3, 2, 1]), sizes=sizes)))
    same(by_sizes(jnp.int32([[1, 2], [2, 1]])), [[3, 1, 2], [2, 3, 1]])


def test_derivatives():
    def loss(top_k):
        return lambda keys: (top_k(keys, 2)[0] ** 3).cumsum(-1).sum()

    keys, ours, theirs = normal(3, 4), loss(segsort.topk), loss(jax.lax.top_k)
    transforms = jax.grad, jax.jacfwd, jax.hessian, lambda f: jax.grad(jax.jit(f)), lambda f: jax.vmap(jax.grad(f))
    for transform in transforms:
        np.testing.assert_allclose(transform(ours)(keys), transform(theirs)(keys), rtol=1e-5)

    def carried(keys, values):
        return segsort.sort(keys, values=values, offsets=jnp.int32([0, 3]))[1] @ jnp.float32([1, 2, 3, 4])

    same(jax.grad(carried, 1)(jnp.float32([3, 1, 2, 0]), jnp.ones(4)), [3, 1, 2, 4])
    same(jax.grad(lambda x: x[segsort.argsort(x)[0]])(jnp.float32([3, 1, 2])), [0, 1, 0])


@pytest.mark.skipif(jax.device_count() < 4, reason="this needs four devices")
@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_sharding(kind):
    mesh = jax.make_mesh((2, 2), ("a", "b"), (getattr(jax.sharding.AxisType, kind),) * 2)
    host, offsets = np.asarray(normal(4, 6, 8)), np.int32([0, 3, 8])

    def step(keys):
        return segsort.topk(keys, 2).indices, segsort.sort(keys, offsets=jnp.asarray(offsets))

    expected = step(jnp.asarray(host))
    with jax.set_mesh(mesh):
        for spec in jax.P("a", "b"), jax.P("a", None, "b"):
            keys = jax.device_put(host, spec)
            jax.tree.map(same, jax.jit(step)(keys), expected)
            jax.tree.map(same, step(keys), expected)
            same(jax.grad(lambda x: (segsort.sort(x) ** 2).sum())(keys), 2 * host)
        by_rows = jax.device_put(host, jax.P("a", "b"))
        assert "all-gather" not in jax.jit(step).lower(by_rows).compile().as_text()
        mask, values = host[:, :1] > 0, host[0]
        for call in (lambda x: segsort.topk(x, 2, mask=mask, values=values)), lambda x: segsort.median(x, (0, 2)):
            jax.tree.map(same, jax.jit(call)(by_rows), call(host))
        along_the_first = jax.jit(lambda x: segsort.quantile(x, [0.25, 0.5], 0))
        by_columns = jax.device_put(host, jax.P(None, "a", "b"))
        assert "all-gather" not in along_the_first.lower(by_columns).compile().as_text()
        np.testing.assert_allclose(along_the_first(by_columns), np.quantile(host, [0.25, 0.5], 0), atol=1e-6)
        mapped = jax.shard_map(step, in_specs=jax.P("a", "b"), out_specs=jax.P("a", "b"))
        jax.tree.map(same, jax.jit(mapped)(by_rows), expected)


@pytest.mark.skipif(jax.device_count() < 4, reason="this needs four devices")
def test_vmap_and_gradients_on_a_mesh_of_one_explicit_axis():
    host = np.asarray(normal(4, 6))
    keys = jax.device_put(host, jax.NamedSharding(jax.make_mesh((4,), ("a",)), jax.P("a")))
    for run in jax.vmap(segsort.sort), jax.jit(jax.vmap(segsort.sort)):
        same(run(keys), np.sort(host))
    with jax.set_mesh(keys.sharding.mesh):
        for step in (
            lambda x: segsort.topk(x, 2, origin="array").values,
            lambda x: segsort.sort(jnp.asarray(host), values=x)[1] ** 2,
            lambda x: segsort.median(x, (0, 1)),
        ):
            gradient = jax.grad(lambda x, step=step: step(x).sum())
            same(gradient(keys), gradient(jnp.asarray(host)))


@pytest.mark.skipif(jax.device_count() < 4, reason="this needs four devices")
def test_gradients_inside_shard_map():
    mesh, keys = jax.make_mesh((4,), ("a",), (jax.sharding.AxisType.Auto,)), normal(8, 6)

    def gradients(top_k):
        def shard(keys, weights):
            best, places = top_k(keys, 1)
            return best[:, 0] * weights[places[:, 0]]

        mapped = jax.shard_map(shard, mesh=mesh, in_specs=(jax.P("a"), jax.P()), out_specs=jax.P("a"))
        return jax.grad(lambda *arguments: mapped(*arguments).sum(), (0, 1))(keys, normal(6))

    jax.tree.map(np.testing.assert_allclose, gradients(segsort.topk), gradients(jax.lax.top_k))


def test_constants_inside_jit():
    keys, ids, sizes = jnp.float32([3, 1, 2]), jnp.int32([0, 0, 1]), jnp.int32([2, 2])
    same(jax.jit(lambda x: segsort.sort(x, segment_ids=ids))(keys), [1, 3, 2])
    with pytest.raises(ValueError, match="is outside"):
        jax.jit(lambda x: segsort.sort(x, sizes=sizes))(keys)


def test_wide_arrays_of_another_library(main):
    keys = jnp.float32([3, 1, 2])
    with pytest.raises(ValueError, match="is outside"):
        segsort.sort(keys, offsets=main([0, 2**32 + 3], "int64"))
    with pytest.raises(ValueError, match="is outside"):
        segsort.sort(keys, offsets=(main([-7], "int64"), main([-3], "int64")))
    same(segsort.argsort(keys, out=main([0, 0, 0], "int64")), [1, 2, 0])
    assert segsort.argsort(keys, offsets=main([0, 3], "int32")).dtype == "int32"


def test_values_of_less_than_a_byte():
    same(segsort.sort(jnp.float32([3, 1, 2]), values=jnp.array([1, 2, 3], jnp.int4))[1].astype("int32"), [2, 3, 1])


def test_questions_and_columns_under_jit_and_vmap():
    def answers(keys):
        columns = segsort.sort((keys.round(), keys), descending=(False, True))
        columns += segsort.unique((keys > 0, keys.round()), size=12, fill=1).values
        return (
            segsort.median(keys),
            segsort.rank(keys, method="average"),
            *segsort.unique(keys.round(), size=9),
            *columns,
        )

    keys = normal(3, 2, 10)
    in_turn = zip(*map(answers, keys), strict=True)
    for found, expected in zip(jax.jit(jax.vmap(answers))(keys), in_turn, strict=True):
        same(found, np.stack(expected))


def test_quantiles_have_the_gradients_of_jax():
    keys = normal(3, 10)
    ours = jax.grad(lambda keys: segsort.quantile(keys, 0.3).sum())(keys)
    np.testing.assert_allclose(ours, jax.grad(lambda keys: jnp.quantile(keys, 0.3, -1).sum())(keys), atol=1e-4)


def test_columns_have_the_gradients_of_jax():
    keys, weights = normal(2, 3, 10)
    ours = jax.grad(lambda keys: (segsort.sort((keys.round(), keys))[1] * weights).sum())(keys)
    same(ours, jax.grad(lambda keys: (jnp.sort(keys) * weights).sum())(keys))


def test_bounds_from_numpy_do_not_widen_ranks():
    assert segsort.rank(normal(6), sizes=np.array([2, 4]), method="average").dtype == "float32"


def test_gradients_with_no_promotion_of_ranks():
    keys, offsets = normal(3, 10), jnp.int32([1, 4])
    with jax.numpy_rank_promotion("raise"):
        same(jax.grad(lambda x: segsort.median(x).sum())(keys).sum(-1), [1, 1, 1])
        same(jax.grad(lambda x: segsort.sort(x, offsets=offsets).sum())(keys), np.ones((3, 10)))
    with jax.numpy_dtype_promotion("strict"):
        best = jax.grad(lambda x: segsort.topk(x, 2, mask=segsort.Bitmap(jnp.uint8([0b001])), fill=0)[0].sum())
        same(best(jnp.float32([1, 9, 8])), [1, 0, 0])


@pytest.mark.skipif(segsort.SIMULATED, reason="the simulator takes the thread as it finds it")
def test_subnormal_medians_survive_xlas_threads():
    """On the CPU those flush subnormals to zero."""
    for dtype in "float16", "float32":
        least = np.finfo(dtype).smallest_subnormal
        same(jax.jit(segsort.median)(jnp.asarray(np.array([2 * least, 4 * least], dtype))), 3 * least)


@pytest.mark.needs_kernels
def test_an_export_runs_in_another_process(tmp_path):
    def step(keys):
        return segsort.topk(keys, 2).indices, segsort.sort(keys, key="float key(float x) { return -x; }")

    checks = [jax.export.DisabledSafetyCheck.custom_call("segsort")]
    for name, shape in ("symbolic", jax.export.symbolic_shape("rows, 3")), ("fixed", (1, 3)):
        exported = jax.export.export(jax.jit(step), disabled_checks=checks)(jax.ShapeDtypeStruct(shape, "float32"))
        (tmp_path / name).write_bytes(exported.serialize())
    ran = run_python(f"""
import pathlib, jax, segsort.jax
for file in pathlib.Path({str(tmp_path)!r}).iterdir():
    program = jax.export.deserialize(bytearray(file.read_bytes()))
    print([one.tolist() for one in program.call(jax.numpy.float32([[1, 3, 2]]))])
""")
    assert ran.stdout.count("[[[1, 2]], [[3.0, 2.0, 1.0]]]") == 2, ran.stderr
