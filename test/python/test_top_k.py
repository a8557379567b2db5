"""Strides, lengths, the fill and input order."""

import numpy as np
import pytest
import segsort
from support import arrays_of, same, to_host

PADDED = [[1, 3, 2, 99], [6, 4, 5, 99]]


def test_the_fill_does_not_outrank_real_logits(each):
    keys, offsets = each([-5, -7, -1], "float32"), each([0, 1, 3], "int32")
    best = segsort.topk(keys, 2, offsets=offsets, dtype="int32")
    same(best.values, [[-5, -np.inf], [-1, -7]])
    same(best.indices, [[0, -1], [1, 0]])
    same(segsort.topk(keys, 2, offsets=offsets, fill=0, dtype="int32").values, [[-5, 0], [-1, -7]])


@pytest.mark.parametrize(
    ("dtype", "least", "most"), [("int16", -(2**15), 2**15 - 1), ("uint8", 0, 255), ("bool", 0, 1)]
)
def test_integers_are_padded_with_the_ends_of_their_range(main, dtype, least, most):
    for largest, worst in (True, least), (False, most):
        same(segsort.topk(main([1], dtype), 2, largest=largest, sizes=main([1], "int32")).values, [[1, worst]])


def test_unused_integer_values_are_as_unused_positions(each):
    keys, sizes = each([5], "float32"), each([1], "int32")
    for values, unused in (each([7], "int32"), -1), (each([7], "uint32"), 2**32 - 1), (each([7], "float32"), 0):
        same(segsort.topk(keys, 2, sizes=sizes, values=values)[1], [[7, unused]])
        same(segsort.topk(keys, 2, sizes=sizes, values=(values, values))[1][0], [[7, unused]])


def test_a_masked_key_never_shows(each):
    keys, mask = each([1, 9, 8], "float32"), each([1, 0, 0], "bool")
    for options, expected in ({}, -np.inf), ({"fill": -3}, -3), ({"largest": False}, np.inf):
        values, indices, valid = segsort.topk(keys, 2, mask=mask, dtype="int32", **options)
        same(values, [1, expected])
        same(indices, [0, 1])
        same(valid, [1, 0])
    assert tuple(segsort.topk(keys, 0, mask=mask, dtype="int32")[2].shape) == (0,)


def test_out_is_filled_only_on_request(each):
    if each.name == "jax":
        pytest.skip("its arrays cannot be written")
    keys, offsets = each([-5], "float32"), each([0, 1], "int32")
    out = each([[7, 7]], "float32"), each([[7, 7]], "int32")
    same(segsort.topk(keys, 2, offsets=offsets, out=out).indices, [[0, 7]])
    same(segsort.topk(keys, 2, offsets=offsets, out=out, mask=keys > 0)[0], [[-np.inf, 7]])
    same(segsort.topk(keys, 2, offsets=offsets, out=out, fill=9).values, [[-5, 9]])
    same(out[1], [[0, -1]])


@pytest.mark.parametrize(
    ("number", "dtype", "expected"),
    [
        (-np.inf, "bfloat16", 0xFF80),
        (1.00390625, "bfloat16", 0x3F80),
        (1.01171875, "bfloat16", 0x3F82),
        (np.nan, "bfloat16", 0x7FC0),
        (-(10**400), "float16", 0xFC00),
        (np.uint64(2**64 - 1), "uint64", 2**64 - 1),
        (-2.0, "int8", 0xFE),
        (True, "bool", 1),
    ],
)
def test_the_bits_of_a_fill(number, dtype, expected):
    torch = pytest.importorskip("torch")
    there = arrays_of("torch")
    keys = there([], "uint8").new_empty(0, dtype=getattr(torch, dtype))
    filled = segsort.topk(keys, 1, sizes=there([0], "int32"), fill=number).values
    assert int.from_bytes(to_host(filled.view(torch.uint8)).tobytes(), "little") == expected


