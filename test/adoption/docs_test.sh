#!/usr/bin/env bash
# Usage: docs_test.sh BUILD [COMPILERS]
# The snippets of the README and the docs work against an install and the wheel. With no GPU to run their kernels, the
# compilers may be those in another folder.
source "$(dirname "$0")/common.sh"

if (($# > 1)) && ! has_gpu; then export SEGSORT_CUDA_PATH=$2; fi
install_segsort
publish
"$build/python/bin/python" -m pytest --quiet "$source_dir/test/adoption/test_snippets.py"
