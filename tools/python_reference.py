"""Prints docs/python-reference.md, from the package's signatures and docstrings."""

import ast
import re
import textwrap
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "bindings/python/segsort"
MODULES = {
    "_api.py": "segsort",
    "_sampling.py": "segsort",
    "_sorter.py": "segsort",
    "_types.py": "segsort",
    "_devices.py": "segsort",
    "dask.py": "segsort.dask",
}

INTRODUCTION = """# Python reference

This page is made from the docstrings, by `python3 tools/python_reference.py`. [Python](python.md) explains segments,
checks and the frameworks. The examples use NumPy's arrays, so they run on the CPU."""


def signature_of(name: str, function: ast.FunctionDef) -> str:
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    parameters = re.sub(r"^(self|cls),? ?", "", ast.unparse(function.args))
    return "```text\n" + textwrap.fill(f"{name}({parameters})", 120, subsequent_indent="    ") + "\n```"


def as_markdown(paragraph: str) -> str:
    heading, _, rest = paragraph.partition("\n")
    if heading == "Example:":
        return f"```text\n{textwrap.dedent(rest)}\n```"
    if heading != "Args:":
        return paragraph
    entries = re.findall(r"^(\w+): (.*(?:\n .*)*)", textwrap.dedent(rest), re.MULTILINE)
    return "\n".join(
        ["| Argument | Meaning |", "|---|---|", *[f"| `{name}` | {' '.join(text.split())} |" for name, text in entries]]
    )


def sections_of(name: str, node: ast.AST, level: int = 2) -> list[str]:
    if not isinstance(node, ast.FunctionDef | ast.ClassDef) or not (text := ast.get_docstring(node)):
        return []
    if node.name.startswith("_") and node.name != "__call__":
        return []
    methods = [one for one in node.body if isinstance(one, ast.FunctionDef)]
    is_property = any(ast.unparse(decorator) == "property" for decorator in node.decorator_list)
    called = [node] if isinstance(node, ast.FunctionDef) else [one for one in methods if one.name == "__init__"]
    name = f"{name}.{node.name}"
    return [
        f"{'#' * level} `{name}`",
        *[signature_of(name, function) for function in called if not is_property],
        *map(as_markdown, text.split("\n\n")),
        *[section for method in methods for section in sections_of(node.name, method, level + 1)],
    ]


def main() -> None:
    nodes = [(name, node) for file, name in MODULES.items() for node in ast.parse((PACKAGE / file).read_text()).body]
    print("\n\n".join([INTRODUCTION, *[section for name, node in nodes for section in sections_of(name, node)]]))


if __name__ == "__main__":
    main()
