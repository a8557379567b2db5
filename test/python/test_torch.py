"""Under PyTorch's compilers, tracers and transforms."""

import io
import re
from functools import partial

import numpy as np
import pytest
import segsort
from support import DEVICE, ON_GPU, example_named, needs_gpu, run_python, same

torch = pytest.importorskip("torch")
TorchDispatchMode = torch.utils._python_dispatch.TorchDispatchMode
HAS_JIT_TRACE = torch.__version__ < (2, 16)


def floats(numbers, **options):
    return torch.tensor(numbers, dtype=torch.float32, device=DEVICE, **options)


def ints(numbers):
    return torch.tensor(numbers, dtype=torch.int32, device=DEVICE)


def normal(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).to(DEVICE)


def top_two(keys):
    return segsort.topk(keys, 2).values


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def test_backward():
    for numbers, gradient in ([1, 3, 2], [0, 10, 1]), ([5, 3, 9], [1, 0, 10]):
        assert not top_two(floats(numbers)).requires_grad
        keys = floats(numbers, requires_grad=True)
        (top_two(keys) * floats([10, 1])).sum().backward()
        same(keys.grad, gradient)


def test_gradients_of_values_and_of_gaps():
    keys, values = floats([3, 1, 2, 0], requires_grad=True), floats([1, 1, 1, 1], requires_grad=True)
    ordered, carried = segsort.sort(keys, values=values, offsets=ints([0, 3]))
    ((ordered + 2 * carried) * floats([1, 2, 3, 4])).sum().backward()
    same(keys.grad, [3, 1, 2, 4])
    same(values.grad, [6, 2, 4, 8])

    keys.grad = None
    best = segsort.topk(keys, 2, offsets=ints([0, 1, 4]), fill=-9)
    same(best.values.detach(), [[3, -9], [2, 1]])
    same(best.indices, [[0, -1], [1, 0]])
    best.values.sum().backward()
    same(keys.grad, [1, 1, 1, 0])


@pytest.mark.parametrize("axis", [0, 1])
def test_every_kind_of_derivative(axis):
    def loss(topk):
        return lambda keys: (topk(keys, 2, axis).values ** 3).cumsum(axis).sum()

    keys, ours, theirs = normal(3, 4), loss(segsort.topk), loss(torch.topk)
    for transform in torch.func.grad, torch.func.jacfwd, torch.func.hessian:
        torch.testing.assert_close(transform(ours)(keys), transform(theirs)(keys))
    hessian = torch.autograd.functional.hessian
    torch.testing.assert_close(hessian(ours, keys), hessian(theirs, keys))
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(keys, keys.cos())
        torch.testing.assert_close(*(torch.autograd.forward_ad.unpack_dual(f(dual)).tangent for f in (ours, theirs)))
    batch = normal(2, 3, 4)
    torch.testing.assert_close(*(torch.vmap(torch.func.grad(f))(batch) for f in (ours, theirs)))
    torch.testing.assert_close(*(torch.func.grad(lambda x, f=f: torch.vmap(f)(x).sum())(batch) for f in (ours, theirs)))


def test_vmap():
    def argsort(keys, **options):
        return segsort.argsort(keys, dtype=torch.int32, **options)

    keys = floats([[2, 1], [3, 4]])
    same(torch.vmap(argsort)(keys), [[1, 0], [0, 1]])
    same(torch.vmap(argsort, in_dims=1)(keys), [[0, 1], [0, 1]])
    same(torch.vmap(lambda row: argsort(row, origin="array"))(keys), [[1, 0], [0, 1]])
    by_sizes = torch.vmap(lambda sizes: segsort.sort(floats([3, 2, 1]), sizes=sizes))
    same(by_sizes(ints([[1, 2], [2, 1]])), [[3, 1, 2], [2, 3, 1]])
    same(torch.vmap(lambda row: segsort.sort(row, mask=row < 4)[1])(keys), [[1, 1], [1, 0]])


