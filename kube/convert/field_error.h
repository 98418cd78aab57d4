// Errors that name a field, as "spec.containers[0].name: problem". The path grows on the way out,
// so valid input builds none.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace plimsoll::kube {

inline absl::Status FieldError(absl::string_view field, absl::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(field, ": ", problem));
}

// `status` is OK, or names a field inside `parent`.
inline absl::Status Within(absl::string_view parent, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(parent, ".", status.message())};
}

// Calls convert(item) for each item of a repeated field, up to the first error.
template <typename Items, typename Convert>
absl::Status ForEachItem(absl::string_view field, const Items& items, Convert convert) {
  int index = 0;
  for (const auto& item : items) {
    if (const absl::Status status = convert(item); !status.ok()) {
      return Within(absl::StrCat(field, "[", index, "]"), status);
    }
    ++index;
  }
  return absl::OkStatus();
}

}  // namespace plimsoll::kube
