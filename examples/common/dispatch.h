/* The steps of a dispatch that several examples share. sort_graph.c spells them out. */
#ifndef SEGSORT_EXAMPLES_DISPATCH_H
#define SEGSORT_EXAMPLES_DISPATCH_H

#include "device.h"
#include "support.h"

/* Checks the segments, sorts with scratch of its own, and waits for the result. */
static inline void dispatch_and_wait(const segsort_handle* sorter, segsort_dispatch_args args) {
  args.flags |= SEGSORT_CHECK_FIRST;
  check(segsort_scratch_size(sorter, &args, &args.scratch_size));
  args.scratch = device_new(NULL, args.scratch_size);
  check(segsort_dispatch(sorter, &args, NULL));
  device_wait();
  device_free(args.scratch);
}

#endif
