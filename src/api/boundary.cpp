#include "api/boundary.h"

#include <array>
#include <new>

namespace segsort {
namespace {

// A plain array, since calls may come after the thread's objects are destroyed, as from atexit. Longer messages are
// cut.
thread_local std::array<char, 16384> message;

segsort_status record(segsort_status status, const char* text) noexcept {
  message.at(std::string_view(text).copy(message.data(), message.size() - 1)) = '\0';
  return status;
}

}  // namespace

const char* last_error() { return message.data(); }

segsort_status record_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(SEGSORT_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return record(SEGSORT_ERROR_INTERNAL, error.what());
  } catch (...) {
    return record(SEGSORT_ERROR_INTERNAL, "an unknown exception");
  }
}

}  // namespace segsort
