"""What an eager call in PyTorch runs, and what it keeps."""

import gc
import weakref

import pytest
import segsort
from support import DEVICE, run_python, same

torch = pytest.importorskip("torch")


def normal(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).to(DEVICE)


def test_a_call_runs_nothing_of_torchs_but_allocation():
    keys, sizes, out = normal(6, 8), torch.tensor([2, 3], device=DEVICE, dtype=torch.int32), normal(8, 6).T
    mask, bits, strided = keys > 0, segsort.Bitmap(torch.full((6,), 5, dtype=torch.uint8, device=DEVICE)), keys[:, ::2]
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        segsort.topk(keys, 2, 0, mask=[mask, bits], origin="array")
        segsort.sort(keys, 0, sizes=sizes, values=(keys, mask))
        segsort.sort(keys, out=out), segsort.quantile(strided, [0.25, 0.5]), segsort.median(strided, None)
        segsort.rank(keys, 0, sizes=sizes, method="average")
    assert {event.name for event in profile.events() if event.name.startswith("aten::")} <= {"aten::empty_strided"}


def test_results_and_inputs_are_not_kept():
    for wants_gradient, function in (False, segsort.topk), (True, segsort.topk), (True, segsort.kthvalue):
        keys = normal(4, 5).requires_grad_(wants_gradient)
        storages = [weakref.ref(array.untyped_storage()) for array in (keys, *function(keys, 2))]
        del keys
        gc.collect()
        assert [storage() for storage in storages] == [None] * 3


@pytest.mark.parametrize(
    "function",
    [
        lambda keys: segsort.topk(keys, 1).values,
        lambda keys: segsort.topk(keys, 1, mask=keys > -9)[0],
        lambda keys: segsort.sort(keys, 0),
        lambda keys: segsort.median(keys),
    ],
)
def test_a_backward_pass_needs_no_input(function):
    leaf = normal(4, 5).requires_grad_()
    (expected,) = torch.autograd.grad(function(leaf).square().sum(), leaf)
    keys = leaf + 0
    storage, result = weakref.ref(keys.untyped_storage()), function(keys)
    keys.fill_(-torch.inf)
    del keys
    assert storage() is None
    same(torch.autograd.grad(result.square().sum(), leaf)[0], expected.cpu())


def test_arguments_as_in_torch():
    keys = normal(3, 10)
    same(segsort.argsort(keys, -1, True), torch.argsort(keys, -1, True).cpu())
    same(segsort.quantile(keys, 0.3, interpolation="lower"), torch.quantile(keys, 0.3, -1, interpolation="lower").cpu())
    torch.testing.assert_close(segsort.quantile(keys, 0.3, dim=None), torch.quantile(keys, 0.3, dim=None))
    out = keys.new_empty(3), keys.new_empty(3, dtype=torch.int64)
    assert segsort.kthvalue(keys, 2, out=out).values is out[0]
    torch.testing.assert_close(out, tuple(torch.kthvalue(keys, 2)))


def test_an_old_torch_is_refused_by_name():
    code = "import torch; torch.__version__ = type(torch.__version__)('2.9.1'); import segsort.torch"
    assert "segsort needs PyTorch 2.10 or later, and this is 2.9.1" in run_python(code).stderr


@pytest.mark.parametrize("axis", [0, 1, -1, -3])
def test_one_item_of_each_row_has_torchs_gradient(axis):
    keys = normal(3, 4, 5).requires_grad_()
    for ours, theirs in (
        (segsort.median(keys, axis, method="lower"), keys.median(axis).values),
        (segsort.kthvalue(keys, 2, axis).values, keys.kthvalue(2, axis).values),
        (segsort.median(keys, None, method="lower"), keys.median()),
    ):
        weights = torch.rand_like(theirs)
        torch.testing.assert_close(*(torch.autograd.grad(one, keys, weights) for one in (ours, theirs)))