def test_opcheck():
    calls = []

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            calls.extend([(operator, arguments)] * (operator.namespace == "segsort"))
            return operator(*arguments, **(keywords or {}))

    keys, offsets = normal(3, 7), ints([0, 1, 7])
    with Recorder():
        segsort.topk(keys, 2), segsort.topk(keys, 2, 0), segsort.topk(keys, 2, offsets=offsets)
        segsort.quantile(keys, [0.3, 0.5]), segsort.rank(keys, method="min"), segsort.unique(keys, size=30)
        (
            segsort.median(keys, None, True),
            segsort.kthvalue(keys, [1, 2], offsets=offsets, fill=0),
            segsort.sort(keys, mask=[]),
        )
        segsort.sort((keys, keys), 0, values=keys[..., None], column_masks=(None, keys > 0))
    assert len(calls) >= 10
    for operator, arguments in calls:
        torch.library.opcheck(operator, arguments)


def test_one_graph_for_every_shape():
    def step(keys, offsets):
        best = segsort.topk(keys.softmax(-1), keys.shape[-1] // 2)
        return best.values.sum(-1), best.indices, segsort.sort(keys, offsets=offsets)

    graphs = []
    compiled = torch.compile(step, fullgraph=True, dynamic=True, backend=lambda graph, _: graphs.append(graph) or graph)
    for shape in (6, 8), (5, 12), (3, 300):
        arguments = normal(*shape), ints([0, 2, 7])
        torch.testing.assert_close(compiled(*arguments), step(*arguments))
    assert len(graphs) == 1


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"] if ON_GPU else ["default"])
def test_inductor_forward_and_backward(mode):
    def route(topk):
        return lambda scores: (topk(scores.sigmoid(), 2).values.softmax(-1) * scores[:, :2]).sum()

    compiled = torch.compile(route(segsort.topk), fullgraph=True, mode=mode)
    for seed in range(4):
        scores = (normal(6, 8) * (seed + 1)).roll(seed).requires_grad_()
        torch.testing.assert_close(*(torch.autograd.grad(f(scores), scores) for f in (compiled, route(torch.topk))))


@pytest.mark.needs_kernels
def test_every_argument_compiles():
    sorter = segsort.Sorter("float32")
    source = "float key(float x) { return -x; }"

    def step(keys, ids, bits, out):
        segsort.sort(keys, offsets=ids[1:3] * 2, out=out)
        return (
            sorter(keys),
            segsort.sort(keys, key=source),
            segsort.sort(keys, mask=segsort.Bitmap(bits, 1))[1].bits,
            segsort.sort(keys, mask=segsort.Bitmap(bits), offsets=ids[1:3] * 2)[1].bits,
            segsort.topk(keys, 3, segment_ids=ids, num_segments=2, fill=-torch.inf, dtype=torch.int32),
            segsort.sort(keys, values=(ids, keys), sizes=ids),
            out + 0,
        )

    def arguments():
        return floats([4, 3, 1, 2]), ints([0, 0, 1, 1]), ints([0b11010]).to(torch.uint8), floats([7] * 4)

    torch.testing.assert_close(
        torch.compile(step, fullgraph=True, backend="aot_eager")(*arguments()), step(*arguments())
    )


@pytest.mark.filterwarnings("ignore:.*torch.jit.*deprecated")
def test_tracers():
    from torch.fx.experimental.proxy_tensor import make_fx

    def sort(keys):
        return segsort.sort(keys)

    example = floats([1, 3, 2])
    sort(example)
    tracers = [torch.fx.symbolic_trace(sort), *([torch.jit.trace(sort, example)] if HAS_JIT_TRACE else [])]
    tracers += [make_fx(sort, tracing_mode=mode)(example) for mode in ("real", "fake", "symbolic")]
    for traced in *tracers, make_fx(sort, pre_dispatch=True)(example), torch.func.functionalize(sort):
        same(traced(floats([9, 8, 7])), [7, 8, 9])


class TopTwo(torch.nn.Module):
    def forward(self, keys):
        return segsort.topk(keys, 2)


@pytest.mark.parametrize("strict", [False, True])
def test_export(strict):
    shapes = {"keys": {1: torch.export.Dim("length", min=3, max=10**6)}}
    file = io.BytesIO()
    torch.export.save(torch.export.export(TopTwo(), (normal(1, 5),), dynamic_shapes=shapes, strict=strict), file)
    file.seek(0)
    keys = floats([[7, 9, 8]], requires_grad=True)
    best = torch.export.load(file).module()(keys).values
    same(best.detach(), [[9, 8]])
    same(torch.autograd.grad(best.sum(), keys)[0], [[0, 1, 1]])


def test_tensors_with_no_memory():
    assert segsort.topk(torch.empty(3, 9, device="meta"), 2).indices.shape == (3, 2)
    with torch._subclasses.FakeTensorMode():
        assert segsort.sort(torch.empty(3, 9, device=DEVICE), 0).shape == (3, 9)
    same(segsort.sort(torch._efficientzerotensor(3, device=DEVICE)), [0, 0, 0])
    same(segsort.sort(torch.complex(floats([0, 0]), floats([1, 2])).conj().imag), [-2, -1])
    for offset, bytes_left in (0, 0), (1, 0), (0, 8), (1, 8):
        shrunk = floats([3, 2, 1])[offset:]
        segsort.sort(shrunk)
        shrunk.untyped_storage().resize_(bytes_left)
        with pytest.raises(ValueError, match="keys"):
            segsort.sort(shrunk)


def test_subclasses():
    class Tagged(torch.Tensor):
        pass

    class Opaque(torch.Tensor):
        __torch_dispatch__ = classmethod(lambda *_, **__: NotImplemented)

    keys = floats([2, 1])
    same(segsort.sort(keys.as_subclass(Tagged)), [1, 2])
    same(segsort.sort(torch.nn.Parameter(keys)).detach(), [1, 2])
    with pytest.raises(TypeError, match="Opaque"):
        segsort.sort(torch.Tensor._make_wrapper_subclass(Opaque, (2,), dtype=keys.dtype, device=DEVICE))


def test_dtensors(tmp_path):
    code = f"""
import segsort, torch
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
backend = {"nccl" if ON_GPU else "gloo"!r}
store = torch.distributed.FileStore({str(tmp_path / "store")!r}, 1)
torch.distributed.init_process_group(backend, store=store, rank=0, world_size=1)
mesh, offsets = init_device_mesh({DEVICE!r}, (1,)), torch.tensor([0, 2, 4], dtype=torch.int32, device={DEVICE!r})
for placement in Replicate(), Shard(0):
    keys = distribute_tensor(torch.tensor([4.0, 3, 2, 1]), mesh, [placement])
    print(segsort.sort(keys, offsets=offsets).full_tensor().tolist())
torch.distributed.destroy_process_group()
"""
    ran = run_python(code)
    assert ran.stdout.count("[3.0, 4.0, 1.0, 2.0]") == 2, ran.stderr


def test_a_sorter_has_gradients():
    keys = floats([1, 3, 2], requires_grad=True)
    same(torch.autograd.grad((segsort.Sorter("float32")(keys) * floats([1, 2, 3])).sum(), keys)[0], [1, 3, 2])


def test_the_example_draws_the_same_tokens():
    transformers = pytest.importorskip("transformers")
    example = example_named("generate_text")
    draws = [partial(getattr(example, name), p=0.9, k=40) for name in ("by_segsort", "by_pytorch")]
    torch.manual_seed(1)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2)).eval().to(DEVICE)
    prompts = ints([[1, 2, 3], [7, 8, 9]]).long()
    assert torch.equal(*(example.generate(model, prompts, draw, 4) for draw in draws))


