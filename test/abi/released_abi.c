/* The released ABI. This file compiles and links only while every function, field and constant below is unchanged.
 * Add a line for whatever the header gains; never edit or remove one. */
#include <segsort/segsort.h>

#define HOLDS(condition) _Static_assert(condition, #condition)
#define IS(expression, type) __builtin_types_compatible_p(__typeof__(expression), type)
#define FIELD(record, name, type, offset) HOLDS(offsetof(record, name) == (offset) && IS(((record*)0)->name, type))
#define FUNCTION(name, type) \
  HOLDS(IS(name, type));     \
  void (*const linked_##name)(void) = (void (*)(void))(name)

HOLDS(IS((segsort_status)0, int32_t));

FUNCTION(segsort_last_error, const char*(void));
FUNCTION(segsort_status_name, const char*(segsort_status));
FUNCTION(segsort_version, uint32_t(void));
FUNCTION(segsort_build, segsort_status(const segsort_build_desc*, segsort_handle**));
FUNCTION(segsort_load, segsort_status(const segsort_handle*, void*));
FUNCTION(segsort_cleanup, void(segsort_handle*));
FUNCTION(segsort_scratch_size, segsort_status(const segsort_handle*, const segsort_dispatch_args*, size_t*));
FUNCTION(segsort_dispatch, segsort_status(const segsort_handle*, const segsort_dispatch_args*, void*));
FUNCTION(segsort_serialize, segsort_status(const segsort_handle*, void*, size_t, size_t*));
FUNCTION(segsort_deserialize, segsort_status(const void*, size_t, segsort_handle**));
FUNCTION(segsort_describe, const char*(const segsort_handle*));
FUNCTION(segsort_get_desc, segsort_status(const segsort_handle*, segsort_build_desc*));
FUNCTION(segsort_validate_blob, segsort_status(const void*, size_t, segsort_handle**));

#if SEGSORT_VERSION < 200 || \
    SEGSORT_VERSION != SEGSORT_VERSION_MAJOR * 10000 + SEGSORT_VERSION_MINOR * 100 + SEGSORT_VERSION_PATCH
#error "the version's macros must serve the preprocessor"
#endif
HOLDS(sizeof(SEGSORT_VERSION_STRING) >= sizeof("0.2.0"));

HOLDS(SEGSORT_OK == 0);
HOLDS(SEGSORT_ERROR_INVALID_ARGUMENT == 1);
HOLDS(SEGSORT_ERROR_UNSUPPORTED == 2);
HOLDS(SEGSORT_ERROR_COMPILE == 3);
HOLDS(SEGSORT_ERROR_LINK == 4);
HOLDS(SEGSORT_ERROR_BAD_BLOB == 5);
HOLDS(SEGSORT_ERROR_INCOMPATIBLE == 6);
HOLDS(SEGSORT_ERROR_NO_DEVICE == 7);
HOLDS(SEGSORT_ERROR_TOO_SMALL == 8);
HOLDS(SEGSORT_ERROR_OUT_OF_MEMORY == 9);
HOLDS(SEGSORT_ERROR_CUDA == 10);
HOLDS(SEGSORT_ERROR_INTERNAL == 11);
HOLDS(SEGSORT_NONE == 0);
HOLDS(SEGSORT_BOOL == 1);
HOLDS(SEGSORT_I8 == 2);
HOLDS(SEGSORT_I16 == 3);
HOLDS(SEGSORT_I32 == 4);
HOLDS(SEGSORT_I64 == 5);
HOLDS(SEGSORT_I128 == 6);
HOLDS(SEGSORT_U8 == 7);
HOLDS(SEGSORT_U16 == 8);
HOLDS(SEGSORT_U32 == 9);
HOLDS(SEGSORT_U64 == 10);
HOLDS(SEGSORT_U128 == 11);
HOLDS(SEGSORT_F16 == 12);
HOLDS(SEGSORT_BF16 == 13);
HOLDS(SEGSORT_F32 == 14);
HOLDS(SEGSORT_F64 == 15);
HOLDS(SEGSORT_BYTES == 16);
HOLDS(SEGSORT_CODE_LTOIR == 0);
HOLDS(SEGSORT_CODE_CPP == 1);
HOLDS(SEGSORT_CALL_BY_POINTER == 0);
HOLDS(SEGSORT_CALL_BY_VALUE == 1);
HOLDS(SEGSORT_MAX_STATE_SIZE == 256);
HOLDS(SEGSORT_SORT == 0);
HOLDS(SEGSORT_TOP_K == 1);
HOLDS(SEGSORT_ASCENDING == 0);
HOLDS(SEGSORT_DESCENDING == 1);
HOLDS(SEGSORT_NAN_GREATEST == 0);
HOLDS(SEGSORT_NAN_LAST == 1);
HOLDS(SEGSORT_NAN_FIRST == 2);
HOLDS(SEGSORT_NAN_TOTAL_ORDER == 3);
HOLDS(SEGSORT_NOT_NULLABLE == 0);
HOLDS(SEGSORT_NULLS_FIRST == 1);
HOLDS(SEGSORT_NULLS_LAST == 2);
HOLDS(SEGSORT_NO_INDEX == 0);
HOLDS(SEGSORT_INDEX_IN_SEGMENT == 1);
HOLDS(SEGSORT_INDEX_IN_ARRAY == 2);
HOLDS(SEGSORT_BUILD_NO_KEYS_OUT == 1);
HOLDS(SEGSORT_BUILD_NO_CACHE == 2);
HOLDS(SEGSORT_BUILD_BIT_RANGE == 4);
HOLDS(SEGSORT_BUILD_BY_POSITION == 8);
HOLDS(SEGSORT_BUILD_FOR_HOST == 16);
HOLDS(SEGSORT_BROADCAST_KEYS == 1);
HOLDS(SEGSORT_BROADCAST_VALUES == 2);
HOLDS(SEGSORT_SPEND_SCRATCH == 4);
HOLDS(SEGSORT_COPY_GAPS == 8);
HOLDS(SEGSORT_MAX_MASKS == 8);
HOLDS(SEGSORT_FAULT_OUT_OF_RANGE == 1);
HOLDS(SEGSORT_FAULT_TOO_LONG == 2);

HOLDS(sizeof(segsort_type) == 16);
FIELD(segsort_type, kind, uint32_t, 0);
FIELD(segsort_type, size, uint32_t, 4);
FIELD(segsort_type, alignment, uint32_t, 8);
FIELD(segsort_type, reserved, uint32_t, 12);

HOLDS(sizeof(segsort_code) == 24);
FIELD(segsort_code, data, const void*, 0);
FIELD(segsort_code, size, size_t, 8);
FIELD(segsort_code, kind, uint32_t, 16);
FIELD(segsort_code, reserved, uint32_t, 20);

HOLDS(sizeof(segsort_op) == 24);
FIELD(segsort_op, name, const char*, 0);
FIELD(segsort_op, call, uint32_t, 8);
FIELD(segsort_op, state_size, uint32_t, 12);
FIELD(segsort_op, state_alignment, uint32_t, 16);
FIELD(segsort_op, reserved, uint32_t, 20);

HOLDS(sizeof(segsort_input) == 40);
FIELD(segsort_input, type, segsort_type, 0);
FIELD(segsort_input, read, segsort_op, 16);

HOLDS(sizeof(segsort_build_desc) >= 304 && sizeof(segsort_build_desc) % 8 == 0);
FIELD(segsort_build_desc, struct_size, size_t, 0);
FIELD(segsort_build_desc, algorithm, uint32_t, 8);
FIELD(segsort_build_desc, flags, uint32_t, 12);
FIELD(segsort_build_desc, keys, segsort_input, 16);
FIELD(segsort_build_desc, values, segsort_input, 56);
FIELD(segsort_build_desc, offsets, segsort_input, 96);
FIELD(segsort_build_desc, index, uint32_t, 136);
FIELD(segsort_build_desc, order, uint32_t, 140);
FIELD(segsort_build_desc, nan_order, uint32_t, 144);
FIELD(segsort_build_desc, null_order, uint32_t, 148);
FIELD(segsort_build_desc, begin_bit, uint32_t, 152);
FIELD(segsort_build_desc, end_bit, uint32_t, 156);
FIELD(segsort_build_desc, less, segsort_op, 160);
FIELD(segsort_build_desc, project, segsort_op, 184);
FIELD(segsort_build_desc, projected, segsort_type, 208);
FIELD(segsort_build_desc, k_per_segment, segsort_input, 224);
FIELD(segsort_build_desc, code, const segsort_code*, 264);
FIELD(segsort_build_desc, num_code, size_t, 272);
FIELD(segsort_build_desc, archs, const uint32_t*, 280);
FIELD(segsort_build_desc, num_archs, size_t, 288);
FIELD(segsort_build_desc, cache_dir, const char*, 296);
FIELD(segsort_build_desc, lengths, segsort_input, 304);
FIELD(segsort_build_desc, result, segsort_type, 344);
FIELD(segsort_build_desc, method, uint32_t, 360);
FIELD(segsort_build_desc, reserved, uint32_t, 364);
FIELD(segsort_build_desc, columns, const segsort_column*, 368);
FIELD(segsort_build_desc, num_columns, size_t, 376);

HOLDS(SEGSORT_SELECT == 2 && SEGSORT_RANK == 3 && SEGSORT_UNIQUE == 4);
HOLDS(SEGSORT_NAN_OMIT == 4 && SEGSORT_NAN_PROPAGATE == 5 && SEGSORT_MAX_COLUMNS >= 8 && SEGSORT_MAX_SELECTED >= 16);
HOLDS(SEGSORT_SELECT_RANKS == 0 && SEGSORT_SELECT_LOWER == 1 && SEGSORT_SELECT_HIGHER == 2);
HOLDS(SEGSORT_SELECT_NEAREST == 3 && SEGSORT_SELECT_LINEAR == 4 && SEGSORT_SELECT_MIDPOINT == 5);
HOLDS(SEGSORT_RANK_ORDINAL == 0 && SEGSORT_RANK_MIN == 1 && SEGSORT_RANK_MAX == 2);
HOLDS(SEGSORT_RANK_DENSE == 3 && SEGSORT_RANK_AVERAGE == 4);

HOLDS(sizeof(segsort_column) == 32);
FIELD(segsort_column, type, segsort_type, 0);
FIELD(segsort_column, order, uint32_t, 16);
FIELD(segsort_column, nan_order, uint32_t, 20);
FIELD(segsort_column, null_order, uint32_t, 24);

HOLDS(sizeof(segsort_column_args) == 48);
FIELD(segsort_column_args, keys_in, const void*, 0);
FIELD(segsort_column_args, keys_out, void*, 8);
FIELD(segsort_column_args, mask, segsort_mask, 16);
FIELD(segsort_column_args, mask_out, uint32_t*, 32);
FIELD(segsort_column_args, fill, const void*, 40);

HOLDS(sizeof(segsort_mask) == 16);
FIELD(segsort_mask, bits, const void*, 0);
FIELD(segsort_mask, bit_offset, int64_t, 8);

HOLDS(sizeof(segsort_dispatch_args) >= 168 && sizeof(segsort_dispatch_args) % 8 == 0);
FIELD(segsort_dispatch_args, struct_size, size_t, 0);
FIELD(segsort_dispatch_args, num_items, int64_t, 8);
FIELD(segsort_dispatch_args, keys_in, const void*, 16);
FIELD(segsort_dispatch_args, keys_out, void*, 24);
FIELD(segsort_dispatch_args, values_in, const void*, 32);
FIELD(segsort_dispatch_args, values_out, void*, 40);
FIELD(segsort_dispatch_args, num_segments, int64_t, 48);
FIELD(segsort_dispatch_args, begin_offsets, const void*, 56);
FIELD(segsort_dispatch_args, end_offsets, const void*, 64);
FIELD(segsort_dispatch_args, max_segment_length, int64_t, 72);
FIELD(segsort_dispatch_args, segment_length, int64_t, 80);
FIELD(segsort_dispatch_args, k, int64_t, 88);
FIELD(segsort_dispatch_args, k_per_segment, const void*, 96);
FIELD(segsort_dispatch_args, masks, const segsort_mask*, 104);
FIELD(segsort_dispatch_args, num_masks, size_t, 112);
FIELD(segsort_dispatch_args, mask_out, uint32_t*, 120);
FIELD(segsort_dispatch_args, null_counts, int64_t*, 128);
FIELD(segsort_dispatch_args, op_state, const void*, 136);
FIELD(segsort_dispatch_args, scratch, void*, 144);
FIELD(segsort_dispatch_args, scratch_size, size_t, 152);
FIELD(segsort_dispatch_args, faults, uint32_t*, 160);
FIELD(segsort_dispatch_args, keys_stride, int64_t, 168);
FIELD(segsort_dispatch_args, values_stride, int64_t, 176);
FIELD(segsort_dispatch_args, flags, uint32_t, 184);
FIELD(segsort_dispatch_args, reserved, uint32_t, 188);
FIELD(segsort_dispatch_args, lengths, const void*, 192);
FIELD(segsort_dispatch_args, fill, const void*, 200);
FIELD(segsort_dispatch_args, ranks, const int64_t*, 208);
FIELD(segsort_dispatch_args, fractions, const double*, 216);
FIELD(segsort_dispatch_args, results, void*, 224);
FIELD(segsort_dispatch_args, offsets_out, void*, 232);
FIELD(segsort_dispatch_args, columns, const segsort_column_args*, 240);
FIELD(segsort_dispatch_args, segments_as, uint32_t, 248);
FIELD(segsort_dispatch_args, bounds_type, uint32_t, 252);
FIELD(segsort_dispatch_args, bounds, const void*, 256);
FIELD(segsort_dispatch_args, num_rows, int64_t, 264);
FIELD(segsort_dispatch_args, byte_masks, uint32_t, 272);
FIELD(segsort_dispatch_args, value_fill, const void*, 280);
FIELD(segsort_dispatch_args, max_unique, int64_t, 288);
FIELD(segsort_dispatch_args, first_fault, segsort_fault*, 296);

HOLDS(sizeof(segsort_fault) == 24);
FIELD(segsort_fault, segment, int64_t, 0);
FIELD(segsort_fault, item, int64_t, 8);
FIELD(segsort_fault, faults, uint32_t, 16);

HOLDS(SEGSORT_ERROR_BAD_SEGMENTS == 12);
HOLDS(SEGSORT_INDEX_IN_ROW == 3);
HOLDS(SEGSORT_FAULT_DECREASING == 4);
HOLDS(SEGSORT_FAULT_NEGATIVE_SIZE == 8);
HOLDS(SEGSORT_FAULT_ID_DECREASES == 16);
HOLDS(SEGSORT_FAULT_ID_OUT_OF_RANGE == 32);
HOLDS(SEGSORT_FAULT_OVERLAP == 64);
HOLDS(SEGSORT_FAULT_ORDER == 128 && SEGSORT_SOUND_ORDER == 32768);
HOLDS(SEGSORT_BY_POINTERS == 0);
HOLDS(SEGSORT_AS_OFFSETS == 1);
HOLDS(SEGSORT_AS_PAIRS == 2);
HOLDS(SEGSORT_AS_SIZES == 3);
HOLDS(SEGSORT_AS_IDS == 4);
HOLDS(SEGSORT_BROADCAST_BOUNDS == 16);
HOLDS(SEGSORT_BROADCAST_K == 32);
HOLDS(SEGSORT_DISJOINT == 64);
HOLDS(SEGSORT_CHECK_FIRST == 128);
HOLDS(SEGSORT_CHECK_ONLY == 256);
HOLDS(SEGSORT_BYTE_MASK_OUT == 512);
HOLDS(SEGSORT_WHOLE_MASK_OUT == 1024);
HOLDS(SEGSORT_FILL_NULLS == 2048);
HOLDS(SEGSORT_KEEP_UNUSED == 4096);

HOLDS(SEGSORT_TIME == 17);
FIELD(segsort_dispatch_args, weights, void*, 304);

HOLDS(SEGSORT_TOP_P == 5 && SEGSORT_TOP_P_LOGITS == 0 && SEGSORT_TOP_P_PROBABILITIES == 1);
FIELD(segsort_dispatch_args, sampling, const segsort_sampling*, 312);
HOLDS(sizeof(segsort_parameter) == 16);
FIELD(segsort_parameter, data, const void*, 0);
FIELD(segsort_parameter, kind, uint32_t, 8);
FIELD(segsort_parameter, per_segment, uint32_t, 12);
HOLDS(sizeof(segsort_sampling) == 152);
FIELD(segsort_sampling, p, segsort_parameter, 0);
FIELD(segsort_sampling, min_p, segsort_parameter, 16);
FIELD(segsort_sampling, temperature, segsort_parameter, 32);
FIELD(segsort_sampling, uniform, segsort_parameter, 48);
FIELD(segsort_sampling, k, segsort_parameter, 64);
FIELD(segsort_sampling, min_keep, segsort_parameter, 80);
FIELD(segsort_sampling, seed, segsort_parameter, 96);
FIELD(segsort_sampling, offset, segsort_parameter, 112);
FIELD(segsort_sampling, joint, uint32_t, 128);
FIELD(segsort_sampling, hashes_index, uint32_t, 132);
FIELD(segsort_sampling, counts, int32_t*, 136);
FIELD(segsort_sampling, log_probabilities, float*, 144);

HOLDS(SEGSORT_GROUP == 6 && SEGSORT_MAX_FEW_GROUPS == 1022 && SEGSORT_GROUP_THE_REST == 8192);
HOLDS(SEGSORT_ANY_ORDER == 16384);
HOLDS(SEGSORT_SELECT_INVERTED_CDF == 6 && SEGSORT_TO_POSITIONS == 3);
HOLDS(SEGSORT_BUILD_MANY_RANKS == 32 && SEGSORT_BUILD_WEIGHTED == 64);
HOLDS(SEGSORT_BUILD_INVERSE == 128 && SEGSORT_BUILD_FEW_GROUPS == 256);
HOLDS(SEGSORT_BUILD_SMALL_K == 512 && SEGSORT_MAX_SMALL_K == 1024 && SEGSORT_BUILD_STAND_IN == 1024);
HOLDS(sizeof(segsort_array) == 16);
FIELD(segsort_array, data, const void*, 0);
FIELD(segsort_array, kind, uint32_t, 8);
FIELD(segsort_dispatch_args, order, segsort_array, 320);
FIELD(segsort_dispatch_args, device_fractions, segsort_array, 336);
FIELD(segsort_dispatch_args, item_weights, segsort_array, 352);
FIELD(segsort_dispatch_args, inverse, void*, 368);

FUNCTION(segsort_copy, segsort_status(const segsort_handle*, const segsort_copy_args*, size_t, void*));
HOLDS(SEGSORT_FROM_ELEMENTS == 0 && SEGSORT_FROM_BITS == 1 && SEGSORT_FROM_OFFSETS == 2 && SEGSORT_FROM_FILL == 3);
HOLDS(SEGSORT_TO_ELEMENTS == 0 && SEGSORT_TO_BITS == 1 && SEGSORT_TO_ZEROS == 2);
HOLDS(sizeof(segsort_axis) == 32);
FIELD(segsort_axis, extent, int64_t, 0);
FIELD(segsort_axis, from_stride, int64_t, 8);
FIELD(segsort_axis, to_stride, int64_t, 16);
FIELD(segsort_axis, positions_stride, int64_t, 24);
HOLDS(sizeof(segsort_copy_args) == 88);
FIELD(segsort_copy_args, from, const void*, 0);
FIELD(segsort_copy_args, from_offset, int64_t, 8);
FIELD(segsort_copy_args, to, void*, 16);
FIELD(segsort_copy_args, axes, const segsort_axis*, 24);
FIELD(segsort_copy_args, num_axes, size_t, 32);
FIELD(segsort_copy_args, element_size, uint32_t, 40);
FIELD(segsort_copy_args, from_kind, uint32_t, 44);
FIELD(segsort_copy_args, to_kind, uint32_t, 48);
FIELD(segsort_copy_args, position_size, uint32_t, 52);
FIELD(segsort_copy_args, positions, const void*, 56);
FIELD(segsort_copy_args, num_positions, int64_t, 64);
FIELD(segsort_copy_args, stride_of_position, int64_t, 72);
FIELD(segsort_copy_args, fill, const void*, 80);

int main(void) { return segsort_version() == 0; }
