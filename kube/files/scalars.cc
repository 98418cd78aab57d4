#include "kube/files/scalars.h"

#include <array>
#include <charconv>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace plimsoll::kube {
namespace {

bool ParsesWhole(absl::string_view text, auto& number, auto format) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format);
  return error == std::errc() && end == text.end();
}

std::optional<uint64_t> WholeNumberIn(absl::string_view digits) {
  int base = absl::StartsWith(digits, "0") ? 8 : 10;
  for (const auto& [prefix, its_base] : {std::pair("0x", 16), {"0o", 8}, {"0b", 2}}) {
    if (!absl::StartsWithIgnoreCase(digits, prefix)) continue;
    base = its_base;
    digits.remove_prefix(2);
    break;
  }
  uint64_t number = 0;
  return ParsesWhole(digits, number, base) ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<std::string> NumberIn(absl::string_view text) {
  if (text.empty() || !absl::StrContains("0123456789+-.", text[0])) return std::nullopt;
  const std::string bare = absl::StrReplaceAll(text, {{"_", ""}});
  absl::string_view digits = bare;
  const char* sign =
      !absl::ConsumePrefix(&digits, "+") && absl::ConsumePrefix(&digits, "-") ? "-" : "";
  if (const std::optional<uint64_t> whole = WholeNumberIn(digits))
    return absl::StrCat(sign, *whole);
  double real = 0;
  if (digits.empty() || (!absl::ascii_isdigit(digits[0]) && digits[0] != '.') ||
      !ParsesWhole(digits, real, std::chars_format::general)) {
    return std::nullopt;
  }
  // Room for the largest double, and for the smallest.
  std::array<char, 400> shortest{};
  char* end = std::to_chars(shortest.begin(), shortest.end(), real, std::chars_format::fixed).ptr;
  return sign + std::string(shortest.data(), end);
}

std::optional<bool> TruthIn(absl::string_view text) {
  for (const absl::string_view word :
       {"true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"}) {
    if (text == word) return true;
  }
  for (const absl::string_view word :
       {"false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"}) {
    if (text == word) return false;
  }
  return std::nullopt;
}

std::optional<std::string> NumberOrTruthIn(absl::string_view text) {
  if (const std::optional<bool> truth = TruthIn(text)) return *truth ? "true" : "false";
  return NumberIn(text);
}

}  // namespace plimsoll::kube
