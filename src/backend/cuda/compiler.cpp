#include "backend/cuda/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "backend/cuda/cubin.h"
#include "backend/cuda/standard_headers.h"
#include "backend/cuda/toolkit.h"
#include "os/paths.h"
#include "os/threads.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

constexpr std::array kCompileOptions{"-std=c++20", "-default-device", "-device-int128"};

// From this version both compilers have a cache, for which they would start the driver.
constexpr Version kFirstWithCache{12, 9};

// The compilers copy a source's path into PTX as it is. Where that would not parse, lines go by bare names.
bool fits_ptx(const std::filesystem::path& file) {
  const auto is_plain = [](char8_t c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return !file.empty() && std::ranges::all_of(file.generic_u8string(), is_plain);
}

class Compilation {
 public:
  Compilation(const Nvrtc& nvrtc, const std::string& name, const std::string& text, std::span<const SourceFile> headers,
              const std::filesystem::path& file)
      : nvrtc_(own_copy_of(nvrtc)), name_(fits_ptx(file) ? file.generic_string() : name), has_lines_(!file.empty()) {
    if (nvrtc.version >= kFirstWithCache) options_.emplace_back("-no-cache");
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const SourceFile& header : headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    check(nvrtc_.nvrtcCreateProgram(&program_, text.c_str(), name_.c_str(), static_cast<int>(names.size()),
                                    texts.data(), names.data()));
  }
  Compilation(const Nvrtc& nvrtc, const Program& program)
      : Compilation(nvrtc, "segsort", program.text,
                    fits_ptx(program.file) ? std::span<const SourceFile>() : program.headers, program.file) {
    if (fits_ptx(program.file)) options_.push_back("-I" + program.file.parent_path().generic_string());
  }
  ~Compilation() { nvrtc_.nvrtcDestroyProgram(&program_); }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  Object to_ltoir(Arch arch, std::vector<std::string> options = {}) {
    options.insert(options.end(), {"-dlto", fmt::format("-arch=compute_{}", arch)});
    run(arch, std::move(options));
    return {name_, output(nvrtc_.nvrtcGetLTOIRSize, nvrtc_.nvrtcGetLTOIR), has_lines_};
  }

  Compiled to_cubin(Arch arch) {
    run(arch, {fmt::format("-arch=sm_{}", arch), "-Xptxas=-v"});
    return {output(nvrtc_.nvrtcGetCUBINSize, nvrtc_.nvrtcGetCUBIN),
            output(nvrtc_.nvrtcGetProgramLogSize, nvrtc_.nvrtcGetProgramLog)};
  }

 private:
  void run(Arch arch, std::vector<std::string> options) {
    options.insert(options.end(), options_.begin(), options_.end());
    if (has_lines_) options.emplace_back("-lineinfo");
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    const nvrtcResult result = nvrtc_.nvrtcCompileProgram(program_, static_cast<int>(words.size()), words.data());
    if (result == NVRTC_ERROR_COMPILATION) {
      fail(SEGSORT_ERROR_COMPILE, "compiling {} for sm_{} failed, with NVRTC {}:\n{}", name_, arch,
           nvrtc_.version.text(), output(nvrtc_.nvrtcGetProgramLogSize, nvrtc_.nvrtcGetProgramLog).c_str());
    }
    check(result);
  }

  void check(nvrtcResult result) const {
    if (result == NVRTC_SUCCESS) return;
    fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? SEGSORT_ERROR_OUT_OF_MEMORY : SEGSORT_ERROR_COMPILE, "NVRTC gave {}",
         nvrtc_.nvrtcGetErrorString(result));
  }

  template <class GetSize, class Get>
  std::string output(GetSize get_size, Get get) const {
    std::size_t size = 0;
    check(get_size(program_, &size));
    std::string bytes(size, '\0');
    check(get(program_, bytes.data()));
    return bytes;
  }

  const Nvrtc& nvrtc_;
  os::NoFork no_fork_;  // the compilers have locks of their own
  std::string name_;
  bool has_lines_;
  std::vector<std::string> options_{kCompileOptions.begin(), kCompileOptions.end()};
  nvrtcProgram program_ = nullptr;
};

