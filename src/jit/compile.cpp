#include "jit/compile.h"

#include <future>

#include "backend/backend.h"
#include "jit/program.h"
#include "jit/templates.h"

namespace segsort {
namespace {

std::vector<backend::Object> compile_operators(const Spec& spec, Arch arch) {
  std::vector<backend::Object> objects;
  objects.reserve(spec.code.size());
  for (const Code& code : spec.code) objects.push_back(backend::compile_operators(code, arch));
  return objects;
}

}  // namespace

Binary compile_binary(const Spec& spec, Arch arch) {
  Binary binary = empty_binary(spec, arch);
  const std::shared_future operators = std::async(std::launch::async, compile_operators, std::cref(spec), arch).share();
  std::vector<std::future<std::string>> jobs;
  jobs.reserve(binary.kernels.size());
  for (const backend::KernelBinary& kernel : binary.kernels) {
    jobs.push_back(std::async(std::launch::async, [&, operators] {
      const std::string text = program_text(spec, binary, kernel.pass);
      if (!spec.has_operators()) return backend::compile_alone(text, templates(), arch).binary;
      std::vector objects{backend::compile_kernel(text, templates(), arch)};
      objects.insert(objects.end(), operators.get().begin(), operators.get().end());
      return backend::link(objects, arch);
    }));
  }
  operators.get();  // the user's errors come first
  for (std::size_t i = 0; i < jobs.size(); ++i) binary.kernels[i].bytes = jobs[i].get();
  return binary;
}

}  // namespace segsort
