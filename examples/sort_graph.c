/* Sorts the adjacency lists of a graph, then drops its duplicate edges, and checks both against qsort.
 *   sort_graph [EDGE_LIST]
 * With no GPU it only compiles the kernels, and exits with status 77. */
#include <segsort/segsort.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/device.h"
#include "common/dispatch.h"
#include "common/graph.h"
#include "common/support.h"

/* With no architecture, the kernels are for the current device. */
static segsort_handle* build_sorter(uint32_t algorithm, const uint32_t* arch) {
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.algorithm = algorithm;
  desc.result.kind = algorithm == SEGSORT_UNIQUE ? SEGSORT_I32 : SEGSORT_NONE; /* of the new offsets */
  desc.keys.type.kind = SEGSORT_I32;
  desc.offsets.type.kind = SEGSORT_I32;
  desc.archs = arch;
  desc.num_archs = arch != NULL;

  const double start = seconds_now();
  segsort_handle* sorter = NULL;
  check(segsort_build(&desc, &sorter));
  printf("Built the kernels in %.2f s\n", seconds_now() - start);
  return sorter;
}

/* The graph on the device, with room for the output. */
static segsort_dispatch_args upload(const graph* g) {
  const size_t bytes = (size_t)g->num_neighbours * sizeof(int32_t);
  const int32_t* offsets = device_new(g->offsets, ((size_t)g->num_vertices + 1) * sizeof(int32_t));

  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = g->num_neighbours;
  args.keys_in = device_new(g->neighbours, bytes);
  args.keys_out = device_new(NULL, bytes);
  args.num_segments = g->num_vertices;
  args.begin_offsets = offsets;
  args.end_offsets = offsets + 1;
  return args;
}

static void sort_lists(const segsort_handle* sorter, segsort_dispatch_args args, int32_t* sorted) {
  args.flags = SEGSORT_CHECK_FIRST;
  check(segsort_scratch_size(sorter, &args, &args.scratch_size));
  args.scratch = device_new(NULL, args.scratch_size);

  /* Repeat for a moment, since a GPU's first run is its slowest. */
  double best = 1e9;
  for (const double begun = seconds_now(); seconds_now() - begun < 0.1 || best == 1e9;) {
    const double start = seconds_now();
    check(segsort_dispatch(sorter, &args, NULL));
    device_wait();
    const double taken = seconds_now() - start;
    if (taken < best) best = taken;
    args.flags = 0; /* the same offsets need no second check */
  }
  printf("Sorted on %s in %.3f ms: %.1f million neighbours a second\n", device_name(), best * 1e3,
         (double)args.num_items / best * 1e-6);

  device_download(sorted, args.keys_out, (size_t)args.num_items * sizeof(int32_t));
  device_free(args.scratch);
}

/* From the lists as they came: it sorts them too. */
static graph without_duplicates(const segsort_handle* sorter, segsort_dispatch_args args) {
  const size_t offset_bytes = ((size_t)args.num_segments + 1) * sizeof(int32_t);
  args.offsets_out = device_new(NULL, offset_bytes);
  dispatch_and_wait(sorter, args);

  graph simple = {(int32_t)args.num_segments, 0, zeroed(1, offset_bytes),
                  zeroed((size_t)args.num_items, sizeof(int32_t))};
  device_download(simple.offsets, args.offsets_out, offset_bytes);
  simple.num_neighbours = simple.offsets[simple.num_vertices];
  device_download(simple.neighbours, args.keys_out, (size_t)simple.num_neighbours * sizeof(int32_t));
  device_free(args.offsets_out);
  return simple;
}

static int compare_ids(const void* a, const void* b) { return *(const int32_t*)a - *(const int32_t*)b; }

static void check_lists(graph* g, const int32_t* sorted) {
  int32_t longest = 0;
  for (int32_t v = 0; v < g->num_vertices; ++v) {
    const int32_t begin = g->offsets[v];
    const int32_t length = g->offsets[v + 1] - begin;
    qsort(g->neighbours + begin, (size_t)length, sizeof(int32_t), compare_ids);
    if (memcmp(g->neighbours + begin, sorted + begin, (size_t)length * sizeof(int32_t)) != 0)
      die("The list of vertex %d is wrong", v);
    if (length > longest) longest = length;
  }
  printf("Checked: all %d lists match qsort; the longest has %d neighbours\n", g->num_vertices, longest);
}

/* The lists of `g` must be sorted. A vertex that is its own neighbour is so only once in `simple`. */
static void check_duplicates(const graph* g, const graph* simple) {
  int32_t kept = 0;
  int32_t edges = 0;
  for (int32_t v = 0; v < g->num_vertices; ++v) {
    for (int32_t i = g->offsets[v]; i < g->offsets[v + 1]; ++i) {
      if (i > g->offsets[v] && g->neighbours[i] == g->neighbours[i - 1]) continue;
      if (simple->neighbours[kept++] != g->neighbours[i]) die("Without duplicates, the list of vertex %d is wrong", v);
      edges += g->neighbours[i] >= v;
    }
    if (simple->offsets[v + 1] != kept) die("Without duplicates, the list of vertex %d has a wrong length", v);
  }
  printf("Removed %d duplicate edges, which leaves %d\n", g->num_neighbours / 2 - edges, edges);
}

int main(int argc, char** argv) {
  if (argc > 2) die("usage: %s [EDGE_LIST]", argv[0]);
  graph g = argc == 2 ? graph_read(argv[1]) : graph_generate(16, 500000);
  printf("%s: %d vertices, %d edges\n", argc == 2 ? argv[1] : "A generated graph", g.num_vertices,
         g.num_neighbours / 2);

  const int has_device = device_name() != NULL;
  const uint32_t h100 = 90;
  if (!has_device) printf("There is no GPU, so the kernels are compiled for sm_%u and not run\n", h100);
  segsort_handle* sorter = build_sorter(SEGSORT_SORT, has_device ? NULL : &h100);
  segsort_handle* unique = build_sorter(SEGSORT_UNIQUE, has_device ? NULL : &h100);
  if (has_device) {
    int32_t* sorted = zeroed((size_t)g.num_neighbours, sizeof(int32_t));
    const segsort_dispatch_args args = upload(&g);
    sort_lists(sorter, args, sorted);
    graph simple = without_duplicates(unique, args);
    device_free(args.keys_out);
    device_free((void*)args.keys_in);
    device_free((void*)args.begin_offsets);
    check_lists(&g, sorted);
    check_duplicates(&g, &simple);
    graph_free(&simple);
    free(sorted);
  }
  segsort_cleanup(unique);
  segsort_cleanup(sorter);
  graph_free(&g);
  return has_device ? EXIT_SUCCESS : 77;
}
