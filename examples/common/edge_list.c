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
  int count; /* up to the last field that is not empty */
  char* fields[MOST_FIELDS];
} row;

/* Not inside a word, as in "C#" or "weight(%)". */
static bool starts_comment(const char* text, const char* field) {
  return (*text == '#' || *text == '%') && (text == field || strchr(" \t0123456789", text[-1]) != NULL);
}

/* Cuts the text into fields in place, at the separators that are not quoted, and drops a comment. Blanks around a field
 * do not count, and where they are among the separators a run of them is one. */
static void split(char* text, const char* separators, row* result) {
  const char* blanks = strcmp(separators, "\t") == 0 ? " " : " \t";
  result->count = 0;
  for (int field = 0; field < MOST_FIELDS; ++field) {
    text += strspn(text, blanks);
    char* const begin = result->fields[field] = text;
    char* end = begin;
    for (bool quoted = false; *text != '\0'; ++text) {
      if (!quoted && (strchr(separators, *text) != NULL || starts_comment(text, begin))) break;
      if (*text == '"') {
        quoted = !quoted;
      } else {
        *end++ = *text;
      }
    }
    while (end > begin && strchr(blanks, end[-1]) != NULL) --end;
    text += strspn(text, blanks);
    const bool is_last = *text == '\0' || *text == '#' || *text == '%';
    if (!is_last && strchr(separators, *text) != NULL) ++text;
    *end = '\0';
    if (end > begin) result->count = field + 1;
    if (is_last) return;
  }
}

/* ---- From rows to edges ---- */

typedef struct table_layout {
  bool has_header;
  const char* separators;
  int columns[2]; /* of the two ids */
} table_layout;

/* A comma is a decimal one, since it is inside a field. */
static bool parse_number(char* field, double* number) {
  char* comma = strchr(field, ',');
  if (comma != NULL) *comma = '.';
  char* end = NULL;
  *number = strtod(field, &end);
  if (comma != NULL) *comma = ',';
  return end > field && *end == '\0';
}

/* These two return null, or what is wrong. */

static const char* parse_id(char* field, const table_layout* layout, int32_t* id) {
  double number = 0;
  if (!parse_number(field, &number) || strpbrk(field, "xX") != NULL || !(number >= 0))
    return "a vertex id must be a whole number from 0";
  if (number > LARGEST_ID) return "a vertex id must be below 2^28";
  const char* mark = strpbrk(field, *layout->separators == ';' ? ",." : ",");
  if (mark != NULL && strlen(mark) == 4) return "a vertex id must have no thousands separator";
  *id = (int32_t)number;
  return *id == number ? NULL : "a vertex id must be a whole number from 0";
}

static const char* parse_edge(const row* edge, const table_layout* layout, int32_t ends[2]) {
  for (int end = 0; end < 2; ++end) {
    const int column = layout->columns[end];
    const char* fault =
        column < edge->count ? parse_id(edge->fields[column], layout, ends + end) : "an edge needs two vertex ids";
    if (fault != NULL) return fault;
  }
  double ignored = 0;
  for (int i = 2; i < edge->count && !layout->has_header; ++i) {
    if (*edge->fields[i] != '\0' && !parse_number(edge->fields[i], &ignored))
      return "with no header row, only numbers may follow the two vertex ids";
  }
  return NULL;
}

static int column_named(const row* header, const char* const names[3]) {
  for (int column = 0; column < header->count; ++column) {
    for (int i = 0; i < 3; ++i) {
      if (strcasecmp(header->fields[column], names[i]) == 0) return column;
    }
  }
  return -1;
}

/* A header has two fields or more, and no number. Returns whether the text is one, and then sets the layout. */
static bool parse_header(char* text, table_layout* layout) {
  static const char* const names[2][3] = {{"source", "src", "from"}, {"target", "dst", "to"}};
  const char* separators = strchr(text, ';') ? ";" : strchr(text, '\t') ? "\t" : strchr(text, ',') ? "," : " \t";
  row header;
  split(text, separators, &header);
  double ignored = 0;
  for (int i = 0; i < header.count; ++i) {
    if (parse_number(header.fields[i], &ignored)) return false;
  }
  if (header.count < 2) return false;

  const int first = *header.fields[0] == '\0' && header.count > 2; /* a data frame's index has no name */
  const int source = column_named(&header, names[0]);
  const int target = column_named(&header, names[1]);
  const bool are_named = source >= 0 && target >= 0;
  *layout = (table_layout){true, separators, {are_named ? source : first, are_named ? target : first + 1}};
  return true;
}

edge_list edge_list_read(const char* path) {
  text_file file = {path, fopen(path, "rb"), 0, NULL, 0};
  if (file.stream == NULL) die("%s: %s", path, strerror(errno));
  table_layout layout = {false, NULL, {0, 1}};
  edge_list edges = {NULL, 0};
  size_t room = 0;
  char* copy = NULL;
  char fault[256] = ""; /* of the first line that is no edge; it is a title if a header follows */
  int titles = 0;
  while (next_line(&file)) {
    const char* text = file.line + (file.line_number == 1 && strncmp(file.line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (file.line_number == 1 && strncmp(text, "%%MatrixMarket", 14) == 0)
      die("%s:1: a Matrix Market file is not an edge list", path);
    const size_t size = strlen(text) + 1;
    copy = resize(copy, file.room);
    if (!layout.has_header) layout.separators = text[strcspn(text, ";#%")] == ';' ? "; \t" : ", \t";
    row edge;
    split(memcpy(copy, text, size), layout.separators, &edge);
    if (edge.count == 0) continue;

    if (edges.num_edges == MOST_EDGES) die("%s:%ld: more than %d edges", path, file.line_number, MOST_EDGES);
    if ((size_t)edges.num_edges == room)
      edges.ends = resize(edges.ends, (room = 2 * room + 1024) * 2 * sizeof(int32_t));
    const char* wrong = parse_edge(&edge, &layout, edges.ends + 2 * (size_t)edges.num_edges);
    if (wrong == NULL) {
      ++edges.num_edges;
    } else if (edges.num_edges == 0 && ++titles <= MOST_TITLE_LINES &&
               parse_header(memcpy(copy, text, size), &layout)) {
      *fault = '\0';
    } else if (*fault == '\0') {
      snprintf(fault, sizeof(fault), "%ld: %s: \"%.60s\"", file.line_number, wrong, text);
    }
    if (*fault != '\0' && (edges.num_edges > 0 || titles > MOST_TITLE_LINES)) break;
  }
  if (*fault != '\0') die("%s:%s", path, fault);
  if (edges.num_edges == 0) die("%s: no edges, which are pairs of vertex ids from 0", path);
  free(copy);
  free(file.line);
  fclose(file.stream);
  return edges;
}
