// What the library needs of a machine. cuda/ and sim/ each implement it, and each library links one of them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blob/cache.h"
#include "spec/arch.h"
#include "spec/operator.h"

namespace segsort::backend {

std::string_view name();

// ---- Compiling, which needs no device ----

struct SourceFile {
  const char* name;
  const char* text;
};

// Of a file that holds a kernel's binary.
std::string_view binary_extension();

// Source that has been written to a `file`, beside its headers, is compiled from there, with line information.
struct Program {
  std::string text;
  std::span<const SourceFile> headers;
  std::filesystem::path file;
};

// Compiled code that is yet to be linked.
struct Object {
  std::string name;  // for messages
  std::string bytes;
  bool has_lines = false;
};

struct Compiled {
  std::string binary;
  std::string report;  // the compiler's, of registers and spills
};

// In bytes: of a function's result, 0 for none, and then of each parameter.
using Widths = std::vector<std::uint32_t>;

class Compilers {
 public:
  virtual ~Compilers() = default;

  // Text that changes whenever the compilers or their options do.
  [[nodiscard]] virtual std::string identity() const = 0;

  // Which they are, for people.
  [[nodiscard]] virtual std::string description() const = 0;

  // A driver runs what compilers of its own generation make, and of older ones. It is CUDA's major version.
  [[nodiscard]] virtual std::uint32_t generation() const { return 0; }

  // What they compile for, ascending.
  [[nodiscard]] virtual std::vector<Arch> targets() const = 0;

  [[nodiscard]] virtual Object compile_kernel(const Program& program, Arch arch) const = 0;
  [[nodiscard]] virtual Object compile_operators(const Code& code, const std::filesystem::path& file,
                                                 Arch arch) const = 0;

  // Of a function among operators' objects. Empty if they do not tell.
  [[nodiscard]] virtual Widths widths_of(const std::string& /*function*/, std::span<const Object> /*objects*/,
                                         Arch /*arch*/) const {
    return {};
  }

  // Returns the binary of the one kernel among the objects.
  [[nodiscard]] virtual std::string link(std::span<const Object> objects, Arch arch) const = 0;

  // For a kernel that calls no operator, which is quicker to make without a link.
  [[nodiscard]] virtual Compiled compile_alone(const Program& program, Arch arch) const = 0;

  // Whether a binary has code that they are known to get wrong. With SEGSORT_NO_REDUCTIONS defined, none has.
  [[nodiscard]] virtual bool is_suspect(std::string_view /*binary*/) const { return false; }
};

// Kernels for other machines may be newer than this one's driver.
enum class RunsOn { kThisMachine, kAnyMachine };

// The best that are installed, with a target for each of the architectures.
std::unique_ptr<Compilers> choose_compilers(std::span<const Code> code, std::span<const Arch> archs, RunsOn machine);

// Whether the kernels of such compilers are sure to run there.
bool takes_generation(std::uint32_t generation, RunsOn machine);

// ---- Running ----

// Makes a stream's context the thread's current one while it lives.
class StreamScope {
 public:
  explicit StreamScope(void* stream);
  ~StreamScope();  // NOLINT(performance-trivially-destructible): only on the simulator
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;

  // No two contexts of a process share one, even after the first is destroyed.
  [[nodiscard]] std::uint64_t context_id() const { return context_id_; }

 private:
  std::uint64_t context_id_ = 0;
  [[maybe_unused]] bool switched_ = false;
};

// These two are about the current context's device.
Arch device_arch();
bool device_runs(Arch arch);

struct KernelBinary {
  std::string_view pass;
  int threads;
  std::string bytes;
};

// A kernel that is ready to launch in one context. It lasts as long as its module and that context.
struct Kernel {
  void* function;
  int threads;
  int shared_bytes;
  std::uint32_t resident_blocks;  // how many the device holds at once
};

// A kernel's binary, loaded for all contexts. The binary must outlive it.
class Module {
 public:
  virtual ~Module() = default;

  // Readies the kernel in the current context, so that no launch has to wait.
  [[nodiscard]] virtual Kernel prepare() const = 0;
};

// The cache, which must outlive the module too, is for a back end that compiles some of a binary late.
std::unique_ptr<Module> load(const KernelBinary& binary, const std::optional<Cache>& cache);

struct Launch {
  const Kernel& kernel;
  std::uint32_t blocks;
  bool dependent;        // it may start before the kernel ahead of it has finished, and waits for that itself
  int cluster_size = 1;  // more only from sm_90
};

// The kernel knows the size of its argument, which starts with a count of its work.
void launch(const Launch& launch, const void* argument, void* stream);

// Nothing may wait for a stream whose work is being captured in a graph.
bool is_capturing(void* stream);

// Waits for the stream's work so far, and copies device memory to the host.
void read_after(void* stream, void* target, const void* source, std::size_t size);

}  // namespace segsort::backend
