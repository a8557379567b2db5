#include "api/boundary.h"

#include <new>

namespace segsort {
namespace {

thread_local std::string stored_message;
thread_local const char* message = "";

segsort_status record(segsort_status status, const char* text) noexcept {
  try {
    stored_message = text;
    message = stored_message.c_str();
  } catch (const std::bad_alloc&) {
    message = "out of host memory";
  }
  return status;
}

}  // namespace

const char* last_error() { return message; }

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
