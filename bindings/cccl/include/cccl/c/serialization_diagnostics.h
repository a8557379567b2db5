#ifndef SEGSORT_COMPAT_CCCL_C_SERIALIZATION_DIAGNOSTICS_H
#define SEGSORT_COMPAT_CCCL_C_SERIALIZATION_DIAGNOSTICS_H

#include <cuda.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the blob is whole, and is for the current device. Nothing is compiled or loaded. */
CUresult cccl_serialization_validate_blob(const void* buffer, size_t size);

/* Why this thread's last call to any of these functions, or to the sort's, failed. */
const char* cccl_serialization_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
