"""Top-p and sampling, against a sort and a sum in float64."""

import numpy as np
import pytest
import segsort
from support import DEVICE, same, to_host


def logits_of(random, shape=(6, 3001)):
    return (4 * random.standard_normal(shape)).astype("float32")


def kept_of(row, p=1.0, k=0, temperature=1.0):
    """The positions in order, and their probabilities."""
    order = np.argsort(-row, kind="stable")[: k or None]
    weights = np.exp((row[order].astype("float64") - row.max()) / temperature)
    count = np.searchsorted(np.cumsum(weights), p * weights.sum()) + 1 if p < 1 else len(order)
    return order[:count], weights[:count] / weights[:count].sum()


def masked(rows, *parameters):
    found = np.full_like(rows, -np.inf)
    for i, row in enumerate(rows):
        kept = kept_of(row, *[np.broadcast_to(one, len(rows))[i] for one in parameters])[0]
        found[i, kept] = row[kept]
    return found


def test_parameters_are_numbers_or_arrays(each, random):
    rows, p, k = logits_of(random), np.linspace(0.1, 1, 6, dtype="float32"), np.array([0, 5, 50, 0, 2, 9], "int32")
    same(segsort.top_p(each(rows), 0.9), masked(rows, 0.9))
    same(segsort.top_p(each(rows), each(p), each(k), temperature=0.7), masked(rows, p, k, 0.7))
    same(segsort.top_p(each(rows.T.copy()), each(p[3:4].reshape(())), axis=0), masked(rows, p[3]).T)


def test_probabilities_and_draws(each, random):
    rows, uniform = logits_of(random), random.random(6).astype("float32")
    probabilities = to_host(segsort.top_p(each(rows), 0.8, probabilities=True))
    tokens, logprobs, counts = map(to_host, segsort.sample(each(rows), 0.8, uniform=each(uniform)))
    for i, row in enumerate(rows):
        kept, shares = kept_of(row, 0.8)
        drawn = np.searchsorted(np.cumsum(shares), uniform[i])
        assert np.allclose(probabilities[i, kept], shares, rtol=1e-5)
        assert np.count_nonzero(probabilities[i]) == len(kept)
        assert (tokens[i], counts[i]) == (kept[drawn], len(kept))
        assert logprobs[i] == pytest.approx(np.log(shares[drawn]), abs=1e-5)


def test_lengths_masks_and_segments(main, random):
    rows, lengths = logits_of(random), np.array([3001, 0, 1, 17, 2000, 5])
    valid = np.arange(3001) < lengths[:, None]
    expected = np.full_like(rows, -np.inf)
    expected[lengths > 0] = masked(np.where(valid, rows, -np.inf)[lengths > 0], 0.9)
    same(segsort.top_p(main(rows), 0.9, lengths=main(lengths)), expected)
    same(segsort.top_p(main(rows), 0.9, mask=main(valid)), expected)
    same(segsort.top_p(main(rows[valid]), 0.9, sizes=main(lengths)), expected[valid])
    greedy = segsort.sample(main(rows[valid]), temperature=0, sizes=main(lengths)).tokens
    same(greedy, np.where(lengths > 0, expected.argmax(1), -1))


def test_in_place_and_in_a_slice(main, random):
    rows = logits_of(random)
    given = main(rows.copy())
    same(segsort.top_p(given[:, 1:-5], 0.9), masked(rows[:, 1:-5], 0.9))
    assert segsort.top_p(given, 0.9, out=given) is given
    same(given, masked(rows, 0.9))


def test_a_seed_and_an_offset_follow_their_row(each, random):
    rows, seeds, turned = logits_of(random) / 4, np.arange(6, dtype="int32"), np.arange(6)[::-1]
    tokens = to_host(segsort.sample(each(rows), 0.9, seed=each(seeds), offset=3).tokens)
    same(segsort.sample(each(rows[turned]), 0.9, seed=each(seeds[turned]), offset=3).tokens, tokens[turned])
    assert not np.array_equal(to_host(segsort.sample(each(rows), 0.9, seed=each(seeds), offset=4).tokens), tokens)
    assert len(set(to_host(segsort.sample(each(rows[[0] * 6]), seed=2**64 - 1).tokens))) > 3


@pytest.mark.parametrize(
    ("keywords", "error", "text"),
    [
        ({"p": 1.5}, ValueError, "p is 1.5; it must be from 0 to 1"),
        ({"p": "0.9"}, TypeError, "p is a str"),
        ({"temperature": -1}, ValueError, "temperature is -1"),
        ({"k": 2.5}, TypeError, "k is a float"),
        ({"min_keep": 0}, ValueError, "min_keep is 0"),
        ({"p": np.ones(3)}, ValueError, r"p has shape \(3,\); it must be \(2,\)"),
        ({"k": np.ones(2)}, TypeError, "k has dtype float64"),
        ({"seed": 1, "uniform": 0.5}, ValueError, "either uniform or seed"),
        ({"offset": 1}, ValueError, "offset needs seed"),
    ],
)
def test_nonsense_is_refused(main, keywords, error, text):
    keywords = {name: main(one) if isinstance(one, np.ndarray) else one for name, one in keywords.items()}
    with pytest.raises(error, match=text):
        segsort.sample(main(np.zeros((2, 5), "float32")), **keywords)