def test_vmap_checks_each_of_the_batch():
    for keys, axis in (floats([[2, 1]]), -2), (floats([2, 1]), 1):
        with pytest.raises(ValueError, match="keys has shape"):
            torch.vmap(lambda one, axis=axis: segsort.sort(one, axis))(keys)
    gaps = torch.vmap(lambda row: segsort.argsort(row, offsets=ints([0, 2]), origin="array", dtype=torch.uint32))
    same(gaps(floats([[2, 1, 0], [3, 4, 0]])), [[1, 0, 2**32 - 1], [0, 1, 2**32 - 1]])


def test_an_argument_with_no_memory_is_refused():
    with pytest.raises(ValueError, match="offsets cannot be used: it is on meta"):
        segsort.sort(floats([2, 1]), offsets=ints([0, 2]).to("meta"))


def test_what_needs_contents_breaks_the_graph():
    def step(keys, k, ids):
        return segsort.topk(keys, k, fill=np.float32(-1)).values, segsort.sort(keys, segment_ids=ids)

    compiled = torch.compile(step, backend="aot_eager")
    for k in torch.tensor(1), np.int64(2):
        arguments = floats([3, 1, 2]), k, ints([0, 0, 1])
        torch.testing.assert_close(compiled(*arguments), step(*arguments))


