#include "graph.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

enum { MOST_EDGES = INT32_MAX / 2, LARGEST_ID = (1 << 28) - 1 }; /* every id up to the largest takes memory */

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

static const char* skip_blanks(const char* text) { return text + strspn(text, " \t\r\n"); }

/* Returns null, or what is wrong with the line, which has no comment and does not start with a blank. */
static const char* parse_edge(const char* line, int32_t ends[2]) {
  int field = 0;
  for (; *line != '\0'; ++field) {
    char* end = NULL;
    if (field < 2) {
      const long long id = strtoll(line, &end, 10);
      if (!isdigit((unsigned char)*line) || strchr(" \t\r\n,", *end) == NULL)
        return "a vertex id must be a whole number from 0";
      if (id > LARGEST_ID) return "a vertex id must be below 2^28";
      ends[field] = (int32_t)id;
    } else {
      strtod(line, &end);
      if (end == line) return "only numbers may follow the two vertex ids";
    }
    line = skip_blanks(end);
    if (*line == ',') line = skip_blanks(line + 1);
  }
  return field < 2 ? "an edge needs two vertex ids" : NULL;
}

graph graph_read(const char* path) {
  FILE* file = fopen(path, "r");
  if (file == NULL) die("%s: %s", path, strerror(errno));
  int32_t* ends = NULL;
  int32_t num_edges = 0;
  size_t room = 0;
  char* line = NULL;
  size_t line_room = 0;
  ssize_t length = 0;
  for (long number = 1; (length = getline(&line, &line_room, file)) >= 0; ++number) {
    if (memchr(line, '\0', (size_t)length) != NULL) die("%s:%ld: not a text file in ASCII or UTF-8", path, number);
    if (number == 1 && strncmp(line, "%%MatrixMarket", 14) == 0)
      die("%s:1: a Matrix Market file is not an edge list", path);
    const char* carriage_return = strchr(line, '\r');
    if (carriage_return != NULL && *skip_blanks(carriage_return) != '\0')
      die("%s:%ld: lines must end in LF or CRLF", path, number);
    line[strcspn(line, "#%\r\n")] = '\0';
    const char* text = skip_blanks(number == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? line + 3 : line);
    if (*text == '\0') continue;

    if (num_edges == MOST_EDGES) die("%s:%ld: more than %d edges", path, number, MOST_EDGES);
    if ((size_t)num_edges == room) ends = resize(ends, (room = 2 * room + 1024) * 2 * sizeof(int32_t));
    const char* fault = parse_edge(text, ends + 2 * (size_t)num_edges++);
    if (fault != NULL) die("%s:%ld: %s: \"%.60s\"", path, number, fault, text);
  }
  if (ferror(file)) die("%s: %s", path, strerror(errno));
  free(line);
  fclose(file);
  if (num_edges == 0) die("%s: no edges", path);
  return from_edges(ends, num_edges);
}

graph graph_generate(int scale, int32_t num_edges) {
  unsigned short seed[3] = {1, 2, 3};
  int32_t* ends = zeroed(2 * (size_t)num_edges, sizeof(int32_t));
  for (int32_t i = 0; i < 2 * num_edges; ++i) {
    /* Each bit of an id is set one time in four, which makes hubs; multiplying by an odd number scatters them. */
    const uint32_t bits = (uint32_t)nrand48(seed);
    ends[i] = (int32_t)((bits & (uint32_t)nrand48(seed)) * 2654435761U & ((1U << scale) - 1));
  }
  return from_edges(ends, num_edges);
}

void graph_free(graph* g) {
  free(g->offsets);
  free(g->neighbours);
}
