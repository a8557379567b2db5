#!/usr/bin/env bash
# The example reads edge lists as people write them, and names a bad line.
source "$(dirname "$0")/common.sh"
example=$build/bin/sort_graph_sim

expect 0 "lists match qsort" "$example"

printf '\xef\xbb\xbf# a comment\r\n0\t3\r\n\r\n  3 1 0.5\r\n%% another\r\n3, 2 # a note\r\n3,0,7,' > 'my graph%s.csv'
expect 0 "all 4 lists match qsort; the longest has 4 neighbours" "$example" 'my graph%s.csv'

refused() {
  printf '%b' "$1" > bad.txt
  expect 1 "bad.txt$2" "$example" bad.txt
}
refused '0 1\n\n2\n' ':3: an edge needs two vertex ids: "2"'
refused 'source,target\n0,1\n' ':1: a vertex id must be a whole number'
refused '0 -1\n' ':1: a vertex id must be a whole number'
refused '0 1.5\n' ':1: a vertex id must be a whole number'
refused '0,,1\n' ':1: a vertex id must be a whole number'
refused '0 99999999999999999999\n' ':1: a vertex id must be below'
refused '0 1 x\n' ':1: only numbers may follow'
refused '0 1\r1 2\r' ':1: lines must end in LF or CRLF'
refused '0\0 \0001\0\n' ':1: not a text file'
refused '%%MatrixMarket matrix\n2 2 1\n' ':1: a Matrix Market file'
refused '# nothing\n' ': no edges'
expect 1 "missing.txt: No such file" "$example" missing.txt
expect 1 "Is a directory" "$example" .
