/* Orders each cloud's points by their distance from a query. A projection keeps the speed of built-in keys, and its
 * state lets every dispatch have another query. */
#include <stdio.h>

#include "common/dispatch.h"

typedef struct point {
  float x, y, z;
} point;

static const char kSource[] =
    "struct Point { float x, y, z; };\n"
    "extern \"C\" __device__ void squared_distance(const Point* query, const Point* p, float* result) {\n"
    "  const float x = p->x - query->x, y = p->y - query->y, z = p->z - query->z;\n"
    "  *result = x * x + y * y + z * z;\n"
    "}\n";

int main(void) {
  const segsort_code code = {kSource, sizeof kSource, SEGSORT_CODE_CPP, 0};
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.flags = SEGSORT_BUILD_NO_KEYS_OUT;
  desc.keys.type = (segsort_type){SEGSORT_BYTES, sizeof(point), 4, 0};
  desc.values.type.kind = SEGSORT_I32;
  desc.index = SEGSORT_INDEX_IN_SEGMENT;
  desc.project = (segsort_op){"squared_distance", SEGSORT_CALL_BY_POINTER, sizeof(point), 4, 0};
  desc.projected.kind = SEGSORT_F32;
  desc.code = &code;
  desc.num_code = 1;
  segsort_handle* sorter = NULL;
  check(segsort_build(&desc, &sorter));

  const point clouds[2][3] = {{{9, 0, 0}, {0, 0, 0}, {4, 1, 0}}, {{5, 0, 3}, {-1, 0, 0}, {7, 0, 0}}};
  const point queries[2] = {{0, 0, 0}, {8, 0, 0}};
  const int32_t expected[2][6] = {{1, 2, 0, 1, 0, 2}, {0, 2, 1, 2, 0, 1}};
  int32_t order[6];
  point* points = device_new(clouds, sizeof clouds);
  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = 6;
  args.keys_in = points;
  args.values_out = device_new(NULL, sizeof order);
  args.num_segments = 2;
  args.segment_length = 3;

  for (int q = 0; q < 2; ++q) {
    args.op_state = &queries[q];
    dispatch_and_wait(sorter, args);
    device_download(order, args.values_out, sizeof order);
    printf("nearest to query %d: point %d of the first cloud, point %d of the second\n", q, order[0], order[3]);
    if (memcmp(order, expected[q], sizeof order) != 0) die("the order is wrong");
  }
  device_free(args.values_out);
  device_free(points);
  segsort_cleanup(sorter);
  return 0;
}
