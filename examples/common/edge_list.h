/* Reads a graph's edges from a text file. */
#ifndef SEGSORT_EXAMPLES_EDGE_LIST_H
#define SEGSORT_EXAMPLES_EDGE_LIST_H

#include <stdint.h>

typedef struct edge_list {
  int32_t* ends; /* edge e joins ends[2 * e] and ends[2 * e + 1]; the caller frees it */
  int32_t num_edges;
} edge_list;

/* Each line has two vertex ids, from 0, separated by tabs, spaces, a comma or a semicolon. They may be quoted, and
 * written as 1.0 or 1e3. All rows have as many fields; further ones are ignored, as are empty rows and comments from #,
 * % or {. With no header row, the ids come first. A header, which titles may precede, names them source and target (or
 * src and dst, or from and to), unless its only other columns are an unnamed index and a weight. Dies on a line that
 * does not fit, and names it. */
edge_list edge_list_read(const char* path);

#endif
