#include "support/trace.h"

#include <set>

#include "support/config.h"

namespace test {
namespace {

std::set<std::string> lines_of(const std::string& path) {
  std::set<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.insert(line);
  return lines;
}

}  // namespace

testing::AssertionResult Trace::took(std::initializer_list<std::string_view> paths) const {
  const std::set<std::string> taken = lines_of(file_);
  for (const std::string_view path : paths) {
    if (on_simulator() && !taken.contains(std::string(path)))
      return testing::AssertionFailure() << '"' << path << "\" is not among " << testing::PrintToString(taken);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Trace::avoided(std::string_view path) const {
  if (!lines_of(file_).contains(std::string(path))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << path << "\" was taken";
}

}  // namespace test