@pytest.mark.parametrize("fill", [-np.inf, np.nan, 0.5, 2**31, 10**400, "1"])
def test_a_fill_must_fit_the_keys(each, fill):
    with pytest.raises((TypeError, ValueError), match="fill is"):
        segsort.topk(each([1], "int32"), 1, fill=fill)


def test_a_slice_is_read_in_place(each):
    best = segsort.topk(each(PADDED, "float32")[:, :3], 1, dtype="int32")
    same(best.values, [[3], [6]])
    same(best.indices, [[1], [0]])


def test_rows_at_any_one_distance(each, random):
    host = random.normal(size=(4, 3, 310)).astype("float32")
    for cut in np.s_[:, -1], np.s_[:, :, 5:300], np.s_[::2, 1:2], np.s_[1, :, :1]:
        same(segsort.sort(each(host)[cut]), np.sort(host[cut]))
    if each.name != "torch":
        same(segsort.sort(each(host)[::-1, 0]), np.sort(host[::-1, 0]))


def test_values_may_be_broadcast(each):
    ids = each([10, 20, 30], "int32")
    rows = (each.module.numpy if each.name == "jax" else each.module).broadcast_to(ids, (2, 3))
    same(segsort.sort(each(PADDED, "float32")[:, :3], values=rows)[1], [[10, 30, 20], [20, 30, 10]])


def test_lengths(each):
    keys, lengths = each(PADDED, "float32"), each([3, 4], "int32")
    best = segsort.topk(keys, 1, lengths=lengths, dtype="int32")
    same(best.values, [[3], [99]])
    same(best.indices, [[1], [3]])

    lengths = each([3, 2], "int32")
    same(segsort.sort(keys[:, :3], lengths=lengths), [[1, 2, 3], [4, 6, 5]])
    same(segsort.topk(keys, 3, lengths=lengths, dtype="int32").indices, [[1, 2, 0], [0, 1, -1]])


def test_a_bad_length_raises(each):
    keys, lengths = each(PADDED, "float32"), each([5, 1], "int32")
    with pytest.raises(ValueError, match="lengths has 5 for row 0"):
        segsort.topk(keys, 1, lengths=lengths)
    with pytest.raises(ValueError, match=r"lengths has shape \(3, 1\)"):
        segsort.topk(keys, 1, lengths=each([[1], [1], [1]], "int32"))
    with pytest.raises(ValueError, match="offsets and lengths"):
        segsort.topk(keys[0], 1, offsets=lengths, lengths=lengths)


def test_positional_arguments_as_in_torch(each):
    for sorted_ in True, False:
        least = segsort.topk(each([1, 3, 2], "float32"), 2, -1, False, sorted_, dtype="int32")
        same(least.values, [1, 2])
        same(least.indices, [0, 2])


def test_unsorted_has_the_same_items(each, random):
    host = random.integers(0, 9999, (4, 60_000)).astype("float32")
    best = segsort.topk(each(host), 25_000, sorted=False)
    indices = np.array(best.indices.tolist())
    same(np.sort(indices), np.sort(np.argsort(-host, kind="stable")[:, :25_000]))
    same(best.values, np.take_along_axis(host, indices, 1))


@pytest.mark.parametrize("k", [3, 100, 2500])
def test_by_position(each, random, k):
    host = random.integers(0, 99, (2, 3000)).astype("float32")
    expected = np.sort(np.argsort(-host, kind="stable")[:, :k])
    best = segsort.topk(each(host), k, by_position=True, dtype="int32")
    same(best.indices, expected)
    same(best.values, np.take_along_axis(host, expected, 1))


def test_a_sorter_takes_them_all(each):
    built = segsort.Sorter("float32", "topk", positions_dtype="int32", lengths_dtype="int32", by_position=True)
    sorter = segsort.Sorter.from_blob(built.blob)
    keys = each(PADDED, "float32")[:, 1:]
    same(sorter(keys, 2, lengths=each([3, 1], "int32"), fill=-1).values, [[3, 99], [4, -1]])
    with pytest.raises(TypeError, match="lengths is missing"):
        sorter(keys, 2)
