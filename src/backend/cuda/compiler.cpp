// Compiles a program with NVRTC: to a cubin, or to LTO-IR that nvJitLink joins with the operators.
#include <fmt/format.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "backend/backend.h"
#include "backend/cuda/standard_headers.h"
#include "backend/cuda/toolkit.h"
#include "os/os.h"
#include "os/threads.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

// Without -no-cache both compilers would start the driver.
constexpr std::array kCompileOptions{"-std=c++20", "-default-device", "-device-int128", "-no-cache"};
constexpr std::array kLinkOptions{"-lto", "-no-cache"};

// The compilers copy a source's path into PTX as it is. Where that would not parse, lines go by bare names.
bool fits_ptx(const std::filesystem::path& file) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return !file.empty() && std::ranges::all_of(file.string(), is_plain);
}

class Compilation {
 public:
  Compilation(const std::string& name, const std::string& text, std::span<const SourceFile> headers,
              const std::filesystem::path& file)
      : name_(fits_ptx(file) ? file.string() : name), has_lines_(!file.empty()) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const SourceFile& header : headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    check(nvrtcCreateProgram(&program_, text.c_str(), name_.c_str(), static_cast<int>(names.size()), texts.data(),
                             names.data()));
  }
  explicit Compilation(const Program& program)
      : Compilation("segsort", program.text, fits_ptx(program.file) ? std::span<const SourceFile>() : program.headers,
                    program.file) {
    if (fits_ptx(program.file)) options_.push_back("-I" + program.file.parent_path().string());
  }
  ~Compilation() { nvrtcDestroyProgram(&program_); }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  Object to_ltoir(Arch arch, std::vector<std::string> options = {}) {
    options.insert(options.end(), {"-dlto", fmt::format("-arch=compute_{}", arch)});
    run(arch, std::move(options));
    return {name_, output(nvrtcGetLTOIRSize, nvrtcGetLTOIR), has_lines_};
  }

  Compiled to_cubin(Arch arch) {
    run(arch, {fmt::format("-arch=sm_{}", arch), "-Xptxas=-v"});
    return {output(nvrtcGetCUBINSize, nvrtcGetCUBIN), output(nvrtcGetProgramLogSize, nvrtcGetProgramLog)};
  }

 private:
  void run(Arch arch, std::vector<std::string> options) {
    options.insert(options.end(), options_.begin(), options_.end());
    if (has_lines_) options.emplace_back("-lineinfo");
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    const nvrtcResult result = nvrtcCompileProgram(program_, static_cast<int>(words.size()), words.data());
    if (result == NVRTC_ERROR_COMPILATION) {
      fail(SEGSORT_ERROR_COMPILE, "compiling {} for sm_{} failed:\n{}", name_, arch,
           output(nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
    }
    check(result);
  }

  static void check(nvrtcResult result) {
    if (result == NVRTC_SUCCESS) return;
    fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? SEGSORT_ERROR_OUT_OF_MEMORY : SEGSORT_ERROR_COMPILE, "NVRTC gave {}",
         nvrtcGetErrorString(result));
  }

  template <class GetSize, class Get>
  std::string output(GetSize get_size, Get get) const {
    std::size_t size = 0;
    check(get_size(program_, &size));
    std::string bytes(size, '\0');
    check(get(program_, bytes.data()));
    return bytes;
  }

  os::NoFork no_fork_;  // the compilers have locks of their own
  std::string name_;
  bool has_lines_;
  std::vector<std::string> options_{kCompileOptions.begin(), kCompileOptions.end()};
  nvrtcProgram program_ = nullptr;
};

class Link {
 public:
  Link(Arch arch, bool has_lines) : arch_(arch) {
    const std::string target = fmt::format("-arch=sm_{}", arch);
    std::vector<const char*> options(kLinkOptions.begin(), kLinkOptions.end());
    options.push_back(target.c_str());
    if (has_lines) options.push_back("-lineinfo");
    nvJitLinkHandle handle = nullptr;
    const nvJitLinkResult result = nvJitLinkCreate(&handle, options.size(), options.data());
    link_.reset(handle);
    check(result);
  }

  void add(const Object& object) {
    const nvJitLinkResult result = nvJitLinkAddData(link_.get(), NVJITLINK_INPUT_ANY, object.bytes.data(),
                                                    object.bytes.size(), object.name.c_str());
    if (result == NVJITLINK_ERROR_ARCH_MISMATCH) {
      fail(SEGSORT_ERROR_LINK, "{} is LTO-IR for a newer architecture than sm_{}; LTO-IR for sm_75 links into all",
           object.name, arch_);
    }
    check(result, object.name);
  }

  std::string to_cubin() {
    check(nvJitLinkComplete(link_.get()));
    std::size_t size = 0;
    check(nvJitLinkGetLinkedCubinSize(link_.get(), &size));
    std::string cubin(size, '\0');
    check(nvJitLinkGetLinkedCubin(link_.get(), cubin.data()));
    return cubin;
  }

 private:
  struct Destroy {
    void operator()(nvJitLinkHandle handle) const { nvJitLinkDestroy(&handle); }
  };

  // The result codes overlap and their names mislead; the log says what happened.
  void check(nvJitLinkResult result, std::string_view subject = "the kernels and operators") const {
    if (result == NVJITLINK_SUCCESS) return;
    std::size_t size = 0;
    if (link_) nvJitLinkGetErrorLogSize(link_.get(), &size);
    std::string log(size, '\0');
    if (size > 0) nvJitLinkGetErrorLog(link_.get(), log.data());
    fail(SEGSORT_ERROR_LINK, "linking {} for sm_{} failed (nvJitLink error {}):\n{}", subject, arch_,
         static_cast<int>(result), log.c_str());
  }

  os::NoFork no_fork_;
  Arch arch_;
  std::unique_ptr<nvJitLink, Destroy> link_;
};

}  // namespace

std::string compiler_identity() {
  // Their version numbers leave out patches, so their files stand in.
  std::string identity = fmt::format("{} {}", fmt::join(kCompileOptions, " "), fmt::join(kLinkOptions, " "));
  for (const void* function :
       {reinterpret_cast<const void*>(&nvrtcVersion), reinterpret_cast<const void*>(&nvJitLinkVersion)}) {
    std::error_code ignored;
    const std::filesystem::path library = os::library_holding(function);
    identity += fmt::format("\n{} {}", file_size(library, ignored),
                            last_write_time(library, ignored).time_since_epoch().count());
  }
  for (const SourceFile& header : kStandardHeaders) identity += header.text;
  return identity;
}

std::string_view binary_extension() { return ".cubin"; }

Object compile_kernel(const Program& program, Arch arch) { return Compilation(program).to_ltoir(arch); }

Compiled compile_alone(const Program& program, Arch arch) { return Compilation(program).to_cubin(arch); }

Object compile_operators(const Code& code, const std::filesystem::path& file, Arch arch) {
  if (code.kind == SEGSORT_CODE_LTOIR) return {code.name(), code.bytes};
  std::vector<std::string> options{"--pre-include=stdint.h"};
  for (const std::filesystem::path& folder : toolkit_include_folders()) options.push_back("-I" + folder.string());
  return Compilation(code.name(), code.bytes, kStandardHeaders, file).to_ltoir(arch, options);
}

std::string link(std::span<const Object> objects, Arch arch) {
  Link link(arch, std::ranges::any_of(objects, &Object::has_lines));
  for (const Object& object : objects) link.add(object);
  return link.to_cubin();
}

}  // namespace segsort::backend
