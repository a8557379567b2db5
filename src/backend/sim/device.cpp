// The simulated device: one context, host memory, and launches that finish before they return.
#include <charconv>
#include <cstring>
#include <mutex>

#include "backend/backend.h"
#include "backend/sim/compiler.h"
#include "backend/sim/grid.h"
#include "os/files.h"
#include "os/os.h"
#include "os/threads.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

constexpr Arch kSimulatedArch = 90;

class Library final : public Module {
 public:
  Library(const KernelBinary& binary, const std::optional<Cache>& cache) : binary_(binary), cache_(cache) {}

  [[nodiscard]] Kernel prepare() const override {
    return {const_cast<Library*>(this), binary_.threads, 0, sim::kResidentBlocks};
  }

  [[nodiscard]] std::string_view pass() const { return binary_.pass; }

  const sim::Kernel& kernel() {
    const os::NoFork no_fork;
    const std::lock_guard lock(opening_);
    if (!library_) {
      // The file goes at once, since a handle may live until its process ends.
      const os::TemporaryFolder folder;
      const std::filesystem::path path = folder.path() / "kernel.so";
      os::create_file(path, shared_library_of(binary_.bytes, cache_));
      library_.emplace(path);
    }
    return *static_cast<const sim::Kernel*>(library_->symbol("segsort_" + std::string(pass())));
  }

 private:
  const KernelBinary& binary_;
  const std::optional<Cache>& cache_;
  std::mutex opening_;
  std::optional<os::SharedLibrary> library_;
};

std::uint32_t seed() {
  const std::string text = os::environment("SEGSORT_SIM_SEED").value_or("0");
  std::uint32_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

std::string_view name() { return "simulator"; }

StreamScope::StreamScope(void* /*stream*/) {}
StreamScope::~StreamScope() = default;

Arch device_arch() { return kSimulatedArch; }

// An architecture only chooses the tuning here, so all of them can be tested.
bool device_runs(Arch /*arch*/) { return true; }

std::unique_ptr<Module> load(const KernelBinary& binary, const std::optional<Cache>& cache) {
  return std::make_unique<Library>(binary, cache);
}

void launch(const Launch& launch, const void* argument, void* /*stream*/) {
  if (launch.blocks == 0) fail(SEGSORT_ERROR_CUDA, "a launch has no blocks, which CUDA refuses");
  Library& library = *static_cast<Library*>(launch.kernel.function);
  const sim::Paths paths = sim::run_grid({.kernel = library.kernel(),
                                          .argument = argument,
                                          .blocks = launch.blocks,
                                          .threads = launch.kernel.threads,
                                          .cluster_size = launch.cluster_size},
                                         seed() + static_cast<std::uint32_t>(*static_cast<const long long*>(argument)));
  if (const auto file = os::environment("SEGSORT_SIM_TRACE")) {
    std::string line(library.pass());
    for (const Path path : paths) (line += ' ') += name_of(path);
    os::append_to_file(*file, line + '\n');
  }
}

bool is_capturing(void* /*stream*/) { return false; }

void read_after(void* /*stream*/, void* target, const void* source, std::size_t size) {
  std::memcpy(target, source, size);
}

}  // namespace segsort::backend
