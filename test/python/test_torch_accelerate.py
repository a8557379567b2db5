"""PyTorch's own functions, with and without accelerate(). With no GPU, the same gates stand before its CPU kernels."""

# ruff: noqa: B023, E402

import contextlib
import gc
import threading
import warnings
import weakref

import pytest
import segsort
from support import DEVICE, ON_GPU, needs_gpu, run_python

torch = pytest.importorskip("torch")
from segsort._binding import native
from segsort.torch import _accelerate

NAN = float("nan")
DTYPES = ["float32", "int64"] + ([] if ON_GPU else ["float16", "bfloat16", "float64", "uint8", "int8", "int32"])


@pytest.fixture(autouse=True)
def served(monkeypatch):
    """The operators of the calls that segsort has answered."""
    operators = []

    def watched(operator, server):
        def serve(*arguments):
            results = server(*arguments)
            operators.extend([] if results is None else [operator])
            return results

        return serve

    monkeypatch.setattr(
        _accelerate, "_SERVERS", {name: watched(name, one) for name, one in _accelerate._SERVERS.items()}
    )
    monkeypatch.setattr(_accelerate, "_failed", set())
    yield operators
    native.remove_gates()


@contextlib.contextmanager
def at_any_size():
    """It leaves no gate behind, so that other calls show what PyTorch does alone."""
    try:
        with _accelerate._accelerate(DEVICE, only_wins=False):
            yield
    finally:
        native.remove_gates()


def distinct(*shape, dtype="float32"):
    """With no ties, so that only one position is right."""
    order = torch.randperm(torch.Size(shape).numel(), generator=torch.Generator().manual_seed(1))
    return order.view(shape).to(DEVICE, getattr(torch, dtype))


def empty(*shape, dtype=torch.float32):
    return torch.zeros(shape or 0, dtype=dtype, device=DEVICE)


def positions(*shape):
    return empty(*shape, dtype=torch.int64)


def outcome(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            results = call()
        except Exception as error:
            results = type(error), str(error).partition("\nException raised from")[0]
    return results, [str(one.message) for one in caught if "resized" in str(one.message)]


def agree(call, may_fail=False):
    """In results, their strides, errors and warnings."""
    expected, expected_warnings = outcome(call)
    with at_any_size():
        found, found_warnings = outcome(call)
    assert found_warnings == expected_warnings
    if isinstance(expected, tuple) and isinstance(expected[0], type):
        assert may_fail and found == expected, expected
    else:
        assert type(found) is type(expected), found
        torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True, check_stride=True)


ALONG = {
    "sort": lambda x, dim, **out: torch.sort(x, dim, **out),
    "stable": lambda x, dim, **out: torch.sort(x, dim=dim, descending=True, stable=True, **out),
    "topk": lambda x, dim, **out: torch.topk(x, min(2, x.shape[dim]), dim, **out),
    "least": lambda x, dim, **out: torch.topk(x, 1, dim, largest=False, sorted=False, **out),
    "kthvalue": lambda x, dim, **out: torch.kthvalue(x, min(2, x.shape[dim]), dim, **out),
    "median": lambda x, dim, **out: torch.median(x, dim, keepdim=True, **out),
    "nanmedian": lambda x, dim, **out: torch.nanmedian(x, dim, **out),
}
each_function = pytest.mark.parametrize("function", ALONG.values(), ids=ALONG)


@each_function
def test_layouts(function, served):
    keys = distinct(3, 4, 6)
    views = [keys, keys.permute(2, 0, 1), keys.transpose(0, 1), keys[:, 1:, ::2], keys[:, 1], keys[1, 1], keys[:1, 2:3]]
    views += [
        keys[0, :1].t(),
        keys[None].contiguous(memory_format=torch.channels_last),
        keys[:, :, 2:3],
        keys[0, 0, :1],
    ]
    cases = [(view, dim) for view in views for dim in range(-1, view.ndim)] + [(keys[0, 0].expand(3, 6), 1)]
    for view, dim in cases:
        agree(lambda: function(view, dim))
    assert len(served) == len(cases)


