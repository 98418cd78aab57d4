#include "kube/files/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::kube {
namespace {

// Returns errno, or 0. The descriptor stays open.
int WriteAll(int descriptor, bool compresses, absl::FunctionRef<void(WriteText)> produce) {
  gzFile file = gzdopen(dup(descriptor), compresses ? "wb" : "wbT");
  if (file == nullptr) return errno;
  int error = 0;
  produce([&](absl::string_view text) {
    if (error == 0 && gzfwrite(text.data(), 1, text.size(), file) != text.size()) error = errno;
  });
  return gzclose(file) == Z_OK || error != 0 ? error : errno;
}

}  // namespace

absl::Status ReplaceFile(const std::string& path, absl::FunctionRef<void(WriteText)> produce) {
  struct stat earlier{};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  // A device or a pipe cannot be replaced, and has no earlier contents to keep.
  const bool in_place = exists && !S_ISREG(earlier.st_mode);
  std::error_code ignored;
  const std::string target =
      exists && !in_place ? std::filesystem::canonical(path, ignored).string() : path;
  const std::string written =
      in_place ? path : absl::StrCat(target, ".", std::random_device()(), ".tmp");

  const int file = open(written.c_str(), O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL),
                        exists ? earlier.st_mode & 0777 : 0666);
  int error = file < 0 ? errno : WriteAll(file, path.ends_with(".gz"), produce);
  if (file >= 0 && !in_place) {
    if (error == 0 && ((exists && fchmod(file, earlier.st_mode & 0777) != 0) || fsync(file) != 0 ||
                       std::rename(written.c_str(), target.c_str()) != 0)) {
      error = errno;
    }
    if (error != 0) unlink(written.c_str());
  }
  if (file >= 0) close(file);
  return error == 0 ? absl::OkStatus() : absl::ErrnoToStatus(error, "cannot write " + Quoted(path));
}

}  // namespace plimsoll::kube
