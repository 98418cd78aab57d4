#pragma once

#include <iostream>

#include "absl/strings/string_view.h"
#include "support/log.h"

namespace plimsoll::cli {

inline constexpr int kExitError = 2;

inline void Warn(absl::string_view message) {
  std::cerr << "warning: " << Printable(message) << "\n";
}

// Returns the exit code.
inline int Fail(absl::string_view message) {
  std::cerr << "error: " << Printable(message) << "\n";
  return kExitError;
}

}  // namespace plimsoll::cli
