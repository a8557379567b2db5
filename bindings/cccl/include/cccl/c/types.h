/* The types of CCCL's C library, as far as a program that calls its segmented sort can name them. */
#ifndef SEGSORT_COMPAT_CCCL_C_TYPES_H
#define SEGSORT_COMPAT_CCCL_C_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum cccl_type_enum {
  CCCL_INT8,
  CCCL_INT16,
  CCCL_INT32,
  CCCL_INT64,
  CCCL_UINT8,
  CCCL_UINT16,
  CCCL_UINT32,
  CCCL_UINT64,
  CCCL_FLOAT16,
  CCCL_FLOAT32,
  CCCL_FLOAT64,
  CCCL_STORAGE,
  CCCL_BOOLEAN
} cccl_type_enum;

typedef enum cccl_sort_order_t { CCCL_ASCENDING, CCCL_DESCENDING } cccl_sort_order_t;
typedef enum cccl_iterator_kind_t { CCCL_POINTER, CCCL_ITERATOR } cccl_iterator_kind_t;
typedef enum cccl_op_code_type { CCCL_OP_LTOIR, CCCL_OP_CPP_SOURCE } cccl_op_code_type;
typedef enum cccl_payload_kind_t { CCCL_PAYLOAD_LTOIR, CCCL_PAYLOAD_CUBIN } cccl_payload_kind_t;

/* The sort takes no operator. */
typedef enum cccl_op_kind_t {
  CCCL_STATELESS,
  CCCL_STATEFUL,
  CCCL_PLUS,
  CCCL_MINUS,
  CCCL_MULTIPLIES,
  CCCL_DIVIDES,
  CCCL_MODULUS,
  CCCL_EQUAL_TO,
  CCCL_NOT_EQUAL_TO,
  CCCL_GREATER,
  CCCL_LESS,
  CCCL_GREATER_EQUAL,
  CCCL_LESS_EQUAL,
  CCCL_LOGICAL_AND,
  CCCL_LOGICAL_OR,
  CCCL_LOGICAL_NOT,
  CCCL_BIT_AND,
  CCCL_BIT_OR,
  CCCL_BIT_XOR,
  CCCL_BIT_NOT,
  CCCL_IDENTITY,
  CCCL_NEGATE,
  CCCL_MINIMUM,
  CCCL_MAXIMUM
} cccl_op_kind_t;

typedef struct cccl_type_info {
  size_t size;
  size_t alignment;
  cccl_type_enum type;
} cccl_type_info;

typedef struct cccl_op_t {
  cccl_op_kind_t type;
  const char* name;
  const char* code;
  size_t code_size;
  cccl_op_code_type code_type;
  size_t size;
  size_t alignment;
  void* state;
  const char** extra_ltoirs;
  size_t* extra_ltoir_sizes;
  size_t num_extra_ltoirs;
  cccl_op_code_type* extra_code_types;
} cccl_op_t;

typedef struct cccl_value_t {
  cccl_type_info type;
  void* state;
} cccl_value_t;

typedef union cccl_increment_t {
  int64_t signed_offset;
  uint64_t unsigned_offset;
} cccl_increment_t;

typedef void (*cccl_host_op_fn_ptr_t)(void*, cccl_increment_t);

/* Only `type`, which must be CCCL_POINTER, `value_type` and `state`, the device address, are read. */
typedef struct cccl_iterator_t {
  size_t size;
  size_t alignment;
  cccl_iterator_kind_t type;
  cccl_op_t advance;
  cccl_op_t dereference;
  cccl_type_info value_type;
  void* state;
  cccl_host_op_fn_ptr_t host_advance;
} cccl_iterator_t;

/* Ignored, like the paths: nothing that is compiled includes a file. */
typedef struct cccl_build_config {
  const char** extra_compile_flags;
  size_t num_extra_compile_flags;
  const char** extra_include_dirs;
  size_t num_extra_include_dirs;
} cccl_build_config;

#endif