@pytest.mark.parametrize("dtype", DTYPES)
def test_dtypes(dtype, served):
    keys = distinct(3, 40, dtype=dtype)
    calls = [lambda x, one=one: one(x, 1) for one in ALONG.values()] + [torch.argsort, torch.median, torch.nanmedian]
    for call in calls:
        agree(lambda: call(keys))
    assert len(served) == len(calls)


def test_nans_and_ties(served):
    inf = float("inf")
    rows = [[1, NAN, 3, NAN, 0, -inf], [NAN] * 6, [0.0, -0.0, 2, 2, 0.0, inf], [5, 4, NAN, 3, 2, 1]]
    keys = torch.tensor(rows, device=DEVICE)
    for function in ALONG.values():
        agree(lambda: function(keys, 1).values)
        with at_any_size():
            values, indices = function(keys, 1)
        torch.testing.assert_close(keys.gather(1, indices.view(4, -1)), values.view(4, -1), equal_nan=True)
    agree(lambda: [*keys.sort(stable=True), *keys.sort(stable=True, descending=True)])
    agree(lambda: [function(row) for row in keys for function in (torch.median, torch.nanmedian)])
    assert len(served) == 2 * len(ALONG) + 2 + 8


@pytest.mark.parametrize("function", [torch.quantile, torch.nanquantile])
def test_quantiles_have_pytorchs_bits(function, served):
    keys, q = distinct(5, 37).sqrt(), torch.tensor([0.1, 0.7], device=DEVICE)
    keys[1, 3] = NAN
    agree(lambda: [function(keys, 0.3), function(keys, q, 0), function(keys, q, 1, True, interpolation="nearest")])
    assert set(served) == {"sort.stable"}


def test_unique(served):
    keys = (distinct(6, 7, dtype="int64") % 9 - 4).t()
    agree(lambda: [keys.unique(), *keys.unique(return_counts=True), *torch._unique2(keys)])
    assert served == ["_unique2"] * 3
    agree(lambda: [*keys.unique(return_inverse=True), torch.tensor([NAN, 1, NAN], device=DEVICE).unique()])
    assert served.count("_unique2") == 3


@each_function
def test_out(function, served):
    for keys in distinct(4, 6), distinct(6, 4).t():
        shape = function(keys, 1).values.shape

        def into(*out, keys=keys):
            results = function(keys, 1, out=out)
            assert results[0] is out[0] and results[1] is out[1]
            return results

        served.clear()
        agree(lambda: into(empty(), positions()))
        agree(lambda: into(empty(*shape), positions(*shape)))
        agree(lambda: into(empty(*shape), positions()))
        assert len(served) == 3
        agree(lambda: into(empty(50), positions(50)))
        agree(lambda: into(empty(*shape, 2)[..., 0], positions(*shape, 2)[..., 1]))
        agree(lambda: into(empty(dtype=torch.float64), positions()), may_fail=True)
        agree(lambda: into(empty(), empty(dtype=torch.int32)), may_fail=True)
        assert len(served) == 3


def test_out_that_is_the_input(served):
    agree(lambda: torch.sort(keys := distinct(4, 6), out=(keys, positions())))
    agree(lambda: torch.kthvalue(keys := distinct(4, 1), 1, keepdim=True, out=(keys, positions())), may_fail=True)
    assert not served


def test_errors_and_odd_calls_are_pytorchs(served):
    keys = distinct(3, 4)
    for function in torch.topk, torch.kthvalue:
        for arguments in [(5,), (0,), (-1,), (1, 2), (1, -3)]:
            agree(lambda: function(keys, *arguments), may_fail=True)
    odd = [keys[0, 0], keys[:0], keys[:, :0], keys.cfloat(), keys > 5, keys.to(torch.uint16)]
    for function in torch.sort, torch.median, torch.nanmedian, lambda x, dim: x.topk(1, dim):
        for tensor, dim in [(keys, 2), *[(tensor, -1) for tensor in odd]]:
            agree(lambda: function(tensor, dim), may_fail=True)
    agree(lambda: [keys[:0].median(), keys[:0].long().unique()])
    assert not served


