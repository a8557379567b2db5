"""Against the libraries' own sorts, and with their streams, graphs and allocators."""

import gc

import pytest
import segsort
from support import ON_GPU, OnlyDLPack

if not ON_GPU:
    pytest.skip("these need a GPU", allow_module_level=True)
torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")

SHAPES = [(50000, 31), (3000, 1000), (16, 120000), (1, 150000)]


def normal(shape, dtype=torch.float32):
    generator = torch.Generator("cuda").manual_seed(1)
    return (30 * torch.randn(shape, device="cuda", generator=generator)).to(dtype)


@pytest.mark.parametrize("shape", [(3000, 5000), (3001, 1501)])
def test_like_torch_sort_along_the_first_axis(shape):
    keys = normal(shape)
    for _ in range(2):
        ours, theirs = segsort.sort(keys, 0, return_indices=True), torch.sort(keys, dim=0, stable=True)
        torch.testing.assert_close(tuple(ours), tuple(theirs), rtol=0, atol=0)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize("descending", [False, True])
def test_like_torch_sort(dtype, descending):
    for shape in SHAPES:
        keys = normal(shape, getattr(torch, dtype))
        if keys.is_floating_point():
            keys[:, 3::17] = torch.nan
        expected = torch.sort(keys, stable=True, descending=descending)
        torch.testing.assert_close(
            segsort.sort(keys, descending=descending), expected.values, rtol=0, atol=0, equal_nan=True
        )
        assert torch.equal(segsort.argsort(keys, descending=descending), expected.indices)


@pytest.mark.parametrize("largest", [False, True])
def test_like_torch_topk(largest):
    for shape in SHAPES:
        keys = normal(shape)
        top = segsort.topk(keys, 20, largest=largest)
        assert torch.equal(top.values, torch.topk(keys, 20, largest=largest).values)
        assert torch.equal(top.indices, torch.sort(keys, stable=True, descending=largest).indices[:, :20])


def test_like_cupy_sort():
    for shape in SHAPES:
        keys = cupy.from_dlpack(normal(shape))
        assert (segsort.sort(keys) == cupy.sort(keys)).all()


def test_in_a_graph_from_the_first_call():
    keys, offsets = normal(400000, torch.int16), torch.tensor([0, 10, 400000], device="cuda")
    valid = torch.ones_like(keys, dtype=torch.bool)
    graph = torch.cuda.CUDAGraph()
    # The other tests' libraries have threads and garbage, whose calls to CUDA would spoil a capture.
    gc.collect()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        ordered, mask = segsort.sort(keys, offsets=offsets, mask=valid)
        top = segsort.topk(keys.view(4, -1), 7)
    for middle in (10, 200000):
        offsets[1] = middle
        keys.neg_()
        graph.replay()
        assert torch.equal(ordered, torch.cat([keys[:middle].sort().values, keys[middle:].sort().values]))
        assert mask.all()
        assert torch.equal(top.values, torch.topk(keys.view(4, -1), 7).values)


def test_work_is_on_torchs_current_stream_and_is_not_awaited():
    with torch.cuda.stream(torch.cuda.Stream()):
        keys = normal((4, 100000))
        segsort.sort(keys.neg_())  # loading a kernel, PyTorch's too, waits for the GPU
        torch.cuda._sleep(10**9)
        ordered = segsort.sort(keys.neg_())
        assert not torch.cuda.current_stream().query()
        assert torch.equal(ordered, keys.sort().values)


def test_work_is_on_cupys_current_stream():
    keys = cupy.from_dlpack(normal((4, 100000)))
    segsort.sort(keys)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(10**9)
        keys *= -1
        assert (segsort.sort(keys) == cupy.sort(keys)).all()


def test_scratch_is_from_torchs_allocator():
    keys = normal((4, 1000000))
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    segsort.sort(keys, out=keys)
    assert torch.cuda.max_memory_allocated() > before + keys.nbytes
    assert torch.cuda.memory_allocated() == before


