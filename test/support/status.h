// Assertions on a call's status.
#pragma once

#include <gtest/gtest.h>

#include "support/config.h"

namespace test {

// The status, and a message that holds the words.
inline testing::AssertionResult fails_with(segsort_status status, segsort_status expected, std::string_view words) {
  const std::string_view message = status == SEGSORT_OK ? "" : segsort_last_error();
  if (status == expected && message.find(words) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << segsort_status_name(status) << " \"" << message << "\", not "
                                     << segsort_status_name(expected) << " with \"" << words << '"';
}

}  // namespace test
