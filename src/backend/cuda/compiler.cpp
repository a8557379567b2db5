// Compiles a program to LTO-IR with NVRTC, and links that to a cubin with nvJitLink.
#include <nvJitLink.h>
#include <nvrtc.h>

#include <array>
#include <vector>

#include "backend/backend.h"
#include "spec/error.h"

namespace segsort::backend {
namespace {

// Without this both compilers would start the driver.
constexpr const char* kNoCache = "-no-cache";

class Compilation {
 public:
  explicit Compilation(const Program& program) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const SourceFile& header : program.headers) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    check(nvrtcCreateProgram(&program_, program.text.c_str(), "segsort.cu", static_cast<int>(names.size()),
                             texts.data(), names.data()));
  }
  ~Compilation() { nvrtcDestroyProgram(&program_); }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  std::string to_ltoir(Arch arch) {
    const std::string target = fmt::format("-arch=compute_{}", arch);
    const std::array options{target.c_str(), "-std=c++20", "-dlto", "-default-device", "-device-int128", kNoCache};
    const nvrtcResult result = nvrtcCompileProgram(program_, options.size(), options.data());
    if (result == NVRTC_ERROR_COMPILATION) {
      fail(SEGSORT_ERROR_COMPILE, "compiling for sm_{} failed:\n{}", arch,
           output(nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
    }
    check(result);
    return output(nvrtcGetLTOIRSize, nvrtcGetLTOIR);
  }

 private:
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

  nvrtcProgram program_ = nullptr;
};

class Link {
 public:
  explicit Link(Arch arch) {
    const std::string target = fmt::format("-arch=sm_{}", arch);
    std::array options{target.c_str(), "-lto", kNoCache};
    nvJitLinkHandle handle = nullptr;
    const nvJitLinkResult result = nvJitLinkCreate(&handle, options.size(), options.data());
    link_.reset(handle);
    check(result);
  }

  void add(std::string_view ltoir, const char* name) {
    check(nvJitLinkAddData(link_.get(), NVJITLINK_INPUT_ANY, ltoir.data(), ltoir.size(), name));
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
  void check(nvJitLinkResult result) const {
    if (result == NVJITLINK_SUCCESS) return;
    std::size_t size = 0;
    if (link_) nvJitLinkGetErrorLogSize(link_.get(), &size);
    std::string log(size, '\0');
    if (size > 0) nvJitLinkGetErrorLog(link_.get(), log.data());
    fail(SEGSORT_ERROR_LINK, "nvJitLink gave error {}:\n{}", static_cast<int>(result), log.c_str());
  }

  std::unique_ptr<nvJitLink, Destroy> link_;
};

}  // namespace

std::string compile(const Program& program) {
  const std::string ltoir = Compilation(program).to_ltoir(program.arch);
  Link link(program.arch);
  link.add(ltoir, "segsort");
  return link.to_cubin();
}

}  // namespace segsort::backend
