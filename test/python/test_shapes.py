"""Scalars, several axes, arrays that broadcast, and values of any width, with their derivatives and under vmap."""

import numpy as np
import pytest
import segsort
from support import arrays_of, same, to_host

AXES = [(1, 2), (0, 2), (-1, 0), (2, 0, 1), (1,)]


def test_a_scalar_is_a_row_of_one(each):
    key = each(3, "float32")
    for found in segsort.topk(key, 1), segsort.kthvalue(key, 1), segsort.sort(key, 0, return_indices=True):
        assert [(one.shape, float(one)) for one in found] == [((), 3), ((), 0)]
    assert (float(segsort.median(key)), int(segsort.rank(key)), segsort.topk(key, 0).values.shape) == (3, 1, (0,))
    same(segsort.unique(key).values, [3])
    same(segsort.sort(key, values=(each([4, 5], "int32"), key))[1][0], [4, 5])
    with pytest.raises(ValueError, match=r"axis is 1, and keys has shape \(\)"):
        segsort.sort(key, 1)
    with pytest.raises(ValueError, match="k is 2, and the rows of keys have 1 items"):
        segsort.topk(key, 2)


def test_numpys_scalars_are_arrays():
    keys = np.array([2.0, 1.0])
    assert segsort.median(keys.sum()) == 3
    same(segsort.topk(keys, 1, largest=False, mask=np.True_, lengths=np.int64(1))[0], [2])


def test_random_keys_of_jax_broadcast():
    jax = arrays_of("jax").module
    key = jax.random.key(1)
    moved = segsort.sort(jax.numpy.array([2.0, 1.0]), values=key)[1]
    same(jax.random.key_data(moved), [jax.random.key_data(key)] * 2)


@pytest.mark.parametrize("axes", AXES)
def test_quantiles_along_several_axes(each, random, axes):
    keys = random.integers(0, 99, (3, 4, 5)).astype("float32")
    for q in 0.5, [0.25, 1]:
        for keepdims in False, True:
            found = to_host(segsort.quantile(each(keys), q, axes, keepdims=keepdims))
            np.testing.assert_array_equal(
                found, np.quantile(keys, q, axes, keepdims=keepdims).astype("f4"), strict=True
            )
    same(segsort.Sorter("float32", "median")(each(keys), axis=axes), np.median(keys, axes))
    masked = segsort.median(each(keys), dim=axes, mask=each(keys > 20))
    same(masked, np.nanmedian(np.where(keys > 20, keys, np.nan), axes))


@pytest.mark.parametrize(
    ("options", "words"),
    [({"axis": (0, -2)}, "names one twice"), ({"axis": (0, 2)}, r"axis is \(0, 2\), and"), ({"axis": ()}, "is empty")],
)
def test_wrong_axes(main, options, words):
    with pytest.raises(ValueError, match=words):
        segsort.median(main([[1.0, 2.0]]), **options)


@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("shape", [(5,), (4, 1), (3, 1, 5), ()])
def test_masks_and_values_broadcast(each, random, axis, shape):
    keys, mask, values = each(random.random((3, 4, 5)), "float32"), random.random(shape) < 0.7, random.random(shape)

    def found(widen):
        return segsort.topk(keys, 2, axis, mask=each(widen(mask)), values=each(widen(values), "float32"))

    for ours, expected in zip(found(np.asarray), found(lambda one: np.broadcast_to(one, keys.shape)), strict=True):
        same(ours, to_host(expected))


def test_lengths_broadcast(each):
    keys = each(np.tile([3, 2, 1], (2, 2, 1)), "int32")
    same(segsort.sort(keys, lengths=each([[2], [3]], "int32")), [[[2, 3, 1]] * 2, [[1, 2, 3]] * 2])
    same(segsort.topk(keys, 1, largest=False, lengths=each(2, "int32")).values, np.full((2, 2, 1), 2))


def test_values_of_any_width_go_with_positions(each, random):
    keys, hidden = each([[1, 0], [2, 3]], "int32"), random.random((2, 2, 768)).astype("float32")
    same(segsort.sort(keys, values=each(hidden))[1], [hidden[0, ::-1], hidden[1]])
    _, moved, positions = segsort.sort(keys, values=each(hidden), return_indices=True, origin="array")
    same(positions, [[1, 0], [2, 3]])
    same(moved, hidden.reshape(4, -1)[to_host(positions)])
    offsets = each([0, 1, 2], "int32")
    _, moved, positions = segsort.topk(keys, 2, values=keys, return_indices=True, offsets=offsets, origin="row")
    same(moved, [[[1, -1], [0, -1]], [[2, -1], [3, -1]]])
    same(positions, [[[0, -1], [1, -1]]] * 2)
    with pytest.raises(ValueError, match="return_indices needs origin='row'"):
        segsort.sort(keys, values=keys, return_indices=True, offsets=offsets)


