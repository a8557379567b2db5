#include "graph.h"

#include <stdlib.h>

#include "edge_list.h"
#include "support.h"

/* Edge e joins ends[2 * e] and ends[2 * e + 1]. Frees `ends`. */
static graph from_edges(int32_t* ends, int32_t num_edges) {
  graph g = {0, 2 * num_edges, NULL, NULL};
  for (int32_t i = 0; i < g.num_neighbours; ++i) {
    if (ends[i] >= g.num_vertices) g.num_vertices = ends[i] + 1;
  }
  /* Each list's cursor sits one place up, so that filling the list turns it into the next one's offset. */
  g.offsets = zeroed((size_t)g.num_vertices + 2, sizeof(int32_t));
  g.neighbours = zeroed((size_t)g.num_neighbours, sizeof(int32_t));
  for (int32_t i = 0; i < g.num_neighbours; ++i) ++g.offsets[ends[i] + 2];
  for (int32_t v = 0; v < g.num_vertices; ++v) g.offsets[v + 2] += g.offsets[v + 1];
  for (int32_t i = 0; i < g.num_neighbours; ++i) g.neighbours[g.offsets[ends[i] + 1]++] = ends[i ^ 1];
  free(ends);
  return g;
}

graph graph_read(const char* path) {
  const edge_list edges = edge_list_read(path);
  return from_edges(edges.ends, edges.num_edges);
}

/* 31 bits, the same on every system. */
static uint32_t next_random(uint64_t* state) {
  *state = *state * 0x5deece66dU + 11;
  return (uint32_t)(*state >> 17) & INT32_MAX;
}

graph graph_generate(int scale, int32_t num_edges) {
  uint64_t seed = 0x300020001U;
  int32_t* ends = zeroed(2 * (size_t)num_edges, sizeof(int32_t));
  for (int32_t i = 0; i < 2 * num_edges; ++i) {
    /* Each bit of an id is set one time in four, which makes hubs; multiplying by an odd number scatters them. */
    const uint32_t bits = next_random(&seed);
    ends[i] = (int32_t)((bits & next_random(&seed)) * 2654435761U & ((1U << scale) - 1));
  }
  return from_edges(ends, num_edges);
}

void graph_free(graph* g) {
  free(g->offsets);
  free(g->neighbours);
}
