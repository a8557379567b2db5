/* segsort: stable segmented sort, top-k, quantiles, ranks and unique keys on NVIDIA GPUs, compiled for your types at
 * run time.
 *
 *   segsort_build_desc desc;
 *   SEGSORT_INIT(desc);
 *   desc.keys.type.kind = SEGSORT_F32;
 *   desc.offsets.type.kind = SEGSORT_I32;
 *   segsort_handle* sorter;
 *   segsort_build(&desc, &sorter);
 *
 *   segsort_dispatch_args args;
 *   SEGSORT_INIT(args);
 *   args.num_items = n;          args.keys_in = keys;           args.keys_out = sorted;
 *   args.num_segments = rows;    args.begin_offsets = offsets;  args.end_offsets = offsets + 1;
 *   segsort_scratch_size(sorter, &args, &args.scratch_size);
 *   cudaMalloc(&args.scratch, args.scratch_size);
 *   segsort_dispatch(sorter, &args, stream);
 *   ...
 *   segsort_cleanup(sorter);
 *
 * Rules that hold everywhere:
 * - A struct that starts with struct_size may grow at its end, by multiples of 8 bytes; the others never change.
 *   Zero is every field's default, also for one that an older caller's struct lacks. Unknown flags, and nonzero
 *   fields that are reserved, do not apply or are newer than the library, are refused; only nan_order for integers
 *   and values_in of an argsort are ignored.
 * - Nothing that a call is given on the host needs to outlive the call.
 * - Any number of threads may use one handle at once, on any streams, contexts and devices. Each dispatch in flight
 *   needs its own scratch.
 * - A stream is a CUstream or cudaStream_t, and work runs in its context. For a default stream that is the current
 *   context or, as in the CUDA runtime, the primary context of device 0 if the thread has none.
 * - No function prints, throws or exits. After a failure, segsort_last_error() says what to change.
 */
#ifndef SEGSORT_SEGSORT_H
#define SEGSORT_SEGSORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The version of this header. */
#define SEGSORT_VERSION_MAJOR 0
#define SEGSORT_VERSION_MINOR 2
#define SEGSORT_VERSION_PATCH 0
#define SEGSORT_VERSION (SEGSORT_VERSION_MAJOR * 10000 + SEGSORT_VERSION_MINOR * 100 + SEGSORT_VERSION_PATCH)
#define SEGSORT_VERSION_STRING "0.2.0"

#ifndef SEGSORT_API
#define SEGSORT_API
#endif

#define SEGSORT_INIT(s) (memset(&(s), 0, sizeof(s)), (s).struct_size = sizeof(s))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---- */

typedef int32_t segsort_status;
enum {
  SEGSORT_OK = 0,
  SEGSORT_ERROR_INVALID_ARGUMENT = 1,
  SEGSORT_ERROR_UNSUPPORTED = 2,  /* valid, but past a documented limit or newer than this library */
  SEGSORT_ERROR_COMPILE = 3,      /* the message holds the compiler's log */
  SEGSORT_ERROR_LINK = 4,         /* the message names the symbol or the code entry */
  SEGSORT_ERROR_BAD_BLOB = 5,     /* truncated, damaged, or not a blob */
  SEGSORT_ERROR_INCOMPATIBLE = 6, /* built for other architectures, or in a newer blob format */
  SEGSORT_ERROR_NO_DEVICE = 7,    /* no driver or no GPU */
  SEGSORT_ERROR_TOO_SMALL = 8,    /* scratch, the buffer for a blob, or a desc to fill */
  SEGSORT_ERROR_OUT_OF_MEMORY = 9,
  SEGSORT_ERROR_CUDA = 10, /* the message names the driver call and its error */
  SEGSORT_ERROR_INTERNAL = 11
};

/* The message of this thread's last failed call; valid until its next failure. Never null. */
SEGSORT_API const char* segsort_last_error(void);
SEGSORT_API const char* segsort_status_name(segsort_status status);
/* The SEGSORT_VERSION of the loaded library. */
SEGSORT_API uint32_t segsort_version(void);

/* ---- Types ---- */

