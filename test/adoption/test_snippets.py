"""Compiles or runs each fenced block, by its language. docs_test.sh prepares the environment."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = [
    pytest.param(block[1], block[2], id=f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}")
    for page in PAGES
    for text in [page.read_text()]
    for block in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
]

PROJECT = "cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES C CXX)\nadd_executable(app main.c)\n"
MAIN = "#include <segsort/segsort.h>\nint main(void) { return segsort_version() == 0; }\n"


def run(*command, **environment):
    subprocess.run(command, env=os.environ | environment, check=True)


def check_cmake(text):
    Path("CMakeLists.txt").write_text(PROJECT + text)
    run("cmake", "-B", "build", f"-DSEGSORT_URL={os.environ['SEGSORT_URL']}")


def link(text, source, standard):
    """A function or a program, in which no symbol may be undefined."""
    Path(source).write_text(text)
    Path("CMakeLists.txt").write_text(f"""{PROJECT}
        find_package(segsort REQUIRED)
        find_package(CUDAToolkit REQUIRED)
        find_library(NVRTC nvrtc HINTS ${{CUDAToolkit_LIBRARY_DIR}})
        add_library(snippet SHARED {source})
        target_compile_options(snippet PRIVATE -std={standard} -Wall -Wextra -pedantic -Werror)
        target_link_options(snippet PRIVATE LINKER:--no-undefined)
        target_link_libraries(snippet segsort::segsort_c segsort::segsort_cccl CUDA::cudart ${{NVRTC}})
        target_link_libraries(app segsort::segsort_c)""")
    run("cmake", "-B", "build")
    run("cmake", "--build", "build", "--target", "snippet")


def check_python(text):
    compile(text, "snippet", "exec")
    needs_gpu = re.search(r'import cupy|"cuda"(?! if)', text)
    if needs_gpu and not os.path.exists("/dev/nvidiactl"):
        pytest.skip("there is no GPU")
    for library in re.findall(r"import (?:segsort\.)?(torch|cupy|jax)", text):
        pytest.importorskip(library)
    Path("snippet.py").write_text(text)
    run(sys.executable, "snippet.py", JAX_PLATFORMS="cpu")


def check_rust(text):
    Path("lib.rs").write_text(text)
    Path("Cargo.toml").write_text(f"""
        package = {{ name = "user", edition = "2021" }}
        lib = {{ path = "lib.rs" }}
        dependencies.segsort = {{ git = "{os.environ["SEGSORT_URL"]}" }}""")
    run("cargo", "build", CARGO_HOME=str(Path("cargo").absolute()))


def check_sh(text):
    shutil.copy(ROOT / "test/operators/operators.cu", ".")
    Path("records.cu").write_text(
        'extern "C" __device__ void ranks_higher(const int* a, const int* b, bool* r) { *r = *a > *b; }'
    )
    run("bash", "-ec", text, SEGSORT_CACHE_DIR="cache")  # one of them clears it


def check_shell(text):
    """Commands that build or need a GPU. Other tests run them; here their files and targets must exist."""
    run("bash", "-nc", text)
    for path in re.findall(r"\b(?:scripts|bench|bindings)/[\w./-]+", text):
        assert (ROOT / path).exists()
    for program in re.findall(r"\bbuild/dev/(bin/\w+)", text):
        run("ninja", "-C", os.environ["build"], "-t", "query", program)


CHECKS = {
    "c": lambda text: link(text, "snippet.c", "c99"),
    "cpp": lambda text: link(text, "snippet.cpp", "c++17"),
    "cmake": check_cmake,
    "python": check_python,
    "rust": check_rust,
    "sh": check_sh,
    "shell": check_shell,
}


@pytest.mark.parametrize(("language", "text"), [snippet for snippet in SNIPPETS if snippet.values[0] != "text"])
def test_snippet(language, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.c").write_text(MAIN)
    CHECKS[language](text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()
