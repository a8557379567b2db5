// The entry points of segsort.h.
#include <segsort/segsort.h>

#include <array>

#include "api/handle.h"
#include "api/sized_struct.h"

using namespace segsort;

extern "C" {

const char* segsort_last_error() { return last_error(); }

const char* segsort_status_name(segsort_status status) {
  static constexpr std::array kNames{"SEGSORT_OK",
                                     "SEGSORT_ERROR_INVALID_ARGUMENT",
                                     "SEGSORT_ERROR_UNSUPPORTED",
                                     "SEGSORT_ERROR_COMPILE",
                                     "SEGSORT_ERROR_LINK",
                                     "SEGSORT_ERROR_BAD_BLOB",
                                     "SEGSORT_ERROR_INCOMPATIBLE",
                                     "SEGSORT_ERROR_NO_DEVICE",
                                     "SEGSORT_ERROR_TOO_SMALL",
                                     "SEGSORT_ERROR_OUT_OF_MEMORY",
                                     "SEGSORT_ERROR_CUDA",
                                     "SEGSORT_ERROR_INTERNAL",
                                     "SEGSORT_ERROR_BAD_SEGMENTS"};
  return status >= 0 && status < std::ssize(kNames) ? kNames[status] : "unknown status";
}

uint32_t segsort_version() { return SEGSORT_VERSION; }

segsort_status segsort_build(const segsort_build_desc* desc, segsort_handle** handle) {
  return guarded([&] {
    non_null(handle, "handle") = nullptr;
    const segsort_build_desc given = read_struct(desc, "desc");
    Recipe recipe{parse_spec(given), parse_archs(given.archs, given.num_archs)};
    require(given.cache_dir == nullptr || *given.cache_dir != '\0',
            "cache_dir is empty; leave it null for the default");
    const bool uses_cache = (given.flags & (SEGSORT_BUILD_NO_CACHE | SEGSORT_BUILD_FOR_HOST)) == 0;
    const auto cache = uses_cache ? Cache::open(given.cache_dir) : std::nullopt;
    const Shipped shipped = !uses_cache ? Shipped::kIgnore : recipe.spec.stands_in ? Shipped::kRequire : Shipped::kUse;
    *handle = new segsort_handle(build(std::move(recipe), cache, shipped), cache);
  });
}

segsort_status segsort_load(const segsort_handle* handle, void* stream) {
  return guarded([&] { non_null(handle, "handle").load(stream); });
}

void segsort_cleanup(segsort_handle* handle) { delete handle; }

segsort_status segsort_scratch_size(const segsort_handle* handle, const segsort_dispatch_args* args, size_t* size) {
  return guarded([&] { non_null(size, "size") = non_null(handle, "handle").scratch_size(read_struct(args, "args")); });
}

segsort_status segsort_dispatch(const segsort_handle* handle, const segsort_dispatch_args* args, void* stream) {
  return guarded([&] { non_null(handle, "handle").dispatch(read_struct(args, "args"), stream); });
}

segsort_status segsort_copy(const segsort_handle* handle, const segsort_copy_args* copies, size_t count, void* stream) {
  return guarded([&] {
    require(copies != nullptr || count == 0, "copies is null, and count is {}", count);
    non_null(handle, "handle").copy({copies, count}, stream);
  });
}

segsort_status segsort_serialize(const segsort_handle* handle, void* blob, size_t capacity, size_t* size) {
  return guarded([&] {
    const std::string bytes = non_null(handle, "handle").blob();
    non_null(size, "size") = bytes.size();
    if (blob == nullptr) return;
    if (capacity < bytes.size())
      fail(SEGSORT_ERROR_TOO_SMALL, "capacity is {}, and the blob has {} bytes", capacity, bytes.size());
    bytes.copy(static_cast<char*>(blob), bytes.size());
  });
}

segsort_status segsort_deserialize(const void* blob, size_t size, segsort_handle** handle) {
  return guarded([&] {
    non_null(handle, "handle") = nullptr;
    require(blob != nullptr || size == 0, "blob is null");
    const std::optional<Cache> cache = Cache::open(nullptr);
    *handle = new segsort_handle(deserialize({static_cast<const char*>(blob), size}, cache), cache);
  });
}

segsort_status segsort_validate_blob(const void* blob, size_t size, segsort_handle** described) {
  return guarded([&] {
    if (described != nullptr) *described = nullptr;
    require(blob != nullptr || size == 0, "blob is null");
    Recipe recipe = validate({static_cast<const char*>(blob), size});
    if (!recipe.spec.for_host) index_for_device(recipe.archs);
    if (described != nullptr) *described = new segsort_handle({std::move(recipe), {}}, std::nullopt);
  });
}

const char* segsort_describe(const segsort_handle* handle) {
  const char* description = "null";
  guarded([&] { description = non_null(handle, "handle").description().c_str(); });
  return description;
}

segsort_status segsort_get_desc(const segsort_handle* handle, segsort_build_desc* desc) {
  return guarded([&] { write_struct(desc, non_null(handle, "handle").desc(), "desc"); });
}

}  // extern "C"
