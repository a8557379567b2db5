// Compiles a program to a shared library with the host's C++ compiler.
#include <vector>

#include "backend/backend.h"
#include "os/os.h"
#include "spec/error.h"

namespace segsort::backend {

std::string compile(const Program& program) {
  const os::TemporaryFolder folder;
  const std::filesystem::path& root = folder.path();
  for (const SourceFile& header : program.headers) {
    std::filesystem::create_directories((root / header.name).parent_path());
    os::write_file(root / header.name, header.text);
  }
  os::write_file(root / "segsort.cpp", program.text);

  const std::vector<std::string> command{os::environment("SEGSORT_SIM_CXX").value_or("c++"),
                                         "-std=c++20",
                                         "-O1",
                                         "-fno-strict-aliasing",
                                         "-fPIC",
                                         "-shared",
                                         "-fvisibility=hidden",
                                         "-pipe",
                                         "-I",
                                         root,
                                         "-o",
                                         root / "kernel.so",
                                         root / "segsort.cpp"};
  try {
    if (os::run(command, root / "log")) return os::read_file(root / "kernel.so");
  } catch (const std::system_error& error) {
    fail(SEGSORT_ERROR_COMPILE, "{}; the simulator needs a C++20 compiler, which SEGSORT_SIM_CXX may name",
         error.what());
  }
  fail(SEGSORT_ERROR_COMPILE, "{} failed:\n{}", command[0], os::read_file(root / "log"));
}

}  // namespace segsort::backend
