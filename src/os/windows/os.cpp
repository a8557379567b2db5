#include "os/os.h"

#include "os/windows/system.h"

// It needs windows.h first.
#include <shellapi.h>

#include <memory>

namespace segsort::os {
namespace {

constexpr DWORD kLongestText = 32768;  // of a path or a variable

}  // namespace

std::vector<std::string> arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> wide(CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  std::vector<std::string> words;
  for (wchar_t* word : std::span(wide.get(), count)) words.push_back(text_of(word));
  return words;
}

std::optional<std::string> environment(const char* name) {
  std::wstring value(kLongestText, L'\0');
  value.resize(GetEnvironmentVariableW(path_of(name).c_str(), value.data(), kLongestText));
  return value.empty() ? std::nullopt : std::optional(text_of(value));
}

std::optional<std::filesystem::path> user_cache_folder() {
  const std::optional<std::string> folder = environment("LOCALAPPDATA");
  return folder ? std::optional(path_of(*folder)) : std::nullopt;
}

// A bare name is not looked for in the working folder, which anyone may have written.
SharedLibrary::SharedLibrary(const std::filesystem::path& name, bool permanent) {
  const bool has_folder = name.has_parent_path();
  const std::filesystem::path file = has_folder ? absolute(name).make_preferred() : name;
  const DWORD search = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (has_folder ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
  HMODULE module = LoadLibraryExW(file.c_str(), nullptr, search);
  if (module == nullptr) throw_last_error("load", name);
  handle_ = module;
  if (permanent) {
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       static_cast<const wchar_t*>(handle_), &module);
  }
}

SharedLibrary::~SharedLibrary() { FreeLibrary(static_cast<HMODULE>(handle_)); }

bool SharedLibrary::is_loaded(const std::string& name) { return GetModuleHandleW(path_of(name).c_str()) != nullptr; }

void* SharedLibrary::symbol(const std::string& name) const {
  const FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), name.c_str());
  if (address == nullptr) throw std::runtime_error("the library has no symbol " + name);
  return reinterpret_cast<void*>(address);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): only on this system
std::filesystem::path SharedLibrary::private_copy() const { return {}; }

std::filesystem::path library_holding(const void* address) {
  constexpr DWORD kFlags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE module = nullptr;
  if (GetModuleHandleExW(kFlags, static_cast<const wchar_t*>(address), &module) == 0) return {};
  std::wstring file(kLongestText, L'\0');
  file.resize(GetModuleFileNameW(module, file.data(), kLongestText));
  return file;
}

}  // namespace segsort::os
