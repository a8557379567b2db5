"""Top-p and sampling. docs/python-reference.md is made from the docstrings."""

from dataclasses import dataclass
from typing import Any

from . import _fields, _shapes
from ._answers import count_segments, framework_of
from ._calls import add_parameters, add_results, add_segments, call_of, flag, kind_of, one_column
from ._fields import Call
from ._types import Array, Dim, Sampled


def top_p(
    logits: Array,
    p: Any = None,
    k: Any = None,
    min_p: Any = None,
    temperature: Any = None,
    min_keep: Any = 1,
    joint: bool = False,
    probabilities: bool = False,
    out: Any = None,
    *,
    axis: int = -1,
    dim: Dim = ...,
    mask: Any = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    check: bool = True,
) -> Array:
    """The logits of each row that k, p and min_p keep, with -inf for the rest.

    They apply in that order, after the temperature. Each parameter is a number, or an array with one for each row.
    Of equal logits the earlier are kept. A row's results depend on nothing but the row and its parameters.

    Args:
        logits: Of float32, float16 or bfloat16. Nothing is kept of a row with a NaN.
        p: Keep the greatest logits, through the one at which their probability reaches this. 1 is off.
        k: Keep at most so many. 0 or less is off.
        min_p: Keep those whose probability is at least this share of the greatest.
        temperature: It divides the logits for their probabilities, and not in the result. 0 keeps only the greatest.
        min_keep: Keep at least so many that are above -inf.
        joint: Take p of the whole row, and not of what k has kept.
        probabilities: Give the kept logits' probabilities, which sum to 1, and 0 for the rest.
        out: The array to write to, which may be the logits.
        mask: Which logits are valid, as in `sort`. The others count as -inf.
        offsets: As in `sort`, but no pair.

    The other arguments are those of `sort`.

    Example:
        >>> segsort.top_p(np.array([0.0, 3.0, 1.0, 2.0], "float32"), 0.8)
        array([-inf,   3., -inf,   2.], dtype=float32)
    """
    call = call_of(one_column(logits), axis, dim, False, "greatest", "last", mask)
    call["method"] = int(flag("probabilities", probabilities))
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, None, check)
    add_results(call, "segment", None, out)
    kept: Array = answer(call, joint, p, min_p, temperature, None, k, min_keep, None, None)
    return kept


def sample(
    logits: Array,
    p: Any = None,
    k: Any = None,
    min_p: Any = None,
    temperature: Any = None,
    min_keep: Any = 1,
    joint: bool = False,
    *,
    uniform: Any = None,
    seed: Any = None,
    offset: Any = None,
    dtype: Any = None,
    axis: int = -1,
    dim: Dim = ...,
    mask: Any = None,
    offsets: Any = None,
    sizes: Any = None,
    segment_ids: Any = None,
    num_segments: int | None = None,
    groups: Any = None,
    num_groups: int | None = None,
    lengths: Any = None,
    check: bool = True,
) -> Sampled[Array]:
    """Draws one of the positions that `top_p` keeps in each row, as `Sampled(tokens, logprobs, counts)`.

    A row that keeps nothing has the count 0, the token 0 and the logprob -inf; with no items, its token is -1. The
    results have no gradient.

    Args:
        uniform: From 0 to 1. The token is the first, from the likeliest on, at which the probability exceeds it. With
            no seed either, it comes from the generator of PyTorch, CuPy or NumPy. JAX needs one of the two.
        seed: With `offset`, it gives `uniform` by a hash. If both are single numbers, or arrays of one, the
            row's index goes into it too, so that each row still gets its own draw.
        offset: Such as the number of the step.
        dtype: Of the tokens, as in `argsort`.

    The other arguments are those of `top_p`.

    Example:
        >>> drawn = segsort.sample(np.array([[0.0, 3.0, 1.0, 2.0]], "float32"), 0.8, uniform=0.9)
        >>> drawn.tokens, drawn.counts
        (array([3]), array([2], dtype=int32))
    """
    call = call_of(one_column(logits), axis, dim, False, "greatest", "last", mask)
    call |= {"method": 0, "positions": kind_of(dtype, _fields.ANY_INTEGER), "writes_keys": False}
    add_segments(call, offsets, sizes, segment_ids, groups, lengths, num_segments, num_groups, None, check)
    drawn: Sampled[Array] = answer(call, joint, p, min_p, temperature, uniform, k, min_keep, seed, offset)
    return drawn


def answer(
    call: Call,
    joint: Any,
    p: Any,
    min_p: Any,
    temperature: Any,
    uniform: Any,
    k: Any,
    min_keep: Any,
    seed: Any,
    offset: Any,
) -> Any:
    logits, draws = call["keys"], "positions" in call
    framework = framework_of(logits)
    count_segments(call)
    if draws and uniform is None and seed is None and hasattr(logits, "shape"):
        uniform = framework.uniform(_shapes.results_of("top_p", call)[0][0], logits)
    add_parameters(call, joint, (p, min_p, temperature, uniform, k, min_keep, seed, offset))
    if seed is not None and _is_single(seed) and _is_single(offset) and not _has_one_segment(call):
        call["given"] += _fields.ONE_SEED
    results = framework.run("top_p", call)
    return Sampled(results[0], results[1], results[2]) if draws else results[0]


def _is_single(parameter: Any) -> bool:
    """A compiler may have made an array of a number."""
    return (
        parameter is None or isinstance(parameter, int) or all([size == 1 for size in getattr(parameter, "shape", ())])
    )


def _has_one_segment(call: Call) -> bool:
    """Its draw then needs no index, and so stays the same under vmap."""
    shape = getattr(call["keys"], "shape", None)
    if not isinstance(shape, tuple) or _fields.divides_rows(call):
        return False
    return call["axis"] is None or all([size == 1 for i, size in enumerate(shape) if i != call["axis"] % len(shape)])


@dataclass
class LogitsProcessor:
    """For Hugging Face's `generate`, in place of its temperature, top-k, top-p and min-p. The arguments are those of
    `top_p`, but the temperature is a number, by which the result is divided too.

    Example:
        >>> segsort.LogitsProcessor(k=1, temperature=0.5)(None, np.array([[1.0, 2.0]], "float32"))
        array([[-inf,   4.]], dtype=float32)
    """

    p: Any = None
    k: Any = None
    min_p: Any = None
    temperature: float = 1.0
    min_keep: Any = 1

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        kept = top_p(scores, self.p, self.k, self.min_p, self.temperature, self.min_keep)
        return kept if self.temperature in (0, 1) else kept / self.temperature
