#include "jit/compile.h"

#include <future>

#include "backend/backend.h"
#include "jit/program.h"
#include "jit/templates.h"

namespace segsort {

Image compile_image(const Spec& spec, Arch arch) {
  const Tuning tuning = tune(spec, arch);
  std::vector<std::future<KernelImage>> jobs;
  jobs.reserve(tuning.kernels.size());
  for (const KernelTuning& kernel : tuning.kernels) {
    jobs.push_back(std::async(std::launch::async, [&] {
      const backend::Program program{.text = program_text(spec, tuning, kernel), .headers = templates(), .arch = arch};
      return KernelImage{kernel.id, kernel.block.threads, kernel.block.shared_bytes, backend::compile(program)};
    }));
  }
  Image image{.arch = arch, .piece_warps = tuning.piece_warps, .kernels = {}};
  for (auto& job : jobs) image.kernels.push_back(job.get());
  return image;
}

}  // namespace segsort
