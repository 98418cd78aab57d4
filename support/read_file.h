#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace plimsoll {

struct FileCloser {
  void operator()(std::FILE* file) const;
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// Errors name the path and the cause; a missing file is NOT_FOUND.
absl::StatusOr<File> OpenFile(const std::string& path);

// For keys, tokens and certificates. Refuses a file over 16 MiB.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path);
// Errors say `name` in place of the path.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path, const std::string& name);

}  // namespace plimsoll
