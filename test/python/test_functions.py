from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import segsort
from support import OnlyDLPack, order_of_segments, same, to_host

NAN = np.nan


@pytest.mark.parametrize("shape", [(7,), (5, 33), (2, 3, 300), (2, 9000), (0, 4), (3, 0)])
def test_rows(each, random, shape):
    host = random.integers(0, 50, shape).astype("float32")
    keys = each(host)
    ordered, positions = segsort.sort(keys), segsort.argsort(keys, axis=len(shape) - 1, dtype="int32")
    assert type(ordered) is type(positions) is type(keys)
    same(ordered, np.sort(host))
    same(positions, np.argsort(host, kind="stable"))
    same(keys, host)


def test_positions_have_the_dtype_that_the_library_indexes_with(each):
    positions = to_host(segsort.argsort(each([2, 1], "float32")))
    assert positions.dtype == ("int32" if each.name == "jax" else "int64")


def test_torchs_habits(each):
    keys = each([[1, 3, 2]], "float32")
    ordered = segsort.sort(keys, dim=-1, stable=True, return_indices=True)
    same(ordered.values, [[1, 2, 3]])
    same(ordered.indices, [[0, 2, 1]])
    same(segsort.topk(keys, 1, -1, sorted=True, dtype="int32").values, [[3]])
    if each.name == "torch":
        same(each.module.compile(lambda x: segsort.sort(-x) + 1, backend="eager")(keys), [[-2, -1, 0]])


def test_segments(each, random):
    offsets = np.cumsum([0, 3, 0, 300, 1, 10000, 40], dtype="int32")
    host = random.normal(size=offsets[-1]).astype("float32")
    order = order_of_segments(host, offsets)
    same(segsort.argsort(each(host), offsets=each(offsets), dtype="int32"), order)
    ordered = segsort.sort(each(host), offsets=each(offsets), max_length=10000)
    same(ordered, host[order + np.repeat(offsets[:-1], np.diff(offsets))])


def test_places_outside_segments(each):
    keys, pair = each([9, 7, 3, 8, 6, 1, 0], "float32"), (each([4, 1], "int32"), each([6, 3], "int32"))
    same(segsort.sort(keys, offsets=pair), [9, 3, 7, 8, 1, 6, 0])
    same(segsort.argsort(keys, offsets=pair, dtype="int32"), [-1, 1, 0, -1, 1, 0, -1])
    same(segsort.sort(keys, offsets=pair, check=False), [9, 3, 7, 8, 1, 6, 0])
    same(segsort.sort(keys, offsets=(each([1, 6], "int32"), each([3, 4], "int32"))), [9, 3, 7, 8, 6, 1, 0])


def test_values_of_several_elements_descending(each, random):
    host = random.integers(0, 5, (4, 50)).astype("int16")
    points = random.normal(size=(4, 50, 3)).astype("float32")
    keys, values = segsort.sort(each(host), values=each(points), descending=True)
    order = np.argsort(-host, kind="stable")
    same(keys, np.take_along_axis(host, order, 1))
    same(values, np.take_along_axis(points, order[..., None], 1))


def test_nans(main):
    keys = main([2, NAN, -1], "float32")
    same(segsort.sort(keys), [-1, 2, NAN])
    same(segsort.sort(keys, nans="first"), [NAN, -1, 2])
    same(segsort.topk(keys, 2, dtype="int32").values, [NAN, 2])


def test_topk_of_rows(each, random):
    host = random.integers(0, 100, (3, 2000)).astype("float32")
    top = segsort.topk(each(host), 5, dtype="int32")
    order = np.argsort(-host, kind="stable")[:, :5]
    same(top.indices, order)
    same(top.values, np.take_along_axis(host, order, 1))
    assert tuple(segsort.topk(each(host), 0, dtype="int32").values.shape) == (3, 0)


def test_topk_of_short_segments(each):
    keys, offsets = each([5, 4, 9, 8, 7, 6], "float32"), each([0, 1, 1, 4, 6], "int32")
    values, indices = segsort.topk(
        keys, 2, largest=False, offsets=offsets, k_per_segment=each([2, 2, 2, 1], "int32"), dtype="int32"
    )
    same(values, [[5, np.inf], [np.inf, np.inf], [4, 8], [6, np.inf]])
    same(indices, [[0, -1], [-1, -1], [0, 2], [1, -1]])


def test_bool_masks(each, random):
    host = random.integers(0, 9, (3, 21)).astype("float32")
    first, second = random.random((2, *host.shape)) < 0.8
    keys, mask = segsort.sort(each(host), mask=[each(first), each(second)])
    order = np.argsort(np.where(first & second, host, np.inf), kind="stable")
    same(keys, np.take_along_axis(host, order, 1))
    same(mask, np.take_along_axis(first & second, order, 1))


