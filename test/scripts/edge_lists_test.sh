#!/usr/bin/env bash
# The example reads edge lists as people write them, and names a bad line.
source "$(dirname "$0")/common.sh"
example=$build/bin/sort_graph_sim

expect 0 "lists match qsort" "$example"

printf '\xef\xbb\xbf# a comment\r\n0\t3\t1\r\n\r\n  3 1 0.5\r\n%% another\r\n3, 2, # a note\r\n3,0,7' > 'my graph%s.csv'
expect 0 "all 4 lists match qsort; the longest has 4 neighbours" "$example" 'my graph%s.csv'
printf '0 1\n1 0\n2 2\n2 2\n0 1\n1 2\n' > repeated.txt
expect 0 "Removed 3 duplicate edges, which leaves 3" "$example" repeated.txt

same_graph() {
  printf '%b' "$1" > same.csv
  expect 0 "all 4 lists match qsort; the longest has 3 neighbours" "$example" same.csv
}
same_graph 'source,target\n0,3\n3,1\n3,2\n'
same_graph 'My graph of 2024\n\nFrom node;To node;Weight\n0;3;0,5\n3;1;1\n;;\n3;2;1\n'
same_graph '"0","3"\n"3","1"\n,\n"3","2"'
same_graph '0.0 3.0\r3.000e+00 1.0\r3 2\r'
same_graph '0,0;3,0\n3,0;1,0\n3,0;2,0\n'
same_graph ',a,b\n70,0,3\n71,3,1\n72,3,2\n'
same_graph 'Kind\tId\tTarget\tSource\n"a, b"\t70\t3\t0\nC# c\t71\t1\t3\n\t72\t2\t3\n'
same_graph '0 3 {}\n3 1 {"weight": 2, "kind": "a;b"}\n3 2 {}\n'
same_graph ',0,1\n0,0,3\n1,3,1\n2,3,2\n'
same_graph '0,3,2024-01-05\n3,1,2024-02-11\n3,2,2024-03-01\n'
same_graph '#Nodes: 4\n0 3\n3 1\n3 2\n'

refused() {
  printf '%b' "$1" > bad.txt
  expect 1 "bad.txt$2" "$example" bad.txt
}
refused '0 1\n\n2\n' ':3: an edge needs two vertex ids: "2"'
refused '0,1\nsource,target\n' ':2: a vertex id must be a number'
refused 'x 1\n0 1\n' ':1: a vertex id must be a number'
refused 'a;b\n1.000;2\n' ':2: a vertex id must have no thousands separator'
refused '"1,000",2\n' ':1: a vertex id must have no thousands separator'
refused '0 -1\n' ':1: a vertex id must be a number'
refused '0 1.5\n' ':1: a vertex id must be a whole number'
refused '0,,1\n' ':1: a vertex id must be a number'
refused '0 99999999999999999999\n' ':1: a vertex id must be below'
refused 'link_id,from_node_id,to_node_id\n10,0,3\n11,3,1\n' ':1: name two of these columns source and target'
refused '"from" "to"\n"1" 0 3\n"2" 3 1\n' ':2: the rows differ in length; give each one edge, under a header that names'
refused '4 3 1\n4 7\n4 7\n4 7\n1 7 2 7 3 7\n' ':2: the rows differ in length'
refused '0,3\n#N/A,1\n3,2\n' ':2: a vertex id must be a number from 0: "#N/A,1"'
refused 'a,b\n#REF!,1\n3,2\n' ':2: a vertex id must be a number'
refused 'source,target\nann,dan\ndan,bob\n' ':2: a vertex id must be a number'
refused 'a,b\nNA,NA\n0,1\n' ':2: a vertex id must be a number'
refused '0\0 \0001\0\n' ':1: not a text file'
refused '%%MatrixMarket matrix\n2 2 1\n' ':1: a Matrix Market file'
refused '# nothing\n' ': no edges'
expect 1 "missing.txt: No such file" "$example" missing.txt
expect 1 "Is a directory" "$example" .
