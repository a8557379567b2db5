#include "jit/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <list>

#include "backend/backend.h"
#include "jit/program.h"
#include "jit/prototypes.h"
#include "jit/templates.h"
#include "os/threads.h"
#include "passes/passes.h"

namespace segsort {
namespace {

// The compilers recurse as deeply as the operators' source nests, and do not check for room.
std::size_t stack_bytes_for(const Spec& spec) {
  constexpr std::size_t kMiB = 1 << 20;
  constexpr std::size_t kPerSourceByte = 2048;
  std::size_t bytes = 16 * kMiB;
  for (const Code& code : spec.code) bytes += 64 * kMiB + kPerSourceByte * code.bytes.size();
  return std::min(bytes, 2048 * kMiB);
}

// Work on a thread of its own.
template <class Result>
class Job {
 public:
  template <class Work>
  Job(std::size_t stack_bytes, Work work) : task_(std::move(work)), thread_(stack_bytes, [this] { task_(); }) {}

  // Any thread may wait for it.
  const Result& result() const { return std::shared_future(result_).get(); }

 private:
  std::packaged_task<Result()> task_;
  std::shared_future<Result> result_ = task_.get_future();
  os::Thread thread_;
};

using Objects = std::vector<backend::Object>;

Objects compile_operators(const Spec& spec, Arch arch, const backend::Compilers& compilers, const Dump& dump) {
  const std::vector<Prototype> prototypes = prototypes_of(spec);
  Objects objects;
  for (const Code& code : spec.code) {
    const bool is_source = code.kind == SEGSORT_CODE_CPP;
    const auto file = dump.write(fmt::format("code{}.{}", objects.size(), is_source ? "cu" : "ltoir"), code.bytes);
    objects.push_back(compilers.compile_operators(is_source ? with_assertions(code, prototypes) : code, file, arch));
  }
  if (std::ranges::count(spec.code, SEGSORT_CODE_LTOIR, &Code::kind) > 0) {
    for (const Prototype& prototype : prototypes)
      check_registers(prototype, compilers.widths_of(prototype.op.name, objects, arch));
  }
  return objects;
}

std::string compile_kernel(const Spec& spec, const Binary& binary, std::string_view pass, const Job<Objects>& operators,
                           const backend::Compilers& compilers, const Dump& dump) {
  const std::string name = fmt::format("{}.sm_{}", pass, binary.arch);
  const auto compile = [&](std::string text) {
    backend::Program program{std::move(text), templates()};
    program.file = dump.write(name + ".cu", program.text);
    if (!spec.has_operators() || kPasses.at(index_of_pass(pass))->stands_alone)
      return compilers.compile_alone(program, binary.arch).binary;
    Objects objects{compilers.compile_kernel(program, binary.arch)};
    objects.insert(objects.end(), operators.result().begin(), operators.result().end());
    return compilers.link(objects, binary.arch);
  };
  const std::string text = program_text(spec, binary, pass);
  std::string bytes = compile(text);
  if (compilers.is_suspect(bytes)) bytes = compile("#define SEGSORT_NO_REDUCTIONS\n" + text);
  dump.write(name + std::string(backend::binary_extension()), bytes);
  return bytes;
}

}  // namespace

Binary compile_binary(const Spec& spec, Arch arch, const backend::Compilers& compilers, const Dump& dump) {
  Binary binary = empty_binary(spec, arch);
  const Job<Objects> operators(stack_bytes_for(spec), [&] { return compile_operators(spec, arch, compilers, dump); });
  std::list<Job<std::string>> jobs;
  for (const backend::KernelBinary& kernel : binary.kernels)
    jobs.emplace_back(stack_bytes_for(spec),
                      [&] { return compile_kernel(spec, binary, kernel.pass, operators, compilers, dump); });
  operators.result();  // the user's errors come first
  auto job = jobs.begin();
  for (backend::KernelBinary& kernel : binary.kernels) kernel.bytes = (job++)->result();
  return binary;
}

}  // namespace segsort
