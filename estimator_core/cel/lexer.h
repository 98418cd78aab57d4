#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/cel/value.h"

namespace plimsoll::internal::cel {

struct Token {
  enum class Type : uint8_t { kEnd, kSymbol, kName, kQuotedName, kLiteral };
  Type type = Type::kEnd;
  // A part of the source.
  absl::string_view text;
  // Of a literal. An int has no sign yet, and may have wrapped: its magnitude is as_uint().
  Value value;
};

// The last token is kEnd.
absl::StatusOr<std::vector<Token>> Tokenize(absl::string_view source);

// INVALID_ARGUMENT that shows `rest`, the source from the fault on.
absl::Status SyntaxError(absl::string_view what, absl::string_view rest);

}  // namespace plimsoll::internal::cel
