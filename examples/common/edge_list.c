#include "edge_list.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#undef strcasecmp
#define strcasecmp _stricmp
#else
#include <strings.h>
#endif

#include "support.h"

enum {
  MOST_EDGES = INT32_MAX / 2,
  LARGEST_ID = (1 << 28) - 1, /* every id up to the largest takes memory */
  MOST_FIELDS = 256,          /* those past it are not looked at */
  MOST_TITLE_LINES = 10
};

/* ---- From bytes to rows of fields ---- */

typedef struct text_file {
  const char* path;
  FILE* stream;
  long line_number;
  char* line;
  size_t room;
} text_file;

/* Lines end in LF, CRLF or CR. Returns false after the last. */
static bool next_line(text_file* file) {
  size_t length = 0;
  int c = 0;
  ++file->line_number;
  for (;; ++length) {
    if (length == file->room) file->line = resize(file->line, file->room = 2 * file->room + 256);
    c = getc(file->stream);
    if (c == '\0') die("%s:%ld: not a text file in ASCII or UTF-8", file->path, file->line_number);
    if (c == '\n' || c == '\r' || c == EOF) break;
    file->line[length] = (char)c;
  }
  file->line[length] = '\0';
  if (c == '\r' && (c = getc(file->stream)) != '\n') ungetc(c, file->stream);
  if (ferror(file->stream)) die("%s: %s", file->path, strerror(errno));
  return length > 0 || c != EOF;
}

typedef struct row {
  int count; /* 0 if all fields are empty */
  char* fields[MOST_FIELDS];
} row;

/* NetworkX's attributes count as a comment. A mark inside a word, as in "C#", does not, nor a spreadsheet's "#N/A". */
static bool starts_comment(const char* text, const char* field) {
  if (!strchr("#%{", *text) || (text > field && !strchr(" \t0123456789", text[-1]))) return false;
  const size_t capitals = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return capitals == 0 || strspn(text + 1 + capitals, "/!?") == 0;
}

/* Cuts the text into fields in place, at the separators that are not quoted, and drops a comment. Blanks around a field
 * do not count, and where they are among the separators a run of them is one. */
static void split(char* text, const char* separators, row* result) {
  const char* blanks = strcmp(separators, "\t") == 0 ? " " : " \t";
  bool is_last = false;
  bool has_text = false;
  for (result->count = 0; !is_last && result->count < MOST_FIELDS; ++result->count) {
    text += strspn(text, blanks);
    char* const begin = result->fields[result->count] = text;
    char* end = begin;
    for (bool quoted = false; *text != '\0'; ++text) {
      if (!quoted && (strchr(separators, *text) != NULL || starts_comment(text, begin))) break;
      quoted ^= *text == '"';
      if (*text != '"') *end++ = *text;
    }
    while (end > begin && strchr(blanks, end[-1]) != NULL) --end;
    text += strspn(text, blanks);
    is_last = *text == '\0' || starts_comment(text, text);
    if (!is_last && strchr(separators, *text) != NULL) ++text;
    *end = '\0';
    has_text |= end > begin;
  }
  if (!has_text) result->count = 0;
}

/* ---- From rows to edges. Each parse_ function returns null, or what is wrong. ---- */

typedef struct table_layout {
  const char* separators; /* the header's; null if there is none */
  int columns[2];         /* of the two ids */
  int width;              /* the fields of every row; 0 before the first */
} table_layout;

static const char* separators_of(const char* text, bool is_header) {
  const size_t end = *text == '\0' ? 0 : 1 + strcspn(text + 1, "#%{");
  if (memchr(text, ';', end)) return ";";
  if (memchr(text, '\t', end)) return is_header ? "\t" : " \t";
  return memchr(text, ',', end) ? "," : " \t";
}

/* A comma is a decimal one, since it is inside a field. */
static bool is_number(char* field, double* number) {
  char* comma = strchr(field, ',');
  if (comma != NULL) *comma = '.';
  char* end = NULL;
  *number = strtod(field, &end);
  if (comma != NULL) *comma = ',';
  return end > field && *end == '\0';
}

