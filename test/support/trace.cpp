#include "support/trace.h"

#include <iterator>
#include <set>

#include "support/config.h"

namespace test {
namespace {

std::set<std::string> words_of(const std::string& path) {
  std::ifstream file(path);
  return {std::istream_iterator<std::string>(file), {}};
}

}  // namespace

testing::AssertionResult Trace::took(std::initializer_list<Path> paths) const {
  const std::set<std::string> taken = words_of(file_);
  for (const Path path : paths) {
    if (on_simulator() && !taken.contains(name_of(path)))
      return testing::AssertionFailure() << name_of(path) << " is not among " << testing::PrintToString(taken);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Trace::avoided(Path path) const {
  if (!words_of(file_).contains(name_of(path))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << name_of(path) << " was taken";
}

testing::AssertionResult Trace::launched(const std::vector<std::string>& passes) const {
  std::vector<std::string> found;
  std::ifstream file(file_);
  for (std::string line; std::getline(file, line);) found.push_back(line.substr(0, line.find(' ')));
  if (!on_simulator() || found == passes) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the launches were " << testing::PrintToString(found);
}

}  // namespace test