enum {
  SEGSORT_NONE = 0,
  SEGSORT_BOOL = 1,
  SEGSORT_I8 = 2,
  SEGSORT_I16 = 3,
  SEGSORT_I32 = 4,
  SEGSORT_I64 = 5,
  SEGSORT_I128 = 6,
  SEGSORT_U8 = 7,
  SEGSORT_U16 = 8,
  SEGSORT_U32 = 9,
  SEGSORT_U64 = 10,
  SEGSORT_U128 = 11,
  SEGSORT_F16 = 12,
  SEGSORT_BF16 = 13,
  SEGSORT_F32 = 14,
  SEGSORT_F64 = 15,
  SEGSORT_BYTES = 16 /* any trivially copyable type; as a key it needs `less` or `project` */
};

typedef struct segsort_type {
  uint32_t kind;
  uint32_t size;      /* SEGSORT_BYTES only */
  uint32_t alignment; /* SEGSORT_BYTES only */
  uint32_t reserved;
} segsort_type;

/* ---- Operators ---- */

enum { SEGSORT_CODE_LTOIR = 0, SEGSORT_CODE_CPP = 1 };

/* Device code that defines operators or what they call. It is trusted like any code that you run. */
typedef struct segsort_code {
  const void* data;
  size_t size;
  uint32_t kind;
  uint32_t reserved;
} segsort_code;

/* How an `extern "C" __device__` operator is called. A state, if any, comes first, by const pointer.
 *              BY_POINTER                                            BY_VALUE (Numba's C ABI)
 *   less       void f(const Key* a, const Key* b, bool* result)      bool f(Key a, Key b)
 *   project    void f(const Key* key, Projected* result)             Projected f(Key key)
 *   read       void f(const int64_t* index, T* result)               T f(int64_t index)
 * BY_VALUE is for bool, integers up to 64 bits, F32 and F64. The linker does not check a signature. */
enum { SEGSORT_CALL_BY_POINTER = 0, SEGSORT_CALL_BY_VALUE = 1 };
enum { SEGSORT_MAX_STATE_SIZE = 256 };

/* An operator is pure, may run any number of times, and reads nothing that the dispatch writes. It sees only items
 * of segments, and `less` and `project` never see a null. Its state is copied at dispatch or graph capture. */
typedef struct segsort_op {
  const char* name; /* the symbol; null for no operator */
  uint32_t call;
  uint32_t state_size; /* 0 for a stateless operator */
  uint32_t state_alignment;
  uint32_t reserved;
} segsort_op;

/* A sequence that a dispatch reads: a device array, or, with `read`, whatever that operator returns.
 * With `read`, the dispatch argument for the sequence is a host pointer to the operator's state. Offsets have two
 * states: segment s is [read(begin state, s), read(end state, s)), or, if stateless, [read(s), read(s + 1)). */
typedef struct segsort_input {
  segsort_type type;
  segsort_op read;
} segsort_input;

/* ---- Build ---- */

/* Each is defined by the stable sort of a segment. segsort_dispatch_args says what they write. */
enum { SEGSORT_SORT = 0, SEGSORT_TOP_K = 1, SEGSORT_SELECT = 2, SEGSORT_RANK = 3, SEGSORT_UNIQUE = 4 };

/* The methods of SEGSORT_SELECT. A fraction q of n keys stands for the rank q * (n - 1), as in NumPy. Between two ranks
 * the first three take an item (NEAREST the even one at a tie). The last two interpolate built-in keys of up to 64
 * bits, with no `less`, `project`, bit range or values, and write `results` of F32 or F64 in place of keys. */
enum {
  SEGSORT_SELECT_RANKS = 0, /* given as counts */
  SEGSORT_SELECT_LOWER = 1,
  SEGSORT_SELECT_HIGHER = 2,
  SEGSORT_SELECT_NEAREST = 3,
  SEGSORT_SELECT_LINEAR = 4,
  SEGSORT_SELECT_MIDPOINT = 5
};

/* The methods of SEGSORT_RANK, as in SciPy: what it gives equal keys. AVERAGE needs a result of F32 or F64. */
enum {
  SEGSORT_RANK_ORDINAL = 0,
  SEGSORT_RANK_MIN = 1,
  SEGSORT_RANK_MAX = 2,
  SEGSORT_RANK_DENSE = 3,
  SEGSORT_RANK_AVERAGE = 4
};