static const char* parse_edge(const row* edge, const table_layout* layout, const char* separators, int32_t ids[2]) {
  if (edge->count < 2) return "an edge needs two vertex ids";
  if (layout->width != 0 && edge->count != layout->width)
    return "the rows differ in length; give each one edge, under a header that names every column, and two of them "
           "source and target";
  for (int end = 0; end < 2; ++end) {
    char* field = edge->fields[layout->columns[end]];
    double id = 0;
    if (!is_number(field, &id) || strpbrk(field, "xX") || !(id >= 0)) return "a vertex id must be a number from 0";
    if (id > LARGEST_ID) return "a vertex id must be below 2^28";
    const char* mark = strpbrk(field, *separators == ';' ? ",." : ",");
    if (mark != NULL && strlen(mark) == 4) return "a vertex id must have no thousands separator";
    ids[end] = (int32_t)id;
    if (ids[end] != id) return "a vertex id must be a whole number";
  }
  return NULL;
}

static int column_named(const row* header, const char* const names[3]) {
  for (int i = 0; i < 3 * header->count; ++i) {
    if (strcasecmp(header->fields[i / 3], names[i % 3]) == 0) return i / 3;
  }
  return -1;
}

/* For a row that is no edge, for the reason `otherwise`. A header has no numbers, unless they are pandas' ",0,1". */
static const char* parse_header(const row* header, const char* separators, table_layout* layout,
                                const char* otherwise) {
  static const char* const names[2][3] = {{"source", "src", "from"}, {"target", "dst", "to"}};
  table_layout found = {separators, {column_named(header, names[0]), column_named(header, names[1])}, header->count};
  const bool are_named = found.columns[0] >= 0 && found.columns[1] >= 0;
  if (!are_named && layout->separators != NULL && strcmp(separators, layout->separators) == 0) return otherwise;
  int others = 0; /* an index has no name, and a weight is no vertex */
  for (int i = 0; i < header->count && !are_named; ++i) {
    double number = 0;
    if (is_number(header->fields[i], &number) && (*header->fields[0] != '\0' || number != i - 1)) return otherwise;
    if (*header->fields[i] != '\0' && strcasecmp(header->fields[i], "weight") != 0) found.columns[others++ > 0] = i;
  }
  if (!are_named && others != 2) return others < 2 ? otherwise : "name two of these columns source and target";
  *layout = found;
  return NULL;
}

edge_list edge_list_read(const char* path) {
  text_file file = {path, fopen(path, "rb"), 0, NULL, 0};
  if (file.stream == NULL) die("%s: %s", path, strerror(errno));
  table_layout layout = {NULL, {0, 1}, 0};
  edge_list edges = {NULL, 0};
  size_t room = 0;
  char* copy = NULL;
  char fault[256] = ""; /* of a line that is no edge; it is a title if a header follows */
  for (int titles = 0; next_line(&file) && titles <= MOST_TITLE_LINES && (*fault == '\0' || edges.num_edges == 0);) {
    const char* text = file.line + (file.line_number == 1 && strncmp(file.line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (strncmp(text, "%%MatrixMarket", 14) == 0) die("%s:1: a Matrix Market file is not an edge list", path);
    const size_t size = strlen(text) + 1;
    const char* separators = layout.separators != NULL ? layout.separators : separators_of(text, false);
    row fields;
    split(memcpy(copy = resize(copy, file.room), text, size), separators, &fields);
    if (fields.count == 0) continue;

    if (edges.num_edges == MOST_EDGES) die("%s:%ld: more than %d edges", path, file.line_number, MOST_EDGES);
    if ((size_t)edges.num_edges == room) edges.ends = resize(edges.ends, (room = 2 * room + 1024) * sizeof(int32_t[2]));
    const char* const as_edge = parse_edge(&fields, &layout, separators, edges.ends + 2 * (size_t)edges.num_edges);
    const char* wrong = as_edge;
    if (as_edge == NULL) {
      ++edges.num_edges;
      layout.width = fields.count;
    } else if (edges.num_edges == 0) {
      ++titles;
      split(memcpy(copy, text, size), separators_of(text, true), &fields);
      wrong = parse_header(&fields, separators_of(text, true), &layout, as_edge);
      if (wrong != as_edge) *fault = '\0';
    }
    if (wrong != NULL && *fault == '\0')
      snprintf(fault, sizeof(fault), "%ld: %s: \"%.60s\"", file.line_number, wrong, text);
  }
  if (*fault != '\0') die("%s:%s", path, fault);
  if (edges.num_edges == 0) die("%s: no edges, which are pairs of vertex ids from 0", path);
  free(copy);
  free(file.line);
  fclose(file.stream);
  return edges;
}
