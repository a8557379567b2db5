/* Orders strings within groups. The keys are the strings' indices, which a reader makes up; the comparator finds the
 * text through its state. */
#include <stdio.h>

#include "common/dispatch.h"

typedef struct strings {
  const char* text;
  const int32_t* starts;
} strings;

static const char kSource[] =
    "struct Strings { const unsigned char* text; const int* starts; };\n"
    "extern \"C\" __device__ int own_index(int64_t index) { return index; }\n"
    "extern \"C\" __device__ bool text_less(const Strings* strings, int i, int j) {\n"
    "  const unsigned char* a = strings->text + strings->starts[i];\n"
    "  const unsigned char* b = strings->text + strings->starts[j];\n"
    "  while (*a != 0 && *a == *b) ++a, ++b;\n"
    "  return *a < *b;\n"
    "}\n";

int main(void) {
  const segsort_code code = {kSource, sizeof kSource, SEGSORT_CODE_CPP, 0};
  segsort_build_desc desc;
  SEGSORT_INIT(desc);
  desc.keys.type.kind = SEGSORT_I32;
  desc.keys.read = (segsort_op){"own_index", SEGSORT_CALL_BY_VALUE, 0, 0, 0};
  desc.offsets.type.kind = SEGSORT_I32;
  desc.less = (segsort_op){"text_less", SEGSORT_CALL_BY_VALUE, sizeof(strings), sizeof(void*), 0};
  desc.code = &code;
  desc.num_code = 1;
  segsort_handle* sorter = NULL;
  check(segsort_build(&desc, &sorter));

  const char text[] = "plum\0pear\0pea\0oak\0elm";
  const int32_t starts[] = {0, 5, 10, 14, 18};
  const int32_t groups[] = {0, 3, 5};
  int32_t order[5];
  char* device_text = device_new(text, sizeof text);
  int32_t* device_starts = device_new(starts, sizeof starts);
  int32_t* offsets = device_new(groups, sizeof groups);
  const strings state = {device_text, device_starts};

  segsort_dispatch_args args;
  SEGSORT_INIT(args);
  args.num_items = 5;
  args.keys_out = device_new(NULL, sizeof order);
  args.num_segments = 2;
  args.begin_offsets = offsets;
  args.end_offsets = offsets + 1;
  args.op_state = &state;
  dispatch_and_wait(sorter, args);
  device_download(order, args.keys_out, sizeof order);

  const int32_t expected[] = {2, 1, 0, 4, 3};
  for (int i = 0; i < 5; ++i) {
    if (order[i] != expected[i]) die("item %d is %d, not %d", i, order[i], expected[i]);
    printf("group %d: %s\n", i >= groups[1], text + starts[order[i]]);
  }
  device_free(args.keys_out);
  device_free(offsets);
  device_free(device_starts);
  device_free(device_text);
  segsort_cleanup(sorter);
  return 0;
}
