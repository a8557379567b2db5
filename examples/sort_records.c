/* Orders each team's records by two fields, with a comparator written in C++. */
#include <stdio.h>

#include "common/dispatch.h"

typedef struct record {
  int32_t points;
  float seconds;
  int32_t id;
} record;

static const char kSource[] =
    "struct Record { int points; float seconds; int id; };\n"
    "extern \"C\" __device__ void ranks_higher(const Record* a, const Record* b, bool* result) {\n"
    "  *result = a->points != b->points ? a->points > b->points : a->seconds < b->seconds;\n"
    "}\n";

int main(void) {
  const segsort_code code = {kSource, sizeof kSource, SEGSORT_CODE_CPP, 0};
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.keys.type = (segsort_type){SEGSORT_BYTES, sizeof(record), 4, 0};
  desc.offsets.type.kind = SEGSORT_I32;
  desc.less.name = "ranks_higher";
  desc.code = &code;
  desc.num_code = 1;
  segsort_handle* sorter = NULL;
  check(segsort_build(&desc, &sorter));

  record records[] = {{3, 9.5F, 0}, {7, 12.0F, 1}, {7, 11.0F, 2}, {1, 8.0F, 3}, {2, 8.0F, 4}};
  const int32_t teams[] = {0, 3, 5};
  int32_t* offsets = device_new(teams, sizeof teams);
  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = 5;
  args.keys_in = args.keys_out = device_new(records, sizeof records);
  args.num_segments = 2;
  args.begin_offsets = offsets;
  args.end_offsets = offsets + 1;
  dispatch_and_wait(sorter, args);
  device_download(records, args.keys_out, sizeof records);

  const int32_t expected[] = {2, 1, 0, 4, 3};
  for (int i = 0; i < 5; ++i) {
    printf("id %d: %d points in %.1f s\n", records[i].id, records[i].points, records[i].seconds);
    if (records[i].id != expected[i]) die("expected id %d", expected[i]);
  }
  device_free(args.keys_out);
  device_free(offsets);
  segsort_cleanup(sorter);
  return 0;
}
