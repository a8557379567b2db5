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

Image empty_image(const Spec& spec, Arch arch) {
  const Tuning tuning = tune(spec, arch);
  Image image{.arch = arch, .piece_warps = tuning.piece_warps};
  for (const KernelTuning& kernel : tuning.kernels)
    image.kernels.push_back({kernel.id, kernel.block.threads, kernel.block.shared_bytes});
  return image;
}

Image compile_image(const Spec& spec, Arch arch) {
  const Tuning tuning = tune(spec, arch);
  const std::shared_future operators = std::async(std::launch::async, compile_operators, std::cref(spec), arch).share();
  std::vector<std::future<std::string>> jobs;
  jobs.reserve(tuning.kernels.size());
  for (const KernelTuning& kernel : tuning.kernels) {
    jobs.push_back(std::async(std::launch::async, [&, operators] {
      const std::string text = program_text(spec, tuning, kernel);
      if (!spec.has_operators()) return backend::compile_alone(text, templates(), arch).binary;
      std::vector objects{backend::compile_kernel(text, templates(), arch)};
      objects.insert(objects.end(), operators.get().begin(), operators.get().end());
      return backend::link(objects, arch);
    }));
  }
  operators.get();  // the user's errors come first
  Image image = empty_image(spec, arch);
  for (std::size_t i = 0; i < jobs.size(); ++i) image.kernels[i].binary = jobs[i].get();
  return image;
}

}  // namespace segsort
