#include "support/read_file.h"

#include <array>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll {
namespace {

absl::Status CannotRead(const std::string& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot read ", Quoted(path)));
}

}  // namespace

void FileCloser::operator()(std::FILE* file) const { std::fclose(file); }

absl::StatusOr<File> OpenFile(const std::string& path) {
  File file(std::fopen(path.c_str(), "rbe"));
  if (!file) return CannotRead(path);
  return file;
}

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  constexpr size_t kLargest = size_t{16} << 20;
  PLIMSOLL_ASSIGN_OR_RETURN(const File file, OpenFile(path));
  std::string contents;
  std::array<char, 4096> block{};
  while (std::feof(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return CannotRead(path);
    if (contents.size() > kLargest) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(path), " is larger than 16 MiB"));
    }
  }
  return contents;
}

}  // namespace plimsoll
