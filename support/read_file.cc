#include "support/read_file.h"

#include <array>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {
namespace {

absl::Status CannotRead(const std::string& name) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot read ", name));
}

absl::StatusOr<File> Open(const std::string& path, const std::string& name) {
  File file(std::fopen(path.c_str(), "rbe"));
  if (!file) return CannotRead(name);
  return file;
}

}  // namespace

void FileCloser::operator()(std::FILE* file) const { std::fclose(file); }

absl::StatusOr<File> OpenFile(const std::string& path) { return Open(path, Quoted(path)); }

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  return ReadSmallFile(path, Quoted(path));
}

absl::StatusOr<std::string> ReadSmallFile(const std::string& path, const std::string& name) {
  constexpr size_t kLargest = size_t{16} << 20;
  PLIMSOLL_ASSIGN_OR_RETURN(const File file, Open(path, name));
  std::string contents;
  std::array<char, 4096> block{};
  while (std::feof(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return CannotRead(name);
    if (contents.size() > kLargest) {
      return absl::InvalidArgumentError(absl::StrCat(name, " is larger than 16 MiB"));
    }
  }
  return contents;
}

}  // namespace plimsoll
