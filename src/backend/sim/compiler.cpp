// Compiles programs and links them to shared libraries with the host's C++ compiler.
#include "backend/sim/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "backend/backend.h"
#include "blob/digest.h"
#include "jit/templates.h"
#include "os/files.h"
#include "os/os.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

// What CUDA gives an operator without any #include, as far as it means anything on the CPU.
constexpr std::string_view kOperatorPreamble = R"(
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
template <class A, class B> constexpr auto min(A a, B b) { return b < a ? b : a; }
template <class A, class B> constexpr auto max(A a, B b) { return a < b ? b : a; }
)";

// A sanitized simulator has its kernels sanitized too.
std::vector<std::string> compiler_command() {
  return {os::environment("SEGSORT_SIM_CXX").value_or("c++"),
          "-std=c++20",
          "-Og",  // most kernels take longer to compile than to run
          "-fno-strict-aliasing",
          "-ffp-contract=off",
          "-fPIC",
          "-fvisibility=hidden",
          "-pipe",
          SEGSORT_SANITIZER_FLAGS};
}

// One run of the compiler, in a folder of its own.
class Invocation {
 public:
  std::string add_file(const std::string& name, std::string_view bytes) {
    const std::filesystem::path path = folder_.path() / name;
    create_directories(path.parent_path());
    os::create_file(path, bytes);
    return path;
  }

  // Returns the arguments that compile it.
  std::vector<std::string> add_program(const Program& program) {
    if (!program.file.empty()) return {"-g", "-I", program.file.parent_path(), "-x", "c++", program.file};
    for (const SourceFile& header : program.headers) add_file(header.name, header.text);
    return {"-I", folder_.path(), add_file("segsort.cpp", program.text)};
  }

  // Returns the compiler's output file.
  std::string run(const std::vector<std::string>& mode, const std::vector<std::string>& inputs,
                  segsort_status on_failure) {
    const std::filesystem::path output = folder_.path() / "output";
    const std::filesystem::path log = folder_.path() / "log";
    std::vector<std::string> command = compiler_command();
    command.insert(command.end(), {"-o", output});
    command.insert(command.end(), mode.begin(), mode.end());
    command.insert(command.end(), inputs.begin(), inputs.end());
    try {
      if (os::run(command, log) && exists(output)) return os::read_file(output);
    } catch (const std::system_error& error) {
      fail(SEGSORT_ERROR_COMPILE, "{}; the simulator needs a C++20 compiler, which SEGSORT_SIM_CXX may name",
           error.what());
    }
    fail(on_failure, "{} failed:\n{}", command[0], os::read_file(log));
  }

 private:
  os::TemporaryFolder folder_;
};

class HostCompiler final : public Compilers {
 public:
  [[nodiscard]] std::string identity() const override {
    Invocation compiler;
    const std::string probe = compiler.add_file("probe.cpp", "__VERSION__ __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__");
    return fmt::format("{}\n{}{}", fmt::join(compiler_command(), " "),
                       compiler.run({"-E", "-P"}, {probe}, SEGSORT_ERROR_COMPILE), kOperatorPreamble);
  }

  [[nodiscard]] std::string description() const override { return compiler_command().front(); }

  [[nodiscard]] std::vector<Arch> targets() const override {
    std::vector<Arch> archs(known_archs().size());
    std::ranges::transform(known_archs(), archs.begin(), &ArchTraits::arch);
    return archs;
  }

  [[nodiscard]] Object compile_kernel(const Program& program, Arch /*arch*/) const override {
    Invocation compiler;
    return {"segsort", compiler.run({"-c"}, compiler.add_program(program), SEGSORT_ERROR_COMPILE)};
  }

  [[nodiscard]] Object compile_operators(const Code& code, const std::filesystem::path& file,
                                         Arch /*arch*/) const override {
    if (code.kind == SEGSORT_CODE_LTOIR)
      fail(SEGSORT_ERROR_UNSUPPORTED, "{} is LTO-IR, and the simulator takes only C++ source", code.name());
    Invocation compiler;
    const std::string name = file.empty() ? code.name() : file.string();
    const std::string text = fmt::format("{}#line 1 {:?}\n{}", kOperatorPreamble, name, code.bytes);
    return {code.name(), compiler.run({"-c", file.empty() ? "-g0" : "-g"}, {compiler.add_file("operators.cpp", text)},
                                      SEGSORT_ERROR_COMPILE)};
  }

  [[nodiscard]] std::string link(std::span<const Object> objects, Arch /*arch*/) const override {
    Invocation linker;
    std::vector<std::string> files;
    for (const Object& object : objects) files.push_back(linker.add_file(object.name + ".o", object.bytes));
    return linker.run({"-shared", "-Wl,--no-undefined"}, files, SEGSORT_ERROR_LINK);
  }

  [[nodiscard]] Compiled compile_alone(const Program& program, Arch /*arch*/) const override {
    return {program.file.empty() ? program.text : compile_now(program), {}};
  }

  static std::string compile_now(const Program& program) {
    Invocation compiler;
    return compiler.run({"-shared"}, compiler.add_program(program), SEGSORT_ERROR_COMPILE);
  }
};

}  // namespace

// An entry of the cache is a library and its digest.
std::string shared_library_of(const std::string& binary, const std::optional<Cache>& cache) {
  if (binary.starts_with("\177ELF")) return binary;
  const std::string key = digest_of(HostCompiler().identity() + digest_of_templates() + binary);
  if (const std::optional<std::string> entry = cache ? cache->find(key) : std::nullopt) {
    if (const std::optional<std::string_view> library = without_checksum(*entry)) return std::string(*library);
  }
  std::string library = HostCompiler::compile_now({binary, templates()});
  if (cache) cache->store(key, with_checksum(library));
  return library;
}

std::string_view binary_extension() { return ".so"; }

std::unique_ptr<Compilers> choose_compilers(std::span<const Code> /*code*/, std::span<const Arch> /*archs*/,
                                            RunsOn /*machine*/) {
  return std::make_unique<HostCompiler>();
}

bool takes_generation(std::uint32_t /*generation*/, RunsOn /*machine*/) { return true; }

}  // namespace segsort::backend
