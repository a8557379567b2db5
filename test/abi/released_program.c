/* A program that is compiled against each release's header, which is kept unchanged beside it. Its
 * structs end where memory does, so that the library can neither read nor write past them. */
#include <segsort/segsort.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "FAILED: %s (%s)\n", what, segsort_last_error());
  exit(1);
}
#define EXPECT(condition) expect(condition, #condition)

static void* at_end_of_memory(size_t size) {
  const size_t page = (size_t)getpagesize();
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
  return pages + page - size;
}

int main(void) {
  segsort_build_desc* desc = at_end_of_memory(sizeof(*desc));
  SEGSORT_INIT(*desc);
  desc->keys.type.kind = SEGSORT_U32;
  desc->offsets.type.kind = SEGSORT_I32;
  segsort_handle* sorter = NULL;
  EXPECT(segsort_build(desc, &sorter) == SEGSORT_OK);

  uint32_t keys[] = {3, 1, 2, 9, 7};
  const uint32_t sorted[] = {1, 2, 3, 7, 9};
  const int32_t offsets[] = {0, 3, 5};
  segsort_dispatch_args* args = at_end_of_memory(sizeof(*args));
  SEGSORT_INIT(*args);
  args->num_items = 5;
  args->keys_in = args->keys_out = keys;
  args->num_segments = 2;
  args->begin_offsets = offsets;
  args->end_offsets = offsets + 1;
  EXPECT(segsort_scratch_size(sorter, args, &args->scratch_size) == SEGSORT_OK && args->scratch_size == 0);
  EXPECT(segsort_dispatch(sorter, args, NULL) == SEGSORT_OK && memcmp(keys, sorted, sizeof(keys)) == 0);

  SEGSORT_INIT(*desc);
  EXPECT(segsort_get_desc(sorter, desc) == SEGSORT_OK);
  EXPECT(desc->struct_size == sizeof(*desc) && desc->keys.type.kind == SEGSORT_U32 && desc->num_archs == 1);
  segsort_cleanup(sorter);
  return 0;
}
