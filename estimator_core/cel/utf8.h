#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace plimsoll::internal::cel {

inline bool IsCodePoint(uint32_t code) {
  return code < 0xD800 || (code > 0xDFFF && code < 0x110000);
}

// Requires: IsCodePoint(code).
void AppendUtf8(uint32_t code, std::string& text);
bool IsUtf8(absl::string_view text);
int64_t CountCodePoints(absl::string_view text);
// Where code point number `index` starts, or the size of `text` if it has too few.
size_t OffsetOfCodePoint(absl::string_view text, int64_t index);

// The start of outside text, as printable ASCII in quotes, for a message.
std::string Excerpt(absl::string_view text);

}  // namespace plimsoll::internal::cel
