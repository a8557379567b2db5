// The simulated device: one context, host memory, and launches that finish before they return.
#include <charconv>

#include "backend/backend.h"
#include "backend/sim/grid.h"
#include "os/files.h"
#include "os/os.h"

namespace segsort::backend {
namespace {

constexpr Arch kSimulatedArch = 90;

class Library final : public Module {
 public:
  explicit Library(const KernelImage& image) : image_(image), library_(write_out(image)) {}

  [[nodiscard]] Kernel prepare() const override {
    return {library_.symbol(image_.symbol()), image_.threads, image_.shared_bytes, sim::kResidentBlocks};
  }

 private:
  [[nodiscard]] std::string write_out(const KernelImage& image) const {
    const std::filesystem::path path = folder_.path() / "kernel.so";
    os::create_file(path, image.binary);
    return path;
  }

  const KernelImage& image_;
  os::TemporaryFolder folder_;
  os::SharedLibrary library_;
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

std::unique_ptr<Module> load(const KernelImage& image) { return std::make_unique<Library>(image); }

void launch(const Launch& launch, const Params& params, void* /*stream*/) {
  sim::run_grid({.kernel = reinterpret_cast<sim::Kernel>(launch.kernel.function),
                 .params = params,
                 .blocks = launch.blocks,
                 .threads = launch.kernel.threads,
                 .shared_bytes = launch.kernel.shared_bytes},
                seed() + static_cast<std::uint32_t>(params.num_items));
}

}  // namespace segsort::backend