@pytest.mark.skipif(not ON_GPU, reason="Python functions need a GPU")
def test_a_python_key_is_looked_at_in_every_call():
    pytest.importorskip("numba.cuda")
    compiled = torch.compile(lambda x, key: segsort.sort(x + 1, key=key), backend="eager")
    for factor in 1, -1:
        same(compiled(floats([1, 2]), (lambda c: lambda x: c * x)(factor)), [2, 3][::factor])


def test_sizes_that_depend_on_the_data():
    compiled = torch.compile(lambda keys: segsort.topk(keys[keys < 3], 1).values, fullgraph=True, backend="aot_eager")
    same(compiled(floats([1, 3, 2])), [2])


@needs_gpu
def test_offsets_may_be_in_cuda_graphs():
    compiled = torch.compile(lambda x, at: segsort.sort(-x, offsets=at) + 1, mode="reduce-overhead")
    for _ in range(4):
        same(compiled(floats([1, 3]), ints([0, 2])), [-2, 0])


def answers(keys):
    return (
        segsort.quantile(keys, [0.25, 0.5]),
        *segsort.kthvalue(keys, 2),
        segsort.rank(keys, method="average"),
        *segsort.unique(keys.round(), size=9),
        *segsort.sort((keys.round(), keys), descending=(False, True)),
        *segsort.unique((keys.round(), keys > 0), size=12, fill=1).values,
    )


def test_questions_and_columns_compile_and_export():
    class Module(torch.nn.Module):
        def forward(self, keys):
            return answers(keys)

    compiled = torch.compile(answers, fullgraph=True, dynamic=True, backend="aot_eager")
    for keys in normal(3, 10), normal(4, 7):
        torch.testing.assert_close(compiled(keys), answers(keys))
    torch.testing.assert_close(torch.export.export(Module(), (keys,)).module()(keys), answers(keys))


def test_questions_and_columns_under_vmap():
    keys = normal(3, 2, 10)
    in_turn = [torch.stack(results) for results in zip(*map(answers, keys), strict=True)]
    torch.testing.assert_close(list(torch.vmap(answers)(keys)), in_turn)


def test_quantiles_and_columns_have_the_gradients_of_torch():
    keys = normal(3, 10).requires_grad_()
    for ours, theirs in (
        (segsort.quantile(keys, [0.3, 1]), torch.quantile(keys, floats([0.3, 1]), -1)),
        (segsort.kthvalue(keys, 2).values, torch.kthvalue(keys, 2).values),
        (segsort.sort((keys.round(), -keys), descending=(False, True))[1], -keys.sort().values),
    ):
        weights = normal(*theirs.shape)
        torch.testing.assert_close(ours, theirs)
        gradients = [torch.autograd.grad(result, keys, weights) for result in (ours, theirs)]
        torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


def test_unique_columns_have_no_gradient():
    keys = floats([2, 1, 2], requires_grad=True)
    first, second = segsort.unique((keys, -keys)).values
    assert not first.requires_grad
    same(second, [-1, -2])


def test_close_or_missing_keys_do_not_change_the_weights_of_a_quantile():
    keys = floats([1e6, np.nan, 1e6 + 0.0625, 2, 2, 5], requires_grad=True)
    found = segsort.quantile(keys, 0.25, sizes=ints([3, 0, 3]), nans="omit", mask=keys != 5, fill=0)
    same(torch.autograd.grad(found.sum(), keys)[0], [0.75, 0, 0.25, 0.75, 0.25, 0])