enum { SEGSORT_ASCENDING = 0, SEGSORT_DESCENDING = 1 };

/* FIRST and LAST are places in the output, whatever the direction. Except under TOTAL_ORDER (IEEE 754), all NaNs are
 * equal and so are -0 and +0. Keys always keep their bits. */
enum { SEGSORT_NAN_GREATEST = 0, SEGSORT_NAN_LAST = 1, SEGSORT_NAN_FIRST = 2, SEGSORT_NAN_TOTAL_ORDER = 3 };
/* For SEGSORT_SELECT with no `project`. OMIT takes NaNs for nulls. With PROPAGATE, all ranks of a segment with a NaN
 * give its last one. */
enum { SEGSORT_NAN_OMIT = 4, SEGSORT_NAN_PROPAGATE = 5 };
enum { SEGSORT_NOT_NULLABLE = 0, SEGSORT_NULLS_FIRST = 1, SEGSORT_NULLS_LAST = 2 };

/* Argsort: values_in is not read, and each item's value is its input position, as the 32- or 64-bit integer that
 * values.type names. A dispatch whose positions might not fit that type is refused. */
enum { SEGSORT_NO_INDEX = 0, SEGSORT_INDEX_IN_SEGMENT = 1, SEGSORT_INDEX_IN_ARRAY = 2 };

enum {
  SEGSORT_BUILD_NO_KEYS_OUT = 1, /* write only the values */
  SEGSORT_BUILD_NO_CACHE = 2,
  SEGSORT_BUILD_BIT_RANGE = 4,  /* integers: order by bits [begin_bit, end_bit) only, after flipping a sign bit */
  SEGSORT_BUILD_BY_POSITION = 8 /* SEGSORT_TOP_K: write the same items, but in input order */
};

/* One of several columns of keys, of a built-in type. */
typedef struct segsort_column {
  segsort_type type;
  uint32_t order;
  uint32_t nan_order;
  uint32_t null_order;
  uint32_t reserved;
} segsort_column;
enum { SEGSORT_MAX_COLUMNS = 8 };

typedef struct segsort_build_desc {
  size_t struct_size;
  uint32_t algorithm;
  uint32_t flags;

  segsort_input keys;
  segsort_input values;  /* SEGSORT_NONE: keys only */
  segsort_input offsets; /* I32, I64, U32 or U64; SEGSORT_NONE: all segments have segment_length items */
  uint32_t index;

  /* Equal keys always stay in input order, also when descending. `order` and `null_order` apply to every key;
   * `nan_order` and the bit range apply to a built-in key or a projection, not to `less`. */
  uint32_t order;
  uint32_t nan_order;
  uint32_t null_order;
  uint32_t begin_bit;
  uint32_t end_bit;
  segsort_op less;    /* a strict weak order; with any other the output is unspecified, but the dispatch is safe */
  segsort_op project; /* instead of `less`: order by the built-in value that this returns */
  segsort_type projected;

  segsort_input k_per_segment; /* SEGSORT_TOP_K: a 32- or 64-bit integer; SEGSORT_NONE: one k for all */

  const segsort_code* code; /* entries with the same bytes count once */
  size_t num_code;

  /* Compute capabilities as major * 10 + minor. With any, no GPU is needed. None: the current device's. */
  const uint32_t* archs;
  size_t num_archs;

  const char* cache_dir; /* null: $SEGSORT_CACHE_DIR, else the user's cache folder */

  segsort_input lengths; /* without offsets: a 32- or 64-bit integer; SEGSORT_NONE: all items of a row count */

  /* The type of `results`: of ranks, a 32- or 64-bit integer or float; of unique keys' counts and offsets, such an
   * integer; of interpolated quantiles, such a float. */
  segsort_type result;
  uint32_t method; /* of SEGSORT_SELECT or SEGSORT_RANK */
  uint32_t reserved;

  /* SEGSORT_SORT, _TOP_K and _UNIQUE: in place of `keys` and all that sets their order. Items go by the first column,
   * ties by the second, and so on. UNIQUE and BY_POSITION take up to 128 bits in all, with one more for each nullable
   * column. If any is nullable, UNIQUE needs NO_KEYS_OUT, and gives values or positions. */
  const segsort_column* columns;
  size_t num_columns;
} segsort_build_desc;

