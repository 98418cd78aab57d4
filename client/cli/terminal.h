#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "kube/files/documents.h"
#include "support/flags/flag_set.h"

namespace plimsoll::cli {

inline constexpr int kExitTooFew = 1;
inline constexpr int kExitError = 2;

void Warn(absl::string_view message);
// Returns kExitError.
int Fail(absl::string_view message);

// The exit code, if the command ends here with its help or with the problems in its arguments.
std::optional<int> ParseOrExit(FlagSet& flags, const std::vector<std::string>& arguments,
                               const std::function<void(Problems&)>& validate);

// For -o, which is empty for text.
void ValidateOutput(const std::string& output, Problems& problems);
std::string FormatDocument(const kube::Json& document, const std::string& output);

kube::Json ListOf(const auto& items, auto convert) {
  kube::Json list = kube::Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}
kube::Json ListOf(const auto& items) { return ListOf(items, std::identity()); }

// `exit_code`, unless what was written to standard output did not get there.
int FlushOutput(int exit_code);

// Standard output is a terminal, and NO_COLOR is not set.
bool WantsColour();

// Lines of left-aligned columns. Only the last column may hold more than printable ASCII.
std::string FormatTable(const std::vector<std::vector<std::string>>& rows);

}  // namespace plimsoll::cli