@pytest.mark.parametrize("dimensions", [24, 25])
def test_the_limit_on_dimensions_is_pytorchs(dimensions, served):
    keys = distinct(*[1] * (dimensions - 2), 2, 3)
    agree(lambda: keys.median(-1), may_fail=True)
    assert bool(served) == (dimensions == 24)


def test_deterministic_selections_are_pytorchs(served):
    torch._C._set_deterministic_algorithms(True)  # the public function takes seconds to import Inductor
    try:
        agree(lambda: distinct(3, 4).median(1), may_fail=True)
        agree(lambda: distinct(3, 4).kthvalue(2), may_fail=True)
    finally:
        torch._C._set_deterministic_algorithms(False)
    assert not served


def test_unusual_tensors():
    class Tagged(torch.Tensor):
        pass

    keys = distinct(3, 4)
    for function in ALONG.values():
        for tensor in keys.as_subclass(Tagged), torch.nn.Parameter(keys), torch._neg_view(keys):
            agree(lambda: function(tensor, 1))
        with torch.inference_mode():
            agree(lambda: function(keys + 1, 1))
    if hasattr(keys, "names"):
        with at_any_size(), warnings.catch_warnings(action="ignore"):
            assert keys.refine_names("a", "b").median(1).values.names == ("a",)


@each_function
def test_derivatives_and_transforms(function, served):
    keys = distinct(3, 5)

    def total(x):
        return function(x, -1).values.pow(3).sum()

    def twice():
        x = keys.clone().requires_grad_()
        (gradient,) = torch.autograd.grad(total(x), x, create_graph=True)
        return gradient, torch.autograd.grad(gradient.sum(), x)[0]

    def forward():
        with torch.autograd.forward_ad.dual_level():
            return [*torch.autograd.forward_ad.unpack_dual(total(torch.autograd.forward_ad.make_dual(keys, keys + 1)))]

    for call in twice, forward, lambda: torch.vmap(torch.func.grad(total))(keys):
        served.clear()
        agree(call)
        assert served


def test_compiled(served):
    def program(x):
        return x.t().sort(0)[0] + 1, x.topk(2)[0] * 2, x.kthvalue(2)[1], x.median(1)[0]

    graphs, keys = [], distinct(3, 600)
    expected = program(keys)
    with at_any_size():
        compiled = torch.compile(program, fullgraph=True, backend="inductor" if ON_GPU else "aot_eager")
        torch.testing.assert_close(compiled(keys), expected, check_stride=True)
        assert len(served) == 4

        # Dynamo watches for frames under a function that it leaves alone, and must not take the kernel's.
        left_alone = torch.compiler.disable(lambda x: x.topk(2), recursive=False)
        torch.compile(lambda x: left_alone(x), backend=lambda graph, _: graphs.append(graph) or graph)(keys)
    assert len(served) == 5 and not graphs


def test_only_wins_are_taken(served, monkeypatch):
    def is_taken(call, *shape, dtype=torch.uint8):
        served.clear()
        call(empty(*shape, dtype=dtype))
        return bool(served)

    _accelerate._prepare()
    monkeypatch.setattr(_accelerate, "_serve", lambda operator, *_: served.append(operator))
    with _accelerate._accelerate(DEVICE):
        assert is_taken(torch.sort, 64, 64) and not is_taken(torch.sort, 63, 64)
        assert not is_taken(lambda x: x.sort(0), 64, 64)
        assert is_taken(lambda x: x.topk(5), 4096) and not is_taken(lambda x: x.topk(5), 16, 128)
        assert not is_taken(lambda x: x.topk(3000, sorted=False), 4096)
        assert is_taken(lambda x: x.median(0), 2**17) and not is_taken(lambda x: x.kthvalue(1), 2**16)
        assert is_taken(torch.unique, 2**16, dtype=torch.int64) and served[0] == "_unique2"
        assert not is_taken(torch.unique, 2**11, dtype=torch.int64)


def test_it_lasts_until_every_call_is_undone(served):
    keys = distinct(4096)
    first, second = _accelerate._accelerate(DEVICE), _accelerate._accelerate(DEVICE)
    with first:
        thread = threading.Thread(target=keys.sort)
        thread.start()
        thread.join()
    first.close()
    keys.sort()
    second.close()
    assert keys.sort().values.equal(torch.arange(4096.0, device=DEVICE))
    assert len(served) == 2