typedef struct segsort_handle segsort_handle;

/* Compiles the kernels for desc, or takes them from the disk cache. */
SEGSORT_API segsort_status segsort_build(const segsort_build_desc* desc, segsort_handle** handle);
/* Loads the kernels into the stream's context now. Otherwise the first dispatch there does, and may wait. */
SEGSORT_API segsort_status segsort_load(const segsort_handle* handle, void* stream);
/* Frees a handle; null is fine. Its dispatches must have finished, and graphs that hold them may not run again. */
SEGSORT_API void segsort_cleanup(segsort_handle* handle);

/* ---- Dispatch ---- */

/* A validity bitmap as in Apache Arrow: item i is valid if bit (bit_offset + i) is set. `bits` may have any alignment,
 * and only bytes with the bits of segments' items are read. Leave out the mask of a column that has no bitmap. */
typedef struct segsort_mask {
  const void* bits;
  int64_t bit_offset;
} segsort_mask;
enum { SEGSORT_MAX_MASKS = 8 };

/* Bits that a dispatch ORs into *faults. Such a segment counts as empty, and has no count of nulls. */
enum {
  SEGSORT_FAULT_OUT_OF_RANGE = 1, /* a segment reaches outside [0, num_items], or a length is negative */
  SEGSORT_FAULT_TOO_LONG = 2      /* a segment is longer than max_segment_length, or a length than segment_length */
};

enum {
  SEGSORT_BROADCAST_KEYS = 1, /* keys_stride is meant as 0: one row of the input serves as every row */
  SEGSORT_BROADCAST_VALUES = 2,
  SEGSORT_SPEND_SCRATCH = 4, /* ask for more scratch where that is quicker, as it can be for a k above 2048 */
  SEGSORT_COPY_GAPS = 8      /* SEGSORT_SORT with offsets: items outside every segment go to their own places */
};

/* A column's own arrays and fill, for which segsort_dispatch_args has the rules. Columns have no strides, and neither
 * they nor their values are sorted in place. `fill` is set in all of them or in none. */
typedef struct segsort_column_args {
  const void* keys_in;
  void* keys_out;
  segsort_mask mask; /* with null bits, no key is null */
  uint32_t* mask_out;
  const void* fill;
} segsort_column_args;

enum { SEGSORT_MAX_SELECTED = 16 };

