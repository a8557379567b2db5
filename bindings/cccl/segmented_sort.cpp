// CCCL's entry points, over segsort's public API.
#include <cccl/c/serialization.h>
#include <cccl/c/serialization_diagnostics.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "description.h"

using Result = cccl_device_segmented_sort_build_result_t;

namespace compat {
namespace {

struct Sort {
  segsort::Handle handle;
  Traits traits{handle};
  std::vector<unsigned char> blob = handle.serialize();
};

// Fixed, so that noting a failure cannot fail.
thread_local std::array<char, 4096> last_error{};

CUresult failed(CUresult result, const std::exception& error) {
  std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
  return result;
}

CUresult result_of(segsort_status status, CUresult for_bad_input) {
  switch (status) {
    case SEGSORT_ERROR_INVALID_ARGUMENT:
    case SEGSORT_ERROR_BAD_BLOB:
    case SEGSORT_ERROR_TOO_SMALL:
      return for_bad_input;
    case SEGSORT_ERROR_INCOMPATIBLE:
      return CUDA_ERROR_NO_BINARY_FOR_GPU;
    case SEGSORT_ERROR_NO_DEVICE:
      return CUDA_ERROR_NO_DEVICE;
    case SEGSORT_ERROR_OUT_OF_MEMORY:
      return CUDA_ERROR_OUT_OF_MEMORY;
    default:
      return CUDA_ERROR_UNKNOWN;
  }
}

// CCCL's functions differ in what they return for bad input.
template <class Work>
CUresult guarded(CUresult for_bad_input, Work work) noexcept {
  try {
    work();
    return CUDA_SUCCESS;
  } catch (const Failure& error) {
    return failed(error.result, error);
  } catch (const segsort::Error& error) {
    return failed(result_of(error.status(), for_bad_input), error);
  } catch (const std::bad_alloc& error) {
    return failed(CUDA_ERROR_OUT_OF_MEMORY, error);
  } catch (const std::exception& error) {
    return failed(CUDA_ERROR_UNKNOWN, error);
  }
}

template <class T>
T& given(T* pointer, const char* name, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (pointer == nullptr) throw Failure(otherwise, std::string(name) + " is null");
  return *pointer;
}

const Sort& sort_of(const Result* build) {
  return given(static_cast<const Sort*>(given(build, "build").segsort_private), "the build's payload");
}

Result result_holding(segsort::Handle handle) {
  auto* sort = new Sort{std::move(handle)};
  return {sort->traits.arch, sort->blob.data(), sort->blob.size(), CCCL_PAYLOAD_CUBIN, sort};
}

void require_blob(const void* buffer, size_t size) {
  if (buffer == nullptr || size == 0) throw Failure(CUDA_ERROR_INVALID_VALUE, "the blob is null or empty");
}

std::uint32_t arch_of(int major, int minor) {
  if (major < 0 || major > 99 || minor < 0 || minor > 9)
    throw Failure(CUDA_ERROR_UNKNOWN, "cc_major and cc_minor are no compute capability");
  return 10 * major + minor;
}

}  // namespace
}  // namespace compat

using namespace compat;

CUresult cccl_device_segmented_sort_compile(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                            cccl_iterator_t values_in, cccl_iterator_t begin_offsets,
                                            cccl_iterator_t end_offsets, int cc_major, int cc_minor,
                                            const char* /*cub_path*/, const char* /*thrust_path*/,
                                            const char* /*libcudacxx_path*/, const char* /*ctk_path*/,
                                            cccl_build_config* /*config*/) {
  return guarded(CUDA_ERROR_UNKNOWN, [&] {
    Result& result = given(build, "build");
    const std::uint32_t arch = arch_of(cc_major, cc_minor);
    segsort_build_desc desc = describe(order, keys_in, values_in, begin_offsets, end_offsets);
    desc.archs = &arch;
    desc.num_archs = 1;
    result = result_holding(segsort::Handle(desc));
  });
}

CUresult cccl_device_segmented_sort_load(Result* build) {
  return guarded(CUDA_ERROR_INVALID_VALUE, [&] { sort_of(build).handle.load(); });
}

CUresult cccl_device_segmented_sort_build_ex(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                             cccl_iterator_t values_in, cccl_iterator_t begin_offsets,
                                             cccl_iterator_t end_offsets, int cc_major, int cc_minor,
                                             const char* cub_path, const char* thrust_path, const char* libcudacxx_path,
                                             const char* ctk_path, cccl_build_config* config) {
  CUresult result =
      cccl_device_segmented_sort_compile(build, order, keys_in, values_in, begin_offsets, end_offsets, cc_major,
                                         cc_minor, cub_path, thrust_path, libcudacxx_path, ctk_path, config);
  if (result != CUDA_SUCCESS) return result;
  result = cccl_device_segmented_sort_load(build);
  if (result != CUDA_SUCCESS) cccl_device_segmented_sort_cleanup(build);
  return result;
}

