/* An undirected graph as adjacency lists, in the order in which its edges came. */
#ifndef SEGSORT_EXAMPLES_GRAPH_H
#define SEGSORT_EXAMPLES_GRAPH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graph {
  int32_t num_vertices;
  int32_t num_neighbours; /* two for each edge */
  int32_t* offsets;       /* vertex v has neighbours [offsets[v], offsets[v + 1]) */
  int32_t* neighbours;
} graph;

/* From an edge list, as edge_list.h describes it. */
graph graph_read(const char* path);

/* A graph of 2^scale vertices whose degrees follow a power law. */
graph graph_generate(int scale, int32_t num_edges);

void graph_free(graph* g);

#ifdef __cplusplus
}
#endif

#endif
