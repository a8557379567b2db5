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
  explicit Library(const KernelBinary& binary) : binary_(binary), library_(open(binary)) {}

  [[nodiscard]] Kernel prepare() const override {
    auto* kernel = static_cast<sim::Kernel*>(library_.symbol("segsort_" + std::string(binary_.pass)));
    return {kernel, binary_.threads, kernel->shared_bytes, sim::kResidentBlocks};
  }

 private:
  // The file goes at once, since a handle may live until its process ends.
  static os::SharedLibrary open(const KernelBinary& binary) {
    const os::TemporaryFolder folder;
    const std::filesystem::path path = folder.path() / "kernel.so";
    os::create_file(path, binary.bytes);
    return os::SharedLibrary(path);
  }

  const KernelBinary& binary_;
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

std::unique_ptr<Module> load(const KernelBinary& binary) { return std::make_unique<Library>(binary); }

void launch(const Launch& launch, const Params& params, void* /*stream*/) {
  const sim::Paths paths = sim::run_grid({.kernel = *static_cast<const sim::Kernel*>(launch.kernel.function),
                                          .argument = &params,
                                          .blocks = launch.blocks,
                                          .threads = launch.kernel.threads},
                                         seed() + static_cast<std::uint32_t>(params.args.num_items));
  if (const auto file = os::environment("SEGSORT_SIM_TRACE")) {
    std::string lines;
    for (const std::string_view path : std::set<std::string_view>(paths.begin(), paths.end())) (lines += path) += '\n';
    os::append_to_file(*file, lines);
  }
}

}  // namespace segsort::backend