class Link {
 public:
  Link(const NvJitLink& linker, Arch arch, std::vector<const char*> options = {}) : linker_(linker), arch_(arch) {
    const std::string target = fmt::format("-arch=sm_{}", arch);
    options.insert(options.end(), {"-lto", target.c_str()});
    if (linker.version >= kFirstWithCache) options.push_back("-no-cache");
    nvJitLinkHandle handle = nullptr;
    const nvJitLinkResult result = linker_.nvJitLinkCreate(&handle, options.size(), options.data());
    link_.reset(handle);
    check(result);
  }

  void add(const Object& object) {
    const nvJitLinkResult result = linker_.nvJitLinkAddData(link_.get(), NVJITLINK_INPUT_ANY, object.bytes.data(),
                                                            object.bytes.size(), object.name.c_str());
    if (result == NVJITLINK_ERROR_ARCH_MISMATCH) {
      fail(SEGSORT_ERROR_LINK, "{} is LTO-IR for a newer architecture than sm_{}; LTO-IR for sm_75 links into all",
           object.name, arch_);
    }
    check(result, object.name);
  }

  std::string to_cubin() { return complete(linker_.nvJitLinkGetLinkedCubinSize, linker_.nvJitLinkGetLinkedCubin); }

  // With the option -ptx.
  std::string to_ptx() { return complete(linker_.nvJitLinkGetLinkedPtxSize, linker_.nvJitLinkGetLinkedPtx); }

 private:
  template <class GetSize, class Get>
  std::string complete(GetSize get_size, Get get) {
    check(linker_.nvJitLinkComplete(link_.get()));
    std::size_t size = 0;
    check(get_size(link_.get(), &size));
    std::string bytes(size, '\0');
    check(get(link_.get(), bytes.data()));
    return bytes;
  }

  struct Destroy {
    const NvJitLink* linker;
    void operator()(nvJitLinkHandle handle) const { linker->nvJitLinkDestroy(&handle); }
  };

  // The result codes overlap and their names mislead; the log says what happened.
  void check(nvJitLinkResult result, std::string_view subject = "the kernels and operators") const {
    if (result == NVJITLINK_SUCCESS) return;
    std::size_t size = 0;
    if (link_) linker_.nvJitLinkGetErrorLogSize(link_.get(), &size);
    std::string log(size, '\0');
    if (size > 0) linker_.nvJitLinkGetErrorLog(link_.get(), log.data());
    if (log.find("newer version") != std::string::npos) {
      fail(SEGSORT_ERROR_LINK,
           "{} is LTO-IR from a newer CUDA than nvJitLink {}, at {}: install a newer nvJitLink, or make the LTO-IR "
           "with CUDA {}",
           subject, linker_.version.text(), os::text_of(linker_.file), linker_.version.text());
    }
    fail(SEGSORT_ERROR_LINK, "linking {} for sm_{} failed (error {} of nvJitLink {}):\n{}", subject, arch_,
         static_cast<int>(result), linker_.version.text(), log.c_str());
  }

  os::NoFork no_fork_;
  const NvJitLink& linker_;
  Arch arch_;
  std::unique_ptr<nvJitLink, Destroy> link_{nullptr, {&linker_}};
};

// From a definition such as ".func (.param .b32 result) f(.param .b64 a, .param .b32 b) {". Anything but a number in a
// register has a width of 1.
Widths widths_in(std::string_view ptx, const std::string& function) {
  const std::size_t name = ptx.find(fmt::format(" {}(", function));
  if (name == std::string_view::npos) return {};
  const std::size_t line = ptx.rfind('\n', name) + 1;
  const std::string_view prototype = ptx.substr(line, ptx.find(')', name) - line);
  if (prototype.starts_with(".extern")) return {};
  constexpr std::string_view kParameter = ".param ";
  Widths widths(prototype.find(kParameter) < name - line ? 0 : 1);
  for (auto at = prototype.find(kParameter); at != std::string_view::npos; at = prototype.find(kParameter, at + 1)) {
    const std::string_view bits = prototype.substr(at + kParameter.size() + 2, 2);
    widths.push_back(bits == "64" ? 8 : bits == "32" ? 4 : 1);
  }
  return widths;
}

