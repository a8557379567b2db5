// Chooses among the compilers that are installed. docs/install.md gives the rules.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "backend/cuda/compiler.h"
#include "backend/cuda/driver.h"
#include "backend/cuda/toolkit.h"
#include "os/os.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

struct Pair {
  const Nvrtc* nvrtc = nullptr;
  const NvJitLink* linker = nullptr;
  bool is_flawless = false;  // else it serves only if no other does, and may fail with a message of its own
};

class Choice {
 public:
  Choice(std::span<const Code> code, std::span<const Arch> archs, RunsOn machine)
      : code_(code), archs_(archs), machine_(machine) {}

  // Libraries are large, so none is opened after one that serves.
  Pair best() {
    Pair best;
    std::set<std::filesystem::path> seen;
    for (const std::filesystem::path& place : places_of("nvrtc")) {
      const Nvrtc* nvrtc = open_nvrtc(place);
      if (nvrtc == nullptr || !seen.insert(identity_of(*nvrtc)).second) continue;
      const Pair pair = with(*nvrtc);
      if (pair.is_flawless) return pair;
      if (best.nvrtc == nullptr) best = pair;
    }
    if (best.nvrtc == nullptr) refuse();
    return best;
  }

 private:
  static std::filesystem::path identity_of(const Nvrtc& nvrtc) {
    std::error_code ignored;
    return weakly_canonical(nvrtc.file, ignored);
  }

  Pair with(const Nvrtc& nvrtc) {
    const auto reject = [&](const std::string& reason) {
      rejections_ += fmt::format("\nNVRTC {}, at {}, {}", nvrtc.version.text(), os::text_of(nvrtc.file), reason);
      return Pair{};
    };
    if (nvrtc.version < kOldestCuda) return reject(fmt::format("is older than {}", kOldestCuda.text()));
    for (const Arch arch : archs_) {
      if (target_for(arch, nvrtc.targets)) continue;
      lacks_target_ = true;
      return reject(fmt::format("has no target for sm_{}; its archs are {}", arch, fmt::join(nvrtc.targets, ", ")));
    }
    // A driver runs what any compiler of its major version makes.
    const bool runs_here = !driver_ || driver_->major >= nvrtc.version.major;
    if (!runs_here && machine_ == RunsOn::kThisMachine) {
      return reject(
          fmt::format("is too new for the driver, which is for CUDA {}: update that, or install CUDA {}'s NVRTC",
                      driver_->text(), driver_->major));
    }
    Pair pair = code_.empty() ? Pair{&nvrtc, nullptr, true} : with_linker(nvrtc);
    if (pair.nvrtc == nullptr)
      return reject("has no nvJitLink of its major version that is as new, which operators need");
    const bool lacks_headers =
        std::ranges::any_of(code_, &Code::may_include_files) && toolkit_include_folders(nvrtc).empty();
    pair.is_flawless = pair.is_flawless && runs_here && !lacks_headers;
    return pair;
  }

  [[nodiscard]] Pair with_linker(const Nvrtc& nvrtc) const {
    Pair best;
    for (const std::filesystem::path& place : places_of("nvJitLink", {&nvrtc.version.major, 1})) {
      const NvJitLink* linker = open_nvjitlink(place);
      if (linker == nullptr || linker->version < nvrtc.version) continue;
      if (accepts(*linker, code_, target_for(archs_.back(), nvrtc.targets).value())) return {&nvrtc, linker, true};
      if (best.nvrtc == nullptr) best = {&nvrtc, linker, false};
    }
    return best;
  }

  [[noreturn]] void refuse() const {
    const auto chosen = os::environment("SEGSORT_CUDA_PATH");
    fail(lacks_target_ ? SEGSORT_ERROR_UNSUPPORTED : SEGSORT_ERROR_COMPILE,
         "found no {}NVRTC of CUDA {} to 13{}. Install the CUDA Toolkit, or in Python segsort[cu12] or segsort[cu13], "
         "or "
         "set SEGSORT_CUDA_PATH to its folder.{}",
         rejections_.empty() ? "" : "fitting ", kOldestCuda.text(), chosen ? " in SEGSORT_CUDA_PATH, " + *chosen : "",
         rejections_);
  }

  std::span<const Code> code_;
  std::span<const Arch> archs_;
  RunsOn machine_;
  std::optional<Version> driver_ = driver_version();
  std::string rejections_;
  bool lacks_target_ = false;
};

}  // namespace

std::unique_ptr<Compilers> choose_compilers(std::span<const Code> code, std::span<const Arch> archs, RunsOn machine) {
  const Pair pair = Choice(code, archs, machine).best();
  return compilers_of(*pair.nvrtc, pair.linker);
}

bool takes_generation(std::uint32_t generation, RunsOn machine) {
  const Version driver = machine == RunsOn::kThisMachine ? driver_version().value_or(kOldestCuda) : kOldestCuda;
  return std::cmp_less_equal(generation, driver.major);
}

}  // namespace segsort::backend
