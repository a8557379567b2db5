#!/usr/bin/env bash
# Usage: command_test.sh BUILD_FOR_WINDOWS SEGSORT_FOR_LINUX
# Under Wine: paths in any script, the user's cache, and blobs that pass between the two systems.
source "$(dirname "$0")/../scripts/common.sh"
on_linux=$2
on_windows() { wine "$build/bin/segsort.exe" "$@"; }
unset SEGSORT_CACHE_DIR

expect 0 'AppData\Local\segsort' on_windows cache info
mkdir 'größe 並び'
cd 'größe 並び' || exit
cat > 'сравнить.cu' << 'END'
#include <cuda_fp16.h>
extern "C" __device__ void less(const __half* a, const __half* b, bool* result) { *result = *a < *b; }
END
SEGSORT_DUMP_DIR='dümp' on_windows build --arch 90 --keys f16 --less less --code 'сравнить.cu' -o 'λ.blob'
cmp dümp/*/code0.cu 'сравнить.cu'
expect 0 '"needs_rebuild": false' "$on_linux" inspect 'λ.blob'

flags=(--arch 90 --algorithm top_k --keys f32 --values i32 --index in_segment)
for blob in first again; do on_windows build "${flags[@]}" --cache-dir 'caché' -o "$blob"; done
cmp first again
expect 0 "entries: 1" on_windows cache info --cache-dir 'caché'
SEGSORT_CACHE_DIR='caché' expect 0 "removed 1 entries from caché" on_windows cache clear

"$on_linux" build --arch 90 --keys u8 --no-cache -o 'from linux'
expect 0 '"needs_rebuild": false' on_windows inspect 'from linux'
expect 0 '"needs_rebuild": true' on_windows inspect "$source_dir/test/fixtures/format_1.blob"
expect 1 "cannot open 無.blob" on_windows inspect '無.blob'
expect 77 "" wine "$build/bin/sort_graph.exe"
