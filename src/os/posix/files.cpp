#include "os/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>

namespace segsort::os {
namespace {

namespace fs = std::filesystem;

constexpr int kCreateNew = O_WRONLY | O_CREAT | O_EXCL;
constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;

[[noreturn]] void throw_errno(const char* action, const fs::path& path) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), std::string("cannot ") + action + " " + path.string());
}

class File {
 public:
  File(const fs::path& path, int flags, mode_t mode = 0)
      : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)) {
    if (descriptor_ < 0) throw_errno("open", path_);
  }
  ~File() { close(descriptor_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] struct stat status() const {
    struct stat result {};
    if (fstat(descriptor_, &result) != 0) throw_errno("examine", path_);
    return result;
  }

  // Appends to `bytes` until it has `most`, or the file ends.
  [[nodiscard]] std::string read_on(std::string bytes = {}, std::size_t most = SIZE_MAX) const {
    std::array<char, 16384> buffer{};
    while (bytes.size() < most) {
      const ssize_t count = read(descriptor_, buffer.data(), std::min(buffer.size(), most - bytes.size()));
      if (count == 0) break;
      if (count > 0) bytes.append(buffer.data(), count);
      if (count < 0 && errno != EINTR) throw_errno("read", path_);
    }
    return bytes;
  }

  void write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
      if (count > 0) bytes.remove_prefix(count);
      if (count < 0 && errno != EINTR) throw_errno("write", path_);
    }
  }

  // Some file systems report a failed write only now.
  void flush() const {
    if (fsync(descriptor_) != 0) throw_errno("write", path_);
  }

 private:
  const fs::path& path_;
  int descriptor_;
};

}  // namespace

std::string read_file(const fs::path& path) { return File(path, O_RDONLY).read_on(); }

std::string read_file(const fs::path& path, std::size_t count,
                      const std::function<std::size_t(std::string_view)>& most_in_all) {
  const File file(path, O_RDONLY);
  const std::string start = file.read_on({}, count);
  return file.read_on(start, most_in_all(start));
}

std::string read_private_file(const fs::path& path, std::uintmax_t limit) {
  const File file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  const struct stat status = file.status();
  const bool is_private = status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!S_ISREG(status.st_mode) || !is_private || static_cast<std::uintmax_t>(status.st_size) > limit) {
    throw std::runtime_error(path.string() + " is not a private file, or is too large");
  }
  return file.read_on();
}

void create_file(const fs::path& path, std::string_view bytes) { File(path, kCreateNew, kOwnerOnly).write_all(bytes); }

void append_to_file(const fs::path& path, std::string_view bytes) {
  File(path, O_WRONLY | O_CREAT | O_APPEND, DEFFILEMODE).write_all(bytes);
}

void replace_file(const fs::path& path, std::string_view bytes, Access access) {
  const fs::path partial = path.string() + ".partial-" + std::to_string(std::random_device()());
  struct stat old {};
  const mode_t usual = stat(path.c_str(), &old) == 0 ? old.st_mode & DEFFILEMODE : DEFFILEMODE;
  const File file(partial, kCreateNew, access == Access::kOwner ? kOwnerOnly : usual);
  try {
    file.write_all(bytes);
    file.flush();
    if (std::rename(partial.c_str(), path.c_str()) != 0) throw_errno("replace", path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
}

void create_private_folders(const fs::path& path) {
  fs::path folder;
  for (const fs::path& part : path) {
    folder /= part;
    if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw_errno("create", folder);
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "segsort-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_errno("create", pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace segsort::os