def test_keys_outside_segments_keep_their_validity(each):
    keys, offsets = each([4, 3, 2, 1, 0], "float32"), each([0, 2], "int32")
    flags, bitmap = each([0, 1, 1, 0, 1], "bool"), segsort.Bitmap(each([0b0111100], "uint8"), 2)
    same(segsort.sort(keys, offsets=offsets, mask=flags)[1], [1, 0, 1, 0, 1])
    same(segsort.sort(keys, offsets=offsets, mask=(flags, bitmap))[1], [1, 0, 1, 0, 0])


def test_a_bitmap_has_whole_words(each):
    def bits_after(mask, **segments):
        return segsort.sort(each([4, 3, 2, 1, 0], "float32"), mask=mask, **segments)[1].bits

    given, offsets = each([0b10010110, 7], "uint8"), each([0, 2], "int32")
    same(bits_after(segsort.Bitmap(given)), [0b111, 0, 0, 0])
    same(bits_after(segsort.Bitmap(given), offsets=offsets), [0b10101, 0, 0, 0])
    same(bits_after(segsort.Bitmap(given, 1), offsets=offsets), [0b01011, 0, 0, 0])
    same(bits_after([], offsets=offsets), [0b11111, 0, 0, 0])
    same(given, [0b10010110, 7])


def test_bitmaps_and_nulls_first(main):
    mask = segsort.Bitmap(main([0b01101000], "uint8"), offset=3)
    keys, values, bitmap = segsort.topk(
        main([1, 2, 3, 4], "float32"), 3, values=main([10, 20, 30, 40], "int32"), mask=mask, nulls="first"
    )
    same(keys, [-np.inf, 4, 3])
    same(values, [20, 40, 30])
    assert to_host(bitmap.bits)[0] == 0b110


def test_out(main):
    keys, offsets = main([3, 1, 2, 0], "float32"), main([0, 3], "int32")
    positions = main([7, 7, 7, 7], "int32")
    assert segsort.argsort(keys, offsets=offsets, out=positions) is positions
    same(positions, [1, 2, 0, 7])
    assert segsort.sort(keys, offsets=offsets, out=keys) is keys
    same(keys, [1, 2, 3, 0])
    out = main([0], "float32"), main([0], "int32")
    same(segsort.topk(keys, 1, out=out).indices, [2])
    same(out[0], [3])


def test_arrays_of_other_libraries(main, each):
    keys, offsets = [3, 1, 2, 0], [0, 2, 4]
    same(segsort.sort(main(keys, "float32"), offsets=each(offsets, "int32")), [1, 3, 0, 2])
    same(segsort.sort(each(keys, "float32"), mask=main([0, 1, 1, 1], "bool"))[0], [0, 1, 2, 3])
    ordered = segsort.sort(OnlyDLPack(each(keys, "float32")), offsets=OnlyDLPack(each(offsets, "int32")))
    assert type(ordered) is main.module.ndarray
    same(ordered, [1, 3, 0, 2])


def test_handles_are_reused_by_all_threads(main, no_more_builds):
    segsort.sort(main(range(300), "float32"))
    no_more_builds()
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(lambda n: segsort.sort(main(range(n, 0, -1), "float32")), range(290, 310))
    for n, result in enumerate(results, 290):
        same(result, range(1, n + 1))


def test_a_call_like_an_earlier_one_has_its_own_segments_and_masks(main):
    def best(**segments):
        arrays = {name: main(given, "int32") if name != "num_segments" else given for name, given in segments.items()}
        return segsort.topk(main([3, 1, 2], "float32"), 1, **arrays).values[:, 0]

    best(sizes=[1, 2]), best(segment_ids=[0, 1, 1], num_segments=2), best(segment_ids=[0, 0, 0])
    same(best(segment_ids=[0, 1, 2]), [3, 1, 2])
    same(best(sizes=[0, 3]), [-np.inf, 3])
    same(best(segment_ids=[0, 0, 0], num_segments=2), [3, -np.inf])
    for flags, expected in ([1, 1, 0], [3, 1]), ([0, 0, 1], [2, -np.inf]):
        keys, out = main([3, 1, 2], "float32"), (main([0, 0], "float32"), main([0, 0], "int32"))
        same(segsort.topk(keys, 2, mask=main(flags, "bool"))[0], expected)
        same(segsort.topk(keys, 2, mask=main(flags, "bool"), out=out)[2], np.isfinite(expected))
        same(out[0], expected)


def test_a_call_like_an_earlier_one_moves_its_own_axis(each, random):
    def check():
        host = random.permutation(60).reshape(3, 4, 5).astype("float32")
        keys = each(host)
        for view in (lambda x: x), (lambda x: x.swapaxes(0, 2)), (lambda x: x[:, :, :4].swapaxes(0, 2)):
            for axis in 0, -2:
                ordered = segsort.sort(view(keys), axis)
                same(ordered, np.sort(view(host), axis))
                assert to_host(ordered).flags.c_contiguous
                top = segsort.topk(view(keys), 2, axis, dtype="int32")
                same(top.indices, np.argsort(-view(host), axis).take([0, 1], axis))

    check()
    check()
