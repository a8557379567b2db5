// Files and folders take their access from the folder that holds them. The user's own cache folder is private.
#include "os/files.h"

#include <algorithm>
#include <array>
#include <random>

#include "os/windows/system.h"

namespace segsort::os {
namespace {

namespace fs = std::filesystem;

// Others may replace or remove it meanwhile, as on POSIX.
class File {
 public:
  File(const fs::path& path, DWORD access, DWORD creation)
      : path_(path),
        handle_(CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                            creation, FILE_ATTRIBUTE_NORMAL, nullptr)) {
    if (handle_ == INVALID_HANDLE_VALUE) throw_last_error("open", path_);
  }
  ~File() { CloseHandle(handle_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // Appends to `bytes` until it has `most`, or the file ends.
  [[nodiscard]] std::string read_on(std::string bytes = {}, std::size_t most = SIZE_MAX) const {
    std::array<char, 16384> buffer{};
    for (DWORD count = 1; count > 0 && bytes.size() < most; bytes.append(buffer.data(), count)) {
      const auto wanted = static_cast<DWORD>(std::min(buffer.size(), most - bytes.size()));
      if (ReadFile(handle_, buffer.data(), wanted, &count, nullptr) == 0 && GetLastError() != ERROR_BROKEN_PIPE)
        throw_last_error("read", path_);
    }
    return bytes;
  }

  void write_and_flush(std::string_view bytes) const {
    for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
      const auto part = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 30));
      if (WriteFile(handle_, bytes.data(), part, &count, nullptr) == 0) throw_last_error("write", path_);
    }
    if (FlushFileBuffers(handle_) == 0) throw_last_error("write", path_);
  }

 private:
  const fs::path& path_;
  HANDLE handle_;
};

}  // namespace

std::string read_file(const fs::path& path) { return File(path, GENERIC_READ, OPEN_EXISTING).read_on(); }

std::string read_file(const fs::path& path, std::size_t count,
                      const std::function<std::size_t(std::string_view)>& most_in_all) {
  const File file(path, GENERIC_READ, OPEN_EXISTING);
  const std::string start = file.read_on({}, count);
  return file.read_on(start, most_in_all(start));
}

std::string read_private_file(const fs::path& path, std::uintmax_t limit) {
  if (!is_regular_file(symlink_status(path)) || file_size(path) > limit)
    throw std::runtime_error(text_of(path) + " is not a regular file, or is too large");
  return read_file(path);
}

void replace_file(const fs::path& path, std::string_view bytes, Access /*access*/) {
  const fs::path partial = fs::path(path) += ".partial-" + std::to_string(std::random_device()());
  try {
    File(partial, GENERIC_WRITE, CREATE_NEW).write_and_flush(bytes);
    if (MoveFileExW(partial.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING) == 0) throw_last_error("replace", path);
  } catch (...) {
    DeleteFileW(partial.c_str());
    throw;
  }
}

void create_private_folders(const fs::path& path) { create_directories(path); }

}  // namespace segsort::os