def test_ranks_to_select_may_change_in_a_compiled_function():
    def step(keys, q):
        return segsort.quantile(keys, q), segsort.kthvalue(keys, len(keys) // 2).values

    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
    for arguments in (normal(9), 0.1), (normal(12), 0.5), (normal(7), 0.75):
        torch.testing.assert_close(compiled(*arguments), step(*arguments))


def test_unique_under_vmap_of_an_empty_batch():
    assert torch.vmap(segsort.unique)(normal(0, 2, 3), size=4).offsets.shape == (0, 3)


def test_no_tracer_keeps_the_count_of_unique_keys():
    class Module(torch.nn.Module):
        def forward(self, keys):
            return segsort.unique(keys).values

    first = floats([1, 1, 2, 2])
    for traced in (
        torch.compile(Module(), fullgraph=True, backend="aot_eager"),
        torch.compile(Module(), backend="aot_eager"),
        torch.export.export(Module(), (first,)).module(),
        *([torch.jit.trace(Module(), first)] if HAS_JIT_TRACE else []),
    ):
        same(traced(first), [1, 2])
        same(traced(floats([3, 1, 2, 2])), [1, 2, 3])
    same(torch.compile(segsort.unique, fullgraph=True, backend="aot_eager")(first, size=0).values, [])
    with pytest.raises(ValueError, match="unique needs size under vmap"):
        torch.vmap(segsort.unique)(normal(2, 3))


def test_a_masked_key_has_no_gradient():
    for _ in range(2):
        keys = floats([1, 9, 8], requires_grad=True)
        best = segsort.topk(keys, 2, mask=keys < 2)[0]
        same(best.detach(), [1, -np.inf])
        same(torch.autograd.grad(best, keys, floats([1, 1]))[0], [1, 0, 0])


def test_a_fault_stops_a_compiled_function():
    ended = run_python(f"""
import segsort, torch
keys = torch.arange(4, device={DEVICE!r})
print(torch.compile(lambda at: segsort.sort(keys, offsets=at), fullgraph=True, backend="eager")(keys * 2))
""")
    assert ended.returncode != 0 and re.search("must lie within|which is outside", ended.stdout + ended.stderr)


def test_a_large_tensor_along_its_first_axis():
    large = normal(1024, 4096)
    same(segsort.topk(large, 1, 0).indices[0], large.argmax(0).cpu())
    keys = normal(128, 132)
    for given in keys, torch._neg_view(keys):
        same(segsort.sort(given, 0), given.sort(0).values.cpu())
    keys.requires_grad_()
    top = segsort.topk(keys, 4, 0)
    same(torch.autograd.grad(top.values.sum(), keys)[0], torch.zeros_like(keys).scatter(0, top.indices, 1).cpu())
    weights = normal(128, 132).flip(0)
    ours, theirs = segsort.sort(keys, 0), keys.sort(0).values
    same(torch.autograd.grad(ours, keys, weights)[0], torch.autograd.grad(theirs, keys, weights)[0].cpu())


@pytest.mark.parametrize(
    "function",
    [
        lambda keys: segsort.sort(keys, 0),
        lambda keys: segsort.topk(keys, 1, 0).values,
        lambda keys: segsort.sort(keys, offsets=ints([0, 2, 132])),
        lambda keys: segsort.median(keys),
        lambda keys: segsort.unique(keys).values,
    ],
)
def test_a_result_without_a_gradient_can_take_one_in_place(function):
    for _ in range(2):
        with torch.no_grad():
            result = function(normal(128, 132))
        weight, before = torch.ones_like(result, requires_grad=True), result.clone()
        result.mul_(weight).sum().backward()
        same(weight.grad, before.cpu())


def test_a_tangent_under_a_mode():
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False):
        same(torch.func.jvp(top_two, (floats([1, 3, 2]),), (floats([4, 5, 6]),))[1], [5, 6])


