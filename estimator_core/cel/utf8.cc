#include "estimator_core/cel/utf8.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace plimsoll::internal::cel {
namespace {

// The least code point that needs so many bytes after its first.
constexpr std::array<uint32_t, 4> kLeastCodePoint = {0, 0x80, 0x800, 0x10000};

bool StartsCodePoint(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

void AppendUtf8(uint32_t code, std::string& text) {
  int more = 3;
  while (code < kLeastCodePoint[more]) --more;
  text += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | (code >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * more)) & 0x3F));
}

bool IsUtf8(absl::string_view text) {
  for (size_t i = 0; i < text.size();) {
    const auto first = static_cast<uint8_t>(text[i++]);
    const int length = std::countl_one(first);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    uint32_t code = first & (0x7FU >> length);
    for (int read = 1; read < length; ++read) {
      if (i == text.size() || StartsCodePoint(text[i])) return false;
      code = code << 6 | (text[i++] & 0x3F);
    }
    if (code < kLeastCodePoint[length - 1] || !IsCodePoint(code)) return false;
  }
  return true;
}

int64_t CountCodePoints(absl::string_view text) {
  return std::ranges::count_if(text, StartsCodePoint);
}

size_t OffsetOfCodePoint(absl::string_view text, int64_t index) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (StartsCodePoint(text[i]) && index-- == 0) return i;
  }
  return text.size();
}

std::string Excerpt(absl::string_view text) {
  constexpr size_t kLongest = 64;
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace plimsoll::internal::cel
