// A build of segsort: the one that the program is linked to, or another that is loaded beside it.
#pragma once

#include <segsort/segsort.h>

#include <string>

namespace bench {

// It stays loaded until the program ends.
struct Library {
  Library() = default;
  explicit Library(const std::string& path);

  // Throws the library's message.
  void check(segsort_status status) const;

  decltype(&segsort_build) build = segsort_build;
  decltype(&segsort_cleanup) cleanup = segsort_cleanup;
  decltype(&segsort_scratch_size) scratch_size = segsort_scratch_size;
  decltype(&segsort_dispatch) dispatch = segsort_dispatch;
  decltype(&segsort_last_error) last_error = segsort_last_error;
};

}  // namespace bench