/* Pointers are device pointers unless marked otherwise, aligned as their elements are. */
typedef struct segsort_dispatch_args {
  size_t struct_size;

  /* In SEGSORT_SORT, keys_out may equal keys_in and values_out may equal values_in. No other output may overlap
   * anything. Items outside every segment are not written, unless `flags` has SEGSORT_COPY_GAPS. Then readers see
   * them too, their positions are -1 (all bits set), and their bits of mask_out are still kept. */
  int64_t num_items; /* the extent of the arrays, gaps between segments included */
  const void* keys_in;
  void* keys_out;
  const void* values_in;
  void* values_out;

  /* Segment s is [begin_offsets[s], end_offsets[s]), empty if end <= begin. Segments may come in any order.
   * If they overlap, the output is unspecified, and `less` and `project` may be shown a null or a key mixed from
   * two, but no access of the library leaves the arrays. */
  int64_t num_segments;
  const void* begin_offsets;
  const void* end_offsets;
  int64_t max_segment_length; /* with offsets, optional: a promise that saves scratch and launches */
  int64_t segment_length;     /* without offsets: segment s starts at s * segment_length */

  /* SEGSORT_TOP_K: the first min(k, k_per_segment[s], length) items of sorted segment s (ascending: its smallest)
   * go to out[s * k] onwards. Outputs hold num_segments * k items; unused ones are written only with `fill`.
   * A negative k_per_segment[s] counts as 0. */
  int64_t k;
  const void* k_per_segment;

  /* Nullable builds: an item is null if any mask says so. Nulls are equal to each other. */
  const segsort_mask* masks; /* a host array */
  size_t num_masks;
  uint32_t* mask_out;   /* optional: the outputs' validity, from bit 0; bits of unwritten items are kept */
  int64_t* null_counts; /* optional: the nulls in each input segment */

  const void* op_state; /* a host pointer: the state of `less` or `project` */

  void* scratch; /* any alignment and content */
  size_t scratch_size;
  uint32_t* faults; /* optional */

  /* Without offsets: the items from the start of one row of keys_in, or of values_in, to that of the next. It may be
   * small or negative; 0 means segment_length, unless `flags` says otherwise. Only these two arrays have strides:
   * num_items, the outputs, masks and positions count rows as dense, so a strided array is not sorted in place. */
  int64_t keys_stride;
  int64_t values_stride;
  uint32_t flags;
  uint32_t reserved;

  const void* lengths; /* segment s is the first lengths[s] items of row s */

  /* SEGSORT_TOP_K, optional: a host pointer to a key. Unused outputs get that key and, with an index, position -1 (all
   * bits set). Their other values and their bits of mask_out are kept. */
  const void* fill;

  /* SEGSORT_SELECT: a host array of k ranks, from 0 or, if negative, from the end; or for any other method k fractions
   * from 0 to 1. k is up to SEGSORT_MAX_SELECTED. Nulls are left out. What segment s has at the i-th goes to
   * out[s * k + i]. If it has nothing, that gets position -1, a clear bit in mask_out, and `fill`, which is of the
   * result's type if there is one, and by default NaN, or 0 for other types than floats. */
  const int64_t* ranks;
  const double* fractions;

  /* SEGSORT_RANK: each item's rank in its segment, from 1, goes to its own place in `results`.
   * SEGSORT_UNIQUE: the first item of each group of equal keys goes to the outputs, which hold num_items, with no gaps
   * between segments. `results` is optional, and gets the groups' sizes. Segment s has the groups from offsets_out[s]
   * to offsets_out[s + 1]. With `fill`, the outputs after the last get that key, position -1 and size 0. In both, keys
   * are equal if the sort takes them for equal, and all nulls are. */
  void* results;
  void* offsets_out;

  /* With columns: a host array with an element for each, in place of keys_in, keys_out, masks, mask_out and fill. */
  const segsort_column_args* columns;
} segsort_dispatch_args;

/* The scratch that a dispatch needs, possibly 0. It needs no GPU, looks at no pointer in args, and is
 * also enough for fewer items or segments. */
SEGSORT_API segsort_status segsort_scratch_size(const segsort_handle* handle, const segsort_dispatch_args* args,
                                                size_t* size);
/* Enqueues the work and returns. Once the handle is loaded it never waits for the GPU or allocates device memory,
 * so it can be captured in a CUDA graph. The same valid input always gives the same bits. */
SEGSORT_API segsort_status segsort_dispatch(const segsort_handle* handle, const segsort_dispatch_args* args,
                                            void* stream);

/* ---- Blobs ---- */

/* Sets *size to the blob's size and, unless blob is null, writes it there. A blob holds the description, the
 * operators' code and the compiled kernels, and no run-time state. */
SEGSORT_API segsort_status segsort_serialize(const segsort_handle* handle, void* blob, size_t capacity, size_t* size);
/* Needs no GPU and compiles nothing, unless the blob's kernels are not this library's: then it is
 * segsort_build on the blob's description. A blob is code: load only those that you would trust as a library. */
SEGSORT_API segsort_status segsort_deserialize(const void* blob, size_t size, segsort_handle** handle);
/* Checks that a blob is whole, and then that it is for the current device, and neither compiles nor loads anything.
 * Unless `described` is null, it gets a handle with no kernels, for segsort_describe and segsort_get_desc alone. */
SEGSORT_API segsort_status segsort_validate_blob(const void* blob, size_t size, segsort_handle** described);
/* What the handle was built for, as a JSON object that may gain members; valid while the handle lives.
 * For a null handle it is "null". */
SEGSORT_API const char* segsort_describe(const segsort_handle* handle);
/* The same for programs: fills desc, whose struct_size must be set, with a description that builds the handle again.
 * It is in a canonical form, names its archs and has no cache_dir. Its pointers are valid while the handle lives.
 * If the description needs fields that are newer than desc, this fails with SEGSORT_ERROR_TOO_SMALL. */
SEGSORT_API segsort_status segsort_get_desc(const segsort_handle* handle, segsort_build_desc* desc);

#ifdef __cplusplus
}
#endif

#endif
