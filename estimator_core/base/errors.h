#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

// Returns from the calling function if `expression` gives an absl::Status that is not OK.
#define PLIMSOLL_RETURN_IF_ERROR(expression)                                  \
  do {                                                                        \
    if (absl::Status plimsoll_status = (expression); !plimsoll_status.ok()) { \
      return plimsoll_status;                                                 \
    }                                                                         \
  } while (false)

// Moves the value of an absl::StatusOr into `target`, or returns its error.
#define PLIMSOLL_ASSIGN_OR_RETURN(target, expression) \
  PLIMSOLL_ASSIGN_VIA(PLIMSOLL_CONCAT(plimsoll_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define PLIMSOLL_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                           \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define PLIMSOLL_CONCAT(a, b) PLIMSOLL_CONCAT_EXPANDED(a, b)
#define PLIMSOLL_CONCAT_EXPANDED(a, b) a##b

namespace plimsoll {

// Outside text for a message: in double quotes, as printable ASCII, and cut short if long.
std::string Quoted(absl::string_view text);

// `status` with "context: " before its message. OK stays OK.
absl::Status WithContext(absl::string_view context, const absl::Status& status);

}  // namespace plimsoll