def test_the_callers_context_is_kept():
    driver = pytest.importorskip("cuda.bindings.driver")

    def call(function, *arguments):
        status, *results = function(*arguments)
        assert status == driver.CUresult.CUDA_SUCCESS
        return results[0] if results else None

    keys = normal((4, 100000))
    out, expected = torch.empty_like(keys), keys.sort().values
    torch.cuda.synchronize()
    kind = driver.CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM
    quarter = call(driver.cuDevSmResourceSplitByCount, 1, call(driver.cuDeviceGetDevResource, 0, kind), 0, 32)
    flags = driver.CUgreenCtxCreate_flags.CU_GREEN_CTX_DEFAULT_STREAM
    green = call(driver.cuGreenCtxCreate, call(driver.cuDevResourceGenerateDesc, quarter, 1), 0, flags)
    context = call(driver.cuCtxFromGreenCtx, green)
    call(driver.cuCtxPushCurrent, context)
    try:
        for _ in range(2):
            segsort.sort(keys, out=out)
            assert int(call(driver.cuCtxGetCurrent)) == int(context)
        call(driver.cuCtxSynchronize)
    finally:
        call(driver.cuCtxPopCurrent)
    assert torch.equal(out, expected)


def test_bounds_that_are_vouched_for_are_not_awaited():
    keys, sizes = normal(300000), torch.tensor([100000, 50, 199950], device="cuda")
    ids = torch.repeat_interleave(sizes)

    def both():
        options = {"sizes": sizes}, {"segment_ids": ids, "num_segments": 3}
        return [segsort.sort(keys, check=False, **segments) for segments in options]

    both()
    torch.cuda._sleep(10**9)
    results = both()
    assert not torch.cuda.current_stream().query()
    for result in results:
        assert torch.equal(result, torch.cat([part.sort().values for part in keys.split(sizes.tolist())]))


def test_a_check_is_awaited_and_the_sort_is_not():
    keys = normal(1 << 27)
    offsets = torch.tensor([0, len(keys)], device="cuda")
    for _ in range(2):
        torch.cuda.synchronize()
        segsort.sort(keys, offsets=offsets)
    assert not torch.cuda.current_stream().query()


def test_compiled_functions_and_unique_with_a_size_are_not_awaited():
    keys, offsets = normal(1000), torch.tensor([0, 10, 1000], device="cuda")
    compiled = torch.compile(lambda x, at: segsort.sort(x, offsets=at), fullgraph=True, backend="aot_eager")
    for sleep in 0, 10**9:
        torch.cuda._sleep(sleep)
        compiled(keys, offsets), segsort.unique(keys, size=10)
    assert not torch.cuda.current_stream().query()


def test_offsets_of_32_bits_in_rows_with_more_items_than_that():
    keys = torch.zeros((3, 1 << 30), dtype=torch.uint8, device="cuda")
    keys[:, 5] = torch.tensor([1, 2, 3])
    best = segsort.topk(keys, 1, offsets=torch.tensor([2, 9], dtype=torch.int32, device="cuda"), origin="row")
    assert best.values.flatten().tolist() == [1, 2, 3] and best.indices.flatten().tolist() == [5] * 3


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.uint8, torch.bool])
def test_large_transposed_tensors_keep_their_bits(dtype):
    bits = torch.randint(2 if dtype == torch.bool else 256, (3, 4100, 4096 * dtype.itemsize), dtype=torch.uint8)
    whole = bits.cuda().view(dtype)
    views = [whole.mT, whole[1].T, whole[:, 1:, 16:2064].permute(2, 0, 1), whole[0].T.expand(2, -1, -1)]
    for view in *views, whole[..., 1:2049].mT, whole[..., :2049].mT, whole[..., ::2].mT, torch._neg_view(whole.mT):
        if not view.is_neg() or dtype == torch.float32:
            found, expected = (segsort.sort(keys).view(torch.uint8) for keys in (view, view.contiguous().resolve_neg()))
            assert torch.equal(found, expected)


def test_another_librarys_keys_go_to_cupys_current_stream():
    keys = normal((4, 100000))
    with cupy.cuda.Stream(non_blocking=True):
        assert torch.equal(torch.from_dlpack(segsort.sort(OnlyDLPack(keys))), keys.sort().values)


def test_a_result_may_be_used_on_another_stream():
    keys, other = normal((4, 100000)), torch.cuda.Stream()
    expected, ordered = keys.sort().values, segsort.sort(keys)
    other.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(other):
        torch.cuda._sleep(10**8)
        copied = ordered.clone()
    ordered.record_stream(other)
    del ordered
    torch.zeros_like(keys)
    other.synchronize()
    assert torch.equal(copied, expected)


def test_a_lack_of_memory_is_torchs_error():
    with pytest.raises(torch.OutOfMemoryError):
        segsort.sort(normal(1000).expand(10**8, -1))
