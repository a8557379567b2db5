"""The docstrings, their examples, and the page that is made from them."""

import doctest
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import dask.array
import numpy as np
import pytest
import segsort
import segsort.dask

ROOT = Path(__file__).parents[2]
NAMES = "sort", "argsort", "topk", "kthvalue", "quantile", "median", "rank", "unique"
DOCUMENTED = [getattr(module, name) for module in (segsort, segsort.dask) for name in NAMES]


def test_the_page_is_current():
    made = subprocess.run([sys.executable, ROOT / "tools/python_reference.py"], capture_output=True, text=True)
    assert made.stdout == (ROOT / "docs/python-reference.md").read_text()


@pytest.mark.parametrize("name", NAMES)
def test_every_keyword_is_spelled_out(name):
    parameters = inspect.signature(getattr(segsort, name)).parameters.values()
    assert all(one.kind != one.VAR_KEYWORD and one.annotation is not one.empty for one in parameters)


@pytest.mark.parametrize("function", [*DOCUMENTED, segsort.Sorter, segsort.is_available, segsort.dask.sort_ragged])
def test_an_example(function):
    names = {"np": np, "segsort": segsort, "dask": dask, "pickle": pickle}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, function.__name__, None, None)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted > 0 and results.failed == 0
