#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void die(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  vfprintf(stderr, format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized): it is, just above */
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

static void* or_die(void* memory) {
  if (memory == NULL) die("out of memory");
  return memory;
}

void* resize(void* memory, size_t bytes) { return or_die(realloc(memory, bytes > 0 ? bytes : 1)); }

void* zeroed(size_t count, size_t size) { return or_die(calloc(count > 0 ? count : 1, size)); }

double seconds_now(void) {
#ifdef _WIN32
  return (double)clock() / CLOCKS_PER_SEC; /* there, the wall clock */
#else
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
#endif
}
