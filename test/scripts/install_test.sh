#!/usr/bin/env bash
# The installed libraries export just the header's functions, need no driver, and serve a strict C99 program.
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$PWD/prefix" > /dev/null
libdir=$(dirname "$(find "$PWD/prefix" -name libsegsort_c.so)")
declared=$(grep -oP '^SEGSORT_API .*?\K\bsegsort_\w+(?=\()' prefix/include/segsort/segsort.h | sort)

cat > version.c << 'END'
#include <segsort/segsort.h>
int main(void) { return segsort_version() == 0; }
END

for name in segsort_c segsort_c_sim; do
  library=$libdir/lib$name.so
  [[ $(nm -D --defined-only --format=just-symbols "$library" | sort) == "$declared" ]] || fail "$name exports other symbols"
  expect 0 "soname: [lib$name.so.0]" readelf -d "$library"
  [[ $(readelf -d "$library") != *libcuda* ]] || fail "$name links the driver or the runtime"
  cc -std=c99 -pedantic -Wall -Werror version.c -Iprefix/include -L"$libdir" -l$name -Wl,-rpath,"$libdir" -o version
  ./version
done