class NvidiaCompilers final : public Compilers {
 public:
  NvidiaCompilers(const Nvrtc& nvrtc, const NvJitLink* linker) : nvrtc_(nvrtc), linker_(linker) {}

  [[nodiscard]] std::string identity() const override {
    // Their version numbers leave out patches, so their files stand in. A container image keeps only whole seconds.
    std::string identity = fmt::to_string(fmt::join(kCompileOptions, " "));
    for (const std::filesystem::path& library :
         {nvrtc_.file, linker_ != nullptr ? linker_->file : std::filesystem::path()}) {
      std::error_code ignored;
      identity += fmt::format(
          "\n{} {}", file_size(library, ignored),
          std::chrono::floor<std::chrono::seconds>(last_write_time(library, ignored)).time_since_epoch().count());
    }
    for (const SourceFile& header : kStandardHeaders) identity += header.text;
    return identity;
  }

  [[nodiscard]] std::string description() const override {
    std::string text = fmt::format("NVRTC {}, at {}", nvrtc_.version.text(), os::text_of(nvrtc_.file));
    if (linker_ != nullptr)
      text += fmt::format("; nvJitLink {}, at {}", linker_->version.text(), os::text_of(linker_->file));
    return text;
  }

  [[nodiscard]] std::uint32_t generation() const override { return nvrtc_.version.major; }

  [[nodiscard]] std::vector<Arch> targets() const override { return nvrtc_.targets; }

  [[nodiscard]] Object compile_kernel(const Program& program, Arch arch) const override {
    return Compilation(nvrtc_, program).to_ltoir(arch);
  }

  [[nodiscard]] Compiled compile_alone(const Program& program, Arch arch) const override {
    return Compilation(nvrtc_, program).to_cubin(arch);
  }

  [[nodiscard]] bool is_suspect(std::string_view binary) const override { return has_predicated_reduction(binary); }

  [[nodiscard]] Object compile_operators(const Code& code, const std::filesystem::path& file,
                                         Arch arch) const override {
    if (code.kind == SEGSORT_CODE_LTOIR) return {code.name(), code.bytes};
    std::vector<std::string> options{"--pre-include=stdint.h"};
    for (const std::filesystem::path& folder : toolkit_include_folders(nvrtc_))
      options.push_back("-I" + os::text_of(folder));
    return Compilation(nvrtc_, code.name(), code.bytes, kStandardHeaders, file).to_ltoir(arch, options);
  }

  // A function whose address is taken keeps its prototype in the PTX.
  [[nodiscard]] Widths widths_of(const std::string& function, std::span<const Object> objects,
                                 Arch arch) const override {
    const std::string probe = fmt::format(
        "namespace user {{ extern \"C\" void {0}(); }} __global__ void probe(void (**out)()) {{ *out = user::{0}; }}",
        function);
    Link link(*linker_, arch, {"-ptx"});
    link.add(Compilation(nvrtc_, {probe}).to_ltoir(arch));
    for (const Object& object : objects) link.add(object);
    return widths_in(link.to_ptx(), function);
  }

  [[nodiscard]] std::string link(std::span<const Object> objects, Arch arch) const override {
    Link link(*linker_, arch,
              std::vector<const char*>(std::ranges::any_of(objects, &Object::has_lines) ? 1 : 0, "-lineinfo"));
    for (const Object& object : objects) link.add(object);
    return link.to_cubin();
  }

 private:
  const Nvrtc& nvrtc_;
  const NvJitLink* linker_;
};

}  // namespace

std::string_view binary_extension() { return ".cubin"; }

std::unique_ptr<Compilers> compilers_of(const Nvrtc& nvrtc, const NvJitLink* linker) {
  return std::make_unique<NvidiaCompilers>(nvrtc, linker);
}

bool accepts(const NvJitLink& linker, std::span<const Code> code, Arch arch) try {
  for (const Code& entry : code) {
    if (entry.kind == SEGSORT_CODE_LTOIR) Link(linker, arch).add({entry.name(), entry.bytes});
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace segsort::backend