def test_the_public_function_serves_only_cuda(served):
    with segsort.torch.accelerate():
        distinct(4096).cpu().sort()
        assert not served
        distinct(4096).sort()
    assert len(served) == ON_GPU


def test_no_tensor_is_kept():
    for switch in at_any_size, lambda: _accelerate._accelerate(DEVICE):
        with switch():
            keys = distinct(3, 4)
            tensors = [keys, *keys.sort(), *keys.median(1), keys.median(), *torch._unique2(keys.long())]
            outcome(lambda: keys.kthvalue(9))
        storages = [weakref.ref(tensor.untyped_storage()) for tensor in tensors]
        keys = tensors = None
        assert not any(storage() is not None for storage in storages)


@pytest.mark.parametrize("error", [segsort.Error("no compiler"), torch.OutOfMemoryError()])
def test_pytorch_answers_when_segsort_fails(error, monkeypatch, caplog):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(_accelerate._api, "kthvalue", fail)
    for _ in range(2):
        agree(lambda: distinct(3, 4).kthvalue(2))
    assert caplog.text.count("no compiler") == isinstance(error, segsort.Error)


def test_an_interrupt_keeps_its_type(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setitem(_accelerate._SERVERS, "topk", interrupted)
    with at_any_size(), pytest.raises(KeyboardInterrupt):
        distinct(4).topk(1)


@needs_gpu
def test_it_prints_nothing_and_may_last_until_the_exit():
    done = run_python("import segsort.torch, torch; segsort.torch.accelerate(); torch.ones(9, device='cuda').topk(1)")
    assert (done.returncode, done.stderr) == (0, "")


@needs_gpu
def test_in_a_cuda_graph(served):
    keys, graph = distinct(4, 5000), torch.cuda.CUDAGraph()
    gc.collect()
    with at_any_size(), torch.cuda.graph(graph, capture_error_mode="thread_local"):
        found = [function(keys, 1) for function in ALONG.values()]
    keys.neg_()
    graph.replay()
    torch.testing.assert_close(found, [function(keys, 1) for function in ALONG.values()], rtol=0, atol=0)
    assert len(served) == len(ALONG)


@pytest.mark.parametrize("name", "sort argsort topk kthvalue median nanmedian quantile nanquantile unique".split())
def test_pytorchs_samples(name, served):
    pytest.importorskip("expecttest", reason="PyTorch's samples need expecttest")
    from torch.testing._internal.common_methods_invocations import op_db

    (info,) = [info for info in op_db if info.name == name]

    def call(sample):
        return info(sample.input, *sample.args, **sample.kwargs)

    def without_ties(sample):
        """Of equal keys any may be named, so a position stands for its key."""
        results, keys = call(sample), sample.input
        if name == "unique" or sample.kwargs.get("stable") or (name != "argsort" and torch.is_tensor(results)):
            return results
        indices = results if name == "argsort" else results.indices
        place = int(name in ("topk", "kthvalue"))
        dim = sample.args[place] if len(sample.args) > place else sample.kwargs.get("dim", -1)
        named = keys.gather(dim, indices if indices.ndim == keys.ndim else indices.unsqueeze(dim))
        parts = [named] if name == "argsort" else [named, results.values]
        is_unsorted = name == "topk" and sample.args[3:] == (False,)
        return [part.cpu().sort(dim).values if is_unsorted else part for part in parts], indices.stride()

    for dtype in [getattr(torch, dtype) for dtype in DTYPES if info.supports_dtype(getattr(torch, dtype), DEVICE)]:
        for sample in info.sample_inputs(DEVICE, dtype):
            for one in sample, sample.noncontiguous():
                agree(lambda: without_ties(one))
    for wrong in info.error_inputs(DEVICE) if info.error_inputs_func else ():
        with at_any_size(), pytest.raises(wrong.error_type, match=wrong.error_regex):
            call(wrong.sample_input)
    assert served