def steps(xp):
    """Each takes keys of 3 x 4 x 5, and gives floats."""
    mask, lengths = xp([True, False, True, True, True]), xp([[2], [5], [4]], "int32")
    return [
        *[lambda keys, axes=axes: segsort.median(keys, axes) for axes in AXES],
        *[lambda keys, axes=axes: segsort.quantile(keys, [0.3, 0.8], axes, keepdims=True) for axes in AXES],
        lambda keys: segsort.median(keys, (0, 2), keepdims=True, mask=mask),
        lambda keys: segsort.median(keys, None, keepdims=True),
        lambda keys: segsort.sort(keys[0, 0, 0]) + segsort.topk(keys[0, 0, 1], 1)[0] + segsort.median(keys[1, 0, 0]),
        lambda keys: segsort.topk(keys[0, 0, 0], 1, k_per_segment=lengths[0, 0])[0],
        lambda keys: segsort.sort(keys[0, 0, 0], values=keys[1])[1],
        lambda keys: segsort.topk(keys, 2, values=keys[0, 0], lengths=lengths)[1],
        lambda keys: segsort.sort(keys, 1, values=keys[:, :1], return_indices=True)[1],
        lambda keys: segsort.topk(keys, 2, mask=keys[0] > 0, fill=0)[0],
    ]


@pytest.mark.parametrize("number", range(2 * len(AXES) + 8))
def test_derivatives_and_vmap_in_torch(random, number):
    xp = arrays_of("torch")
    torch, step, batch = xp.module, steps(xp)[number], xp(random.normal(size=(2, 3, 4, 5)))
    same(torch.vmap(step)(batch), np.stack([to_host(step(one)) for one in batch]))
    keys = batch[0].clone().requires_grad_()
    assert torch.autograd.gradcheck(step, keys, check_forward_ad=True, fast_mode=True)
    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(*[torch.autograd.grad(one(keys).square().sum(), keys) for one in (compiled, step)])
    torch.compiler.reset()


@pytest.mark.parametrize("number", range(2 * len(AXES) + 8))
def test_derivatives_and_vmap_in_jax(random, number):
    xp = arrays_of("jax")
    jax, step = xp.module, steps(xp)[number]
    batch = xp(random.permutation(120).reshape(2, 3, 4, 5) - 60.5, "float32")
    same(jax.jit(jax.vmap(step))(batch), np.stack([to_host(step(one)) for one in batch]))
    nudge = xp(random.random((3, 4, 5)) / 4, "float32")  # too little to change an order
    tangent = jax.jit(lambda keys: jax.jvp(step, [keys], [nudge])[1])(batch[0])
    np.testing.assert_allclose(tangent, step(batch[0] + nudge) - step(batch[0]), atol=1e-4)


def test_empty_rows_have_a_gradient_when_compiled():
    xp = arrays_of("torch")
    keys, offsets = xp([], "float32").requires_grad_(), xp([0, 0])
    step = xp.module.compile(lambda keys: segsort.median(keys, offsets=offsets), fullgraph=True, backend="aot_eager")
    step(keys).sum().backward()
    assert keys.grad.shape == (0,)


def test_jagged_tensors():
    xp = arrays_of("torch")
    torch, values = xp.module, xp([3, 1, 9, 4, 5], "float32").requires_grad_()

    def jagged(values, offsets=xp([0, 2, 5]), lengths=None):  # noqa: B008
        return torch.nested.nested_tensor_from_jagged(values, offsets, lengths)

    def lists(array):
        return [one.tolist() for one in array.unbind()]

    keys = jagged(values)
    assert lists(segsort.sort(keys)) == [[1, 3], [4, 5, 9]] and segsort.sort(keys).shape == keys.shape
    assert lists(segsort.sort(keys, values=-keys)[1]) == [[-1, -3], [-4, -5, -9]]
    assert lists(segsort.rank(keys)) == [[2, 1], [3, 1, 2]]
    assert segsort.topk(keys, 2, mask=keys < 9)[0].tolist() == [[3, 1], [5, 4]]
    assert segsort.median(jagged(values, lengths=xp([1, 2])), keepdims=True).tolist() == [[3], [6.5]]
    assert segsort.unique(keys).offsets.tolist() == [0, 2, 5]
    assert lists(segsort.argsort(jagged(torch.stack([values, -values], 1)), 1))[0] == [[1, 0], [0, 1]]
    for run in segsort.median, torch.compile(segsort.median, fullgraph=True, backend="aot_eager"):
        assert torch.autograd.grad(run(jagged(values)).sum(), values)[0].tolist() == [0.5, 0.5, 0, 0, 1]
    known = torch.nested.nested_tensor([values[:2].detach(), values[2:].detach()], layout=torch.jagged)
    assert segsort.sort(known).to_padded_tensor(0).tolist() == [[1, 3, 0], [4, 5, 9]]
    with pytest.raises(ValueError, match="axis must be its ragged one"):
        segsort.sort(keys, 0)
    with pytest.raises(ValueError, match="values must be jagged, with the very offsets"):
        segsort.sort(keys, values=jagged(values, xp([0, 3, 5])))
