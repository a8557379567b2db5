#!/usr/bin/env bash
# The segsort command, as a user with no GPU runs it.
source "$(dirname "$0")/common.sh"
segsort=$build/bin/segsort
export SEGSORT_CACHE_DIR=$PWD/cache

expect 0 "segsort 0." "$segsort" --version
expect 0 "inspect" "$segsort" --help
expect 0 "--read-keys" "$segsort" build --help

echo 'extern "C" __device__ bool closer(const float* to, float a, float b) { return fabsf(a - *to) < fabsf(b - *to); }' > 'my op.cu'
flags=(--arch '90,80' --keys f32 --values i64 --index in_segment --order descending --less closer:by_value:4:4 --code 'my op.cu')
"$segsort" build "${flags[@]}" -o 'my *.blob'
for words in '"needs_rebuild": false' '"archs": [80, 90]' '"index": "in_segment", "order": "descending"' '"state_size": 4'; do
  expect 0 "$words" "$segsort" inspect 'my *.blob'
done
"$segsort" inspect 'my *.blob' | python3 -m json.tool > /dev/null
expect 0 '"needs_rebuild": true' "$segsort" inspect "$source_dir/test/fixtures/format_1.blob"

"$segsort" build "${flags[@]}" -o again
cmp again 'my *.blob'
touch cache/mine
expect 0 "entries: 1" "$segsort" cache info
expect 0 "entries: 0" "$segsort" cache info --cache-dir elsewhere
expect 0 "removed 1 " "$segsort" cache clear
[[ $(ls cache) == mine ]] || fail "clear left $(ls cache)"

# These are about the flags, so compilers that do nothing serve.
described() { SEGSORT_CUDA_PATH=$build/test/fake_cuda "$segsort" build --arch 90 --no-cache "$@"; }
described --algorithm top_k --keys u8 --k-per-segment i64 --null-order first --lengths u32 --by-position -o top
for words in '"algorithm": "top_k"' '"k_per_segment": {"type": "i64"' '"null_order": "first"' \
  '"lengths": {"type": "u32"' '"by_position": true'; do
  expect 0 "$words" "$segsort" inspect top
done

described --algorithm rank --method dense --result i32 --keys u8 -o ranks
expect 0 '"method": "dense", "result": "i32"' "$segsort" inspect ranks
described --column u8 --column f16:descending:nans_last:nulls_first -o columns
expect 0 '{"type": "f16", "order": "descending", "nan_order": "last", "null_order": "first"}]' "$segsort" inspect columns
expect 1 "'up' is not a direction" "$segsort" build --arch 90 --column u8:up -o columns
expect 1 "'linear' is none of ordinal" "$segsort" build --arch 90 --algorithm rank --method linear --keys u8 -o ranks

if [[ -e /dev/nvidiactl ]]; then
  expect 0 "top 50 of 131072 items" "$segsort" check
else
  for words in "driver: " "GPU: no CUDA driver with a GPU" "compilers: NVRTC 13." "; nvJitLink 13." "no GPU to check"; do
    expect 1 "$words" "$segsort" check
  done
fi
SEGSORT_CUDA_PATH=nowhere expect 1 "compilers: found no NVRTC" "$segsort" check

echo 'not C++' > bad.cu
echo 'not LTO-IR' > bad.ltoir
refused() { expect 1 "$1" "$segsort" build --arch 90 -o again "${@:2}"; }
refused "'f33' is no type" --keys f33
refused "'x' is not a number" --keys u8 --values bytes:x:4
refused "is not NAME" --keys u8 --less less:4
refused "end_bit is 9" --keys u8 --bit-range 1,9
refused "needs less or project" --keys bytes:8:4
refused "missing.cu" --keys u8 --less less --code missing.cu
refused "code[0] is bad.cu" --keys u8 --less less --code bad.cu
refused "code[0] is bad.ltoir" --keys u8 --less less --code bad.ltoir
refused "is also an input" --keys u8 --less less --code again
cmp again 'my *.blob'
expect 1 "archs[0] is 70" "$segsort" build --arch 70 --keys u8 -o again
expect 1 "there is no folder" "$segsort" build --arch 90 --keys u8 -o missing/blob
head -c 1000 again > short
expect 1 "short: the blob is truncated" "$segsort" inspect short
expect 1 "not a segsort blob" "$segsort" inspect bad.cu
expect 1 "not a segsort blob" timeout 10 "$segsort" inspect /dev/zero
expect 1 "goes on past" timeout 10 "$segsort" inspect <(cat again /dev/zero)
expect 0 '"archs": [80, 90]' "$segsort" inspect <(cat again)
expect 104 "--arch" "$segsort" build --arch $((2 ** 32 + 90)) --keys u8 -o again

to_full_disk() { "$segsort" "$@" > /dev/full; }
for words in "inspect again" "cache info" "cache clear" --version --help; do
  read -ra arguments <<< "$words"
  expect 1 "cannot write to standard output" to_full_disk "${arguments[@]}"
done

SEGSORT_DUMP_DIR='my "dump"' "$segsort" build --arch 90 --keys f32 --less closer:by_value:4:4 --code 'my op.cu' -o lined
dumped=$(echo "$PWD"/my*dump*/*)
cmp "$dumped/code0.cu" 'my op.cu'
expect 0 "SEGSORT_KERNEL(pieces)" cat "$dumped/pieces.sm_90.cu"
expect 0 .debug_line readelf --sections --wide "$dumped/pieces.sm_90.cubin"
grep -qF merge_sort.cuh "$dumped/pieces.sm_90.cubin" || fail "the binary does not name its sources"
SEGSORT_DUMP_DIR=again expect 1 "SEGSORT_DUMP_DIR must name a folder" "$segsort" build --arch 90 --keys u8 -o lined
