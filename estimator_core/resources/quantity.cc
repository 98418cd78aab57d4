#include "estimator_core/resources/quantity.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll {
namespace {

absl::int128 MaxMillis() { return absl::int128(kMaxAmount) * 1000; }

// A suffix multiplies by 10^decimal * 2^binary.
struct Scale {
  int32_t decimal = 0;
  int binary = 0;
};

absl::string_view ConsumeDigits(absl::string_view& text) {
  const absl::string_view digits = text.substr(
      0, std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// True for a minus.
bool ConsumeSign(absl::string_view& text) {
  return !absl::ConsumePrefix(&text, "+") && absl::ConsumePrefix(&text, "-");
}

std::optional<Scale> ParseSuffix(absl::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    if (const size_t i = absl::string_view("num").find(suffix[0]); i != absl::string_view::npos) {
      return Scale{.decimal = 3 * static_cast<int>(i) - 9};
    }
    const size_t i = absl::string_view("kMGTPE").find(suffix[0]);
    if (i == absl::string_view::npos) return std::nullopt;
    return Scale{.decimal = 3 * static_cast<int>(i) + 3};
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const size_t i = absl::string_view("KMGTPE").find(suffix[0]);
    if (i == absl::string_view::npos) return std::nullopt;
    return Scale{.binary = 10 * static_cast<int>(i) + 10};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  suffix.remove_prefix(1);
  const bool negative = ConsumeSign(suffix);
  int32_t exponent = 0;
  if (!absl::SimpleAtoi(ConsumeDigits(suffix), &exponent) || !suffix.empty()) return std::nullopt;
  return Scale{.decimal = negative ? -exponent : exponent};
}

// Long multiplication, so that any number of digits stays exact. Requires: exponent <= 60.
std::string TimesPowerOfTwo(std::string digits, int exponent) {
  uint64_t carry = 0;
  for (size_t i = digits.size(); i-- > 0;) {
    carry += static_cast<uint64_t>(digits[i] - '0') << exponent;
    digits[i] = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  return carry == 0 ? digits : absl::StrCat(carry, digits);
}

// digits * 10^exponent, rounded up. Stops growing soon after it passes MaxMillis().
absl::int128 TimesPowerOfTen(absl::string_view digits, int64_t exponent) {
  const auto whole_digits = static_cast<size_t>(std::clamp<int64_t>(
      static_cast<int64_t>(digits.size()) + exponent, 0, static_cast<int64_t>(digits.size())));
  absl::int128 value = 0;
  for (size_t i = 0; i < whole_digits && value <= MaxMillis(); ++i) {
    value = value * 10 + (digits[i] - '0');
  }
  for (; exponent > 0 && value != 0 && value <= MaxMillis(); --exponent) value *= 10;
  const bool has_remainder = digits.find_first_not_of('0', whole_digits) != absl::string_view::npos;
  return has_remainder ? value + 1 : value;
}

// For the slips that people make: "2GB", "2gi", "2 Gi".
std::string Suggestion(absl::string_view number, absl::string_view suffix) {
  const std::string unit = absl::AsciiStrToUpper(absl::StripAsciiWhitespace(suffix));
  if (number.empty() || unit.empty() || !absl::StrContains("KMGTPE", unit[0])) return "";
  const std::string rest = unit.substr(1);
  const std::string binary = absl::StrCat(number, unit.substr(0, 1), "i");
  if (rest == "I" || rest == "IB") return absl::StrCat("; did you mean ", binary, "?");
  if (!rest.empty() && rest != "B") return "";
  return absl::StrCat("; did you mean ", number, unit[0] == 'K' ? "k" : unit.substr(0, 1), " or ",
                      binary, "?");
}

}  // namespace

Quantity Quantity::FromMillis(absl::int128 millis) {
  Quantity quantity;
  quantity.millis_ = std::clamp(millis, -MaxMillis(), MaxMillis());
  return quantity;
}

absl::StatusOr<Quantity> Quantity::Parse(absl::string_view text) {
  absl::string_view suffix = text;
  const bool negative = ConsumeSign(suffix);
  const absl::string_view whole = ConsumeDigits(suffix);
  const absl::string_view fraction =
      absl::ConsumePrefix(&suffix, ".") ? ConsumeDigits(suffix) : absl::string_view();
  const std::optional<Scale> scale = ParseSuffix(suffix);
  if (!scale || (whole.empty() && fraction.empty())) {
    constexpr size_t kLongestWorthAHint = 32;
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(text), " is not a quantity such as 250m, 2 or 1.5Gi",
                     text.size() > kLongestWorthAHint
                         ? ""
                         : Suggestion(text.substr(0, text.size() - suffix.size()), suffix)));
  }
  // The usual case, such as "250m" or "4Gi", which cannot overflow.
  if (constexpr size_t kFewDigits = 12; fraction.empty() && whole.size() <= kFewDigits &&
                                        (scale->decimal == 0 || scale->decimal == -3)) {
    int64_t number = 0;
    for (const char digit : whole) number = number * 10 + (digit - '0');
    const absl::int128 millis = absl::int128(scale->decimal == 0 ? number * 1000 : number)
                                << scale->binary;
    return FromMillis(negative ? -millis : millis);
  }
  const absl::int128 millis =
      TimesPowerOfTen(TimesPowerOfTwo(absl::StrCat(whole, fraction), scale->binary),
                      int64_t{scale->decimal} + 3 - static_cast<int64_t>(fraction.size()));
  return FromMillis(negative ? -millis : millis);
}

}  // namespace plimsoll