@pytest.mark.parametrize("shape", [(), (1,)])
def test_rows_that_share_a_seed_draw_apart_even_if_it_is_an_array(each, shape):
    flat = each(np.zeros((6, 999)), "float32")
    expected = to_host(segsort.sample(flat, seed=5, offset=2).tokens)
    assert len(set(expected)) == 6
    same(segsort.sample(flat, seed=each(np.full(shape, 5), "int32"), offset=2).tokens, expected)
    same(segsort.sample(flat, seed=5, offset=each(np.full(shape, 2), "int32")).tokens, expected)


def test_numbers_may_change_under_torch_compile(random):
    torch = pytest.importorskip("torch")
    rows = torch.tensor(logits_of(random) / 4, device=DEVICE)

    def step(logits, p, k, number):
        return segsort.top_p(logits, p, k, dim=1), segsort.sample(logits, p, seed=5, offset=number)

    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
    for numbers in (0.9, 40, 2), (0.8, 30, 3), (0.7, 20, 4):
        torch.testing.assert_close(compiled(rows, *numbers), step(rows, *numbers))


def test_a_draw_stays_the_same_when_jax_maps_or_shards_it():
    jax = pytest.importorskip("jax")
    flat, seeds = jax.numpy.zeros((4, 999)), jax.numpy.arange(4)

    def draw(logits, seed):
        return segsort.sample(logits, seed=seed).tokens

    expected = draw(flat, 5)
    same(jax.jit(draw)(flat, 5), expected)
    same(jax.vmap(draw)(flat, seeds), draw(flat, seeds))
    for kind in jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit:
        with jax.set_mesh(jax.make_mesh((min(jax.device_count(), 4),), ("a",), (kind,))):
            sharded = jax.device_put(np.zeros((4, 999), "float32"), jax.P("a"))
            same(jax.jit(draw)(sharded, 5), expected)
            same(jax.jit(draw, static_argnums=1)(sharded, 5), expected)


def test_in_pytorch(random):
    torch = pytest.importorskip("torch")
    rows, p = torch.tensor(logits_of(random), device=DEVICE), torch.linspace(0.5, 0.9, 6, device=DEVICE)

    def step(logits, p):
        return segsort.top_p(logits, p, 40), segsort.sample(logits, p, seed=5, offset=torch.arange(6, device=DEVICE))

    expected = step(rows, p)
    torch.testing.assert_close(torch.compile(step, fullgraph=True, backend="aot_eager")(rows, p), expected)
    torch.testing.assert_close(torch.vmap(lambda row, p: segsort.top_p(row, p, 40))(rows, p), expected[0])
    assert torch.equal(segsort.top_p(rows.half(), p) > -np.inf, segsort.top_p(rows.half().float(), p) > -np.inf)

    draws = [segsort.sample(rows / 9).tokens for seed in (1, 1, 2) if torch.manual_seed(seed)]
    assert torch.equal(draws[0], draws[1]) and not torch.equal(draws[0], draws[2])

    segsort.top_p(rows.requires_grad_(), p, 40).clamp(min=-99).sum().backward()
    assert torch.equal(rows.grad, expected[0].isfinite().float())
    with pytest.raises(ValueError, match="has no derivative"):
        segsort.top_p(rows, p, probabilities=True)


def test_the_processor_does_what_hugging_faces_do(random):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    scores = torch.tensor(logits_of(random), device=DEVICE)
    theirs = transformers.LogitsProcessorList(
        [
            transformers.TemperatureLogitsWarper(1.5),
            transformers.TopKLogitsWarper(50),
            transformers.TopPLogitsWarper(0.9),
            transformers.MinPLogitsWarper(0.05),
        ]
    )
    ours = transformers.LogitsProcessorList([segsort.LogitsProcessor(0.9, 50, 0.05, 1.5)])
    torch.testing.assert_close(ours(None, scores), theirs(None, scores))


def test_in_jax(random):
    jax = pytest.importorskip("jax")
    rows, p = jax.numpy.array(logits_of(random)), jax.numpy.linspace(0.5, 0.9, 6)
    expected = masked(np.asarray(rows), np.asarray(p))
    same(jax.jit(jax.vmap(segsort.top_p))(rows, p), expected)
    same(jax.grad(lambda rows: segsort.top_p(rows, p).clip(-99).sum())(rows), np.isfinite(expected) * np.float32(1))
    same(jax.jit(lambda seed: segsort.sample(rows, k=1, seed=seed).tokens)(3), expected.argmax(1).astype("int32"))
    with pytest.raises(ValueError, match="needs uniform or seed"):
        segsort.sample(rows)


def test_parameters_may_be_columns_and_integers_of_any_width(main):
    logits = main(np.array([[0, 3, 1, 2]] * 2, "float32"))
    counts = {
        "p": (np.array([[0.5], [0.8]], "float32"), [1, 2]),
        "temperature": (np.array([0, 2], "int32"), [1, 4]),
        "k": (np.array([-3, 2], "int8"), [4, 2]),
        "min_keep": (np.array([[1], [200]], "uint8"), [4, 4]),
        "lengths": (np.array([[1], [3]], "int32"), [1, 3]),
    }
    for name, (given, wanted) in counts.items():
        same(segsort.sample(logits, uniform=0.5, **{name: main(given)}).counts, wanted)