CUresult cccl_device_segmented_sort_build(Result* build, cccl_sort_order_t order, cccl_iterator_t keys_in,
                                          cccl_iterator_t values_in, cccl_iterator_t begin_offsets,
                                          cccl_iterator_t end_offsets, int cc_major, int cc_minor, const char* cub_path,
                                          const char* thrust_path, const char* libcudacxx_path, const char* ctk_path) {
  return cccl_device_segmented_sort_build_ex(build, order, keys_in, values_in, begin_offsets, end_offsets, cc_major,
                                             cc_minor, cub_path, thrust_path, libcudacxx_path, ctk_path, nullptr);
}

CUresult cccl_device_segmented_sort(Result build, void* temp, size_t* temp_bytes, cccl_iterator_t keys_in,
                                    cccl_iterator_t keys_out, cccl_iterator_t values_in, cccl_iterator_t values_out,
                                    uint64_t num_items, uint64_t num_segments, cccl_iterator_t begin_offsets,
                                    cccl_iterator_t end_offsets, bool /*is_overwrite_okay*/, int* selector,
                                    CUstream stream) {
  return guarded(CUDA_ERROR_INVALID_VALUE, [&] {
    const Sort& sort = sort_of(&build);
    size_t& scratch_size = given(temp_bytes, "temp_bytes");
    int& selected = given(selector, "selector", CUDA_ERROR_UNKNOWN);
    for (const cccl_iterator_t* array : {&keys_in, &keys_out, &values_in, &values_out, &begin_offsets, &end_offsets})
      require_pointer(*array, "each iterator");
    const OffsetArray begins{begin_offsets.state, begin_offsets.value_type.type};
    const OffsetArray ends{end_offsets.state, end_offsets.value_type.type};
    const segsort_dispatch_args args{.struct_size = sizeof(args),
                                     .num_items = static_cast<std::int64_t>(num_items),
                                     .keys_in = keys_in.state,
                                     .keys_out = keys_out.state,
                                     .values_in = sort.traits.has_values ? values_in.state : nullptr,
                                     .values_out = sort.traits.has_values ? values_out.state : nullptr,
                                     .num_segments = static_cast<std::int64_t>(num_segments),
                                     .begin_offsets = sort.traits.reads_offsets ? &begins : begins.data,
                                     .end_offsets = sort.traits.reads_offsets ? &ends : ends.data,
                                     .scratch = temp,
                                     .scratch_size = temp == nullptr ? 0 : scratch_size,
                                     .flags = SEGSORT_DISJOINT};
    const bool sorts = temp != nullptr && num_items > 0 && num_segments > 0;
    if (temp == nullptr) scratch_size = std::max<size_t>(sort.handle.scratch_size(args), 1);
    if (sorts) sort.handle.dispatch(args, stream);
    selected = sorts ? 1 : 0;
  });
}

CUresult cccl_device_segmented_sort_link_ltoir(Result* /*build*/, const void** /*blobs*/, const size_t* /*sizes*/,
                                               size_t /*count*/) {
  return guarded(CUDA_ERROR_INVALID_VALUE,
                 [] { throw Failure(CUDA_ERROR_INVALID_VALUE, "the build's payload is a cubin, not LTO-IR"); });
}

CUresult cccl_device_segmented_sort_serialize(const Result* build, void** buffer, size_t* size) {
  return guarded(CUDA_ERROR_INVALID_VALUE, [&] {
    const std::vector<unsigned char>& blob = sort_of(build).blob;
    void*& copy = given(buffer, "buffer");
    given(size, "size") = blob.size();
    copy = std::memcpy(new unsigned char[blob.size()], blob.data(), blob.size());
  });
}

CUresult cccl_device_segmented_sort_deserialize(Result* build, const void* buffer, size_t size) {
  return guarded(CUDA_ERROR_UNKNOWN, [&] {
    Result& result = given(build, "build");
    require_blob(buffer, size);
    result = result_holding(segsort::Handle::deserialize(buffer, size));
  });
}

CUresult cccl_device_segmented_sort_cleanup(Result* build) {
  return guarded(CUDA_ERROR_INVALID_VALUE, [&] {
    delete static_cast<Sort*>(given(build, "build").segsort_private);
    *build = {};
  });
}

void cccl_serialization_buffer_free(void* buffer) { delete[] static_cast<unsigned char*>(buffer); }

CUresult cccl_serialization_validate_blob(const void* buffer, size_t size) {
  return guarded(CUDA_ERROR_INVALID_VALUE, [&] {
    require_blob(buffer, size);
    const Traits callable(segsort::Handle::validate(buffer, size));
  });
}

const char* cccl_serialization_last_error(void) { return last_error.data(); }