@pytest.mark.skipif(not HAS_JIT_TRACE, reason="this PyTorch has none")
@pytest.mark.filterwarnings("ignore")
def test_jit_trace_keeps_no_size():
    with pytest.raises(TypeError, match="k is traced"):
        torch.jit.trace(lambda keys: segsort.topk(keys, keys.shape[0] // 2).values, normal(5))
    traced = torch.jit.trace(lambda keys: segsort.median(keys), normal(2, 3, 3))
    same(traced(normal(3, 2, 3)), normal(3, 2, 3).median(-1).values.cpu())


@pytest.mark.skipif(not HAS_JIT_TRACE, reason="this PyTorch has none")
@pytest.mark.filterwarnings("ignore")
def test_traced_calls_may_share_their_bounds():
    constant = ints([1, 2])

    def step(keys, sizes):
        return segsort.topk(keys, 1, sizes=sizes).values + segsort.topk(-keys, 1, sizes=constant).values

    traced = torch.jit.trace(step, (floats([3, 1, 2]), ints([1, 2])))
    for _ in range(4):
        same(traced(floats([5, 4, 6]), ints([2, 1])), [[0], [2]])


def test_a_sorter_with_wide_values_is_traced():
    sorter = segsort.Sorter("float32", values_dtype=("float32", 2))

    def step(keys, values):
        return sorter(keys, values=values)[1]

    for traced in torch.compile(step, fullgraph=True, backend="eager"), torch.fx.symbolic_trace(step):
        same(traced(floats([2, 1]), floats([[1, 2], [3, 4]])), [[3, 4], [1, 2]])


def test_export_with_k_as_a_tensor():
    class Module(torch.nn.Module):
        def forward(self, keys, k):
            return segsort.topk(keys, k).values

    exported = torch.export.export(Module(), (floats([1, 3, 2]), torch.tensor(1))).module()
    same(exported(floats([1, 3, 2]), torch.tensor(2)), [3, 2])


GRADIENTS = {
    "sort with gaps along axis 0": lambda x, y: segsort.sort(x, 0, values=y, offsets=ints([1, 3])),
    "a tuple of values": lambda x, y: segsort.topk(x, 3, values=(y, x), sizes=ints([2, 3]), fill=0)[1],
    "windows": lambda x, y: segsort.topk(x, 2, offsets=(ints([0, 1]), ints([4, 5])))[:1],
    "a bitmap": lambda x, y: segsort.topk(x, 3, 0, mask=segsort.Bitmap(ints([77] * 3).byte()), fill=0)[:1],
    "columns": lambda x, y: segsort.topk(
        (x, y[..., 0]), 4, column_masks=(None, ints([[1, 0, 1, 0, 1]] * 4) > 0), fill=0
    )[0],
    "quantiles": lambda x, y: [segsort.quantile(x, [0.3, 0.35, 1], 0, sizes=ints([3, 0, 1]), fill=0)],
    "a median of all": lambda x, y: [segsort.median(x, None, True), segsort.kthvalue(x, [2, 2], None).values],
}


@pytest.mark.parametrize("name", GRADIENTS)
def test_gradients_eagerly_and_by_gathers(name):
    def loss(*inputs):
        return sum((result * normal(*result.shape)).sum() for result in GRADIENTS[name](*inputs))

    inputs, steps = (normal(4, 5), normal(4, 5, 2)), (normal(5, 4).T, normal(2, 5, 4).permute(2, 1, 0))
    transformed = torch.func.grad(loss, (0, 1))(*inputs)
    leaves = [array.clone().requires_grad_() for array in inputs]
    torch.testing.assert_close(torch.autograd.grad(loss(*leaves), leaves, materialize_grads=True), transformed)
    above, below = (
        loss(*[one + sign * step / 512 for one, step in zip(inputs, steps, strict=True)]) for sign in (1, -1)
    )
    slope = sum((gradient * step).sum() for gradient, step in zip(transformed, steps, strict=True))
    torch.testing.assert_close((above - below) * 256, slope, atol=0.01, rtol=0)
