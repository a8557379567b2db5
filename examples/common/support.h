/* Small things that every example needs. */
#ifndef SEGSORT_EXAMPLES_SUPPORT_H
#define SEGSORT_EXAMPLES_SUPPORT_H

#include <segsort/segsort.h>

/* Prints the message and exits with status 1. */
#ifdef _WIN32
__declspec(noreturn)
#else
__attribute__((noreturn, format(printf, 1, 2)))
#endif
    void die(const char* format, ...);

/* These die rather than fail. */
void* resize(void* memory, size_t bytes);
void* zeroed(size_t count, size_t size);

static inline void check(segsort_status status) {
  if (status != SEGSORT_OK) die("%s: %s", segsort_status_name(status), segsort_last_error());
}

double seconds_now(void);

#endif
