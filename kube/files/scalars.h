// What kubectl makes of a scalar without quotes. It follows YAML 1.1, less base 60.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace plimsoll::kube {

inline bool SpellsNull(absl::string_view text) {
  return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
}

// In plain decimal: "8" for 010, "1000" for 1_000 or 1e3, and "2" for 2.0. Unset for other text.
std::optional<std::string> NumberIn(absl::string_view text);

// For words such as `true`, `Yes` and `off`.
std::optional<bool> TruthIn(absl::string_view text);

// The number, or "true" or "false".
std::optional<std::string> NumberOrTruthIn(absl::string_view text);

}  // namespace plimsoll::kube
