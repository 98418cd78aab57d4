// Positions in strings count code points.

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/cel/functions.h"
#include "estimator_core/cel/pattern.h"
#include "estimator_core/cel/utf8.h"

namespace plimsoll::internal::cel {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

std::optional<size_t> OffsetIn(absl::string_view text, const Value& position) {
  if (position.as_int() < 0 || position.as_int() > CountCodePoints(text)) return std::nullopt;
  return OffsetOfCodePoint(text, position.as_int());
}

Value BadPosition() { return Value::Error("the position is outside the string"); }

// The worst case of looking for the second argument in the first.
bool PayForSearch(const Call& c) {
  return c.meter.AddWork(c[0].text().size() * (c[1].text().size() / 16));
}

// An optional last argument. Absent or negative means no limit.
uint64_t LimitAt(const Call& c, size_t i) { return i < c.size() ? c[i].as_uint() : kNowhere; }

Value CodePointAt(const Call& c) {
  const std::optional<size_t> offset = OffsetIn(c[0].text(), c[1]);
  if (!offset) return BadPosition();
  const absl::string_view rest = c[0].text().substr(*offset);
  return Value::String(rest.substr(0, OffsetOfCodePoint(rest, 1)));
}

Value Substring(const Call& c) {
  const absl::string_view text = c[0].text();
  const std::optional<size_t> from = OffsetIn(text, c[1]);
  const std::optional<size_t> to = c.size() > 2 ? OffsetIn(text, c[2]) : text.size();
  if (!from || !to || *from > *to) return BadPosition();
  return Value::String(text.substr(*from, *to - *from));
}

template <bool kLast>
Value PositionInText(const Call& c) {
  const absl::string_view text = c[0].text();
  std::optional<size_t> from = kLast ? text.size() : 0;
  if (c.size() > 2) {
    if (c[2].as_int() < 0) return BadPosition();
    from = OffsetIn(text, c[2]);
    // An error in some releases of Kubernetes, and -1 in others.
    if (!from) return Value::NotModelled("a search that starts beyond the end of a string");
  }
  if (!PayForSearch(c)) return {};
  const size_t found = kLast ? text.rfind(c[1].text(), *from) : text.find(c[1].text(), *from);
  return Value::Int(found == kNowhere ? -1 : CountCodePoints(text.substr(0, found)));
}

// Where `needle` is next found, at `from` or later. An empty one is between each two code points.
size_t NextCut(absl::string_view text, absl::string_view needle, size_t from) {
  if (!needle.empty()) return text.find(needle, from);
  return from == text.size() ? kNowhere : from + OffsetOfCodePoint(text.substr(from), 1);
}

Value Replace(const Call& c) {
  const absl::string_view text = c[0].text();
  const absl::string_view needle = c[1].text();
  if (!PayForSearch(c)) return {};
  std::string result;
  size_t from = 0;
  size_t cut = text.find(needle);
  for (uint64_t left = LimitAt(c, 3); left > 0 && cut != kNowhere; --left) {
    if (!c.meter.AddWork(c[2].weight())) return {};
    absl::StrAppend(&result, text.substr(from, cut - from), c[2].text());
    from = cut + needle.size();
    cut = NextCut(text, needle, from);
  }
  absl::StrAppend(&result, text.substr(from));
  return Value::String(result);
}

Value Split(const Call& c) {
  const absl::string_view text = c[0].text();
  const absl::string_view needle = c[1].text();
  if (!PayForSearch(c)) return {};
  std::vector<Value> parts;
  size_t from = 0;
  for (uint64_t left = LimitAt(c, 2); left > 0; --left) {
    if (needle.empty() && from == text.size()) break;
    const size_t cut = left == 1 ? kNowhere : NextCut(text, needle, from);
    parts.push_back(Value::String(text.substr(from, cut - from)));
    if (!c.meter.AddWork(parts.back().weight()) || cut == kNowhere) break;
    from = cut + needle.size();
  }
  return Value::List(std::move(parts));
}

Value JoinTexts(const Call& c) {
  std::string result;
  absl::string_view separator;
  for (const Value& item : c[0].items()) {
    if (!item.is(Kind::kString)) return Value::Error("join() takes only strings");
    if (!c.meter.AddWork(separator.size())) return {};
    absl::StrAppend(&result, separator, item.text());
    if (c.size() > 1) separator = c[1].text();
  }
  return Value::String(result);
}

Value Trim(const Call& c) {
  static constexpr std::array kWideSpaces = {"\u0085", "\u00A0", "\u1680", "\u2000", "\u2001",
                                             "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
                                             "\u2007", "\u2008", "\u2009", "\u200A", "\u2028",
                                             "\u2029", "\u202F", "\u205F", "\u3000"};
  absl::string_view text = c[0].text();
  for (size_t before = kNowhere; text.size() != before && c.meter.AddWork(64);) {
    before = text.size();
    text = absl::StripAsciiWhitespace(text);
    for (const char* space : kWideSpaces)
      text = absl::StripSuffix(absl::StripPrefix(text, space), space);
  }
  return Value::String(text);
}

Value Quote(const Call& c) {
  std::string result = "\"";
  for (const char byte : c[0].text()) {
    const size_t i = absl::string_view("\a\b\f\n\r\t\v\\\"").find(byte);
    if (i != kNowhere) result += '\\';
    result += i == kNowhere ? byte : "abfnrtv\\\""[i];
  }
  return Value::String(result + '"');
}

Value Matches(const Call& c) {
  return Value::Bool(c.pattern->Find(c[0].text(), 0, c.meter).has_value());
}

Value FindFirst(const Call& c) {
  return Value::String(c.pattern->Find(c[0].text(), 0, c.meter).value_or(""));
}

Value FindAll(const Call& c) {
  const absl::string_view text = c[0].text();
  std::vector<Value> found;
  size_t last_end = kNowhere;
  for (size_t from = 0; from != kNowhere && found.size() < LimitAt(c, 2);) {
    const std::optional<absl::string_view> match = c.pattern->Find(text, from, c.meter);
    if (!match) break;
    const size_t end = match->data() - text.data() + match->size();
    // An empty match right after another match does not count.
    if (end != last_end) found.push_back(Value::String(*match));
    c.meter.AddWork(Value::kAllocationWeight);
    last_end = end;
    from = match->empty() ? NextCut(text, "", end) : end;
  }
  return Value::List(std::move(found));
}

Value CountText(const Call& c) { return Value::Int(CountCodePoints(c[0].text())); }

}  // namespace

std::vector<Overload> StringFunctions() {
  return {
      {"size string int", CountText},
      {".size string int", CountText},
      {".contains string string bool",
       [](const Call& c) { return Value::Bool(absl::StrContains(c[0].text(), c[1].text())); },
       Price::kProductOfScans},
      {".startsWith string string bool",
       [](const Call& c) { return Value::Bool(absl::StartsWith(c[0].text(), c[1].text())); },
       Price::kScanFirst},
      {".endsWith string string bool",
       [](const Call& c) { return Value::Bool(absl::EndsWith(c[0].text(), c[1].text())); },
       Price::kScanFirst},
      {".lowerAscii string string",
       [](const Call& c) { return Value::String(absl::AsciiStrToLower(c[0].text())); },
       Price::kScanFirst},
      {".upperAscii string string",
       [](const Call& c) { return Value::String(absl::AsciiStrToUpper(c[0].text())); },
       Price::kScanFirst},
      {".charAt string int string", CodePointAt},
      {".indexOf string string int", PositionInText<false>, Price::kScanFirst},
      {".indexOf string string int int", PositionInText<false>, Price::kScanFirst},
      {".lastIndexOf string string int", PositionInText<true>, Price::kScanFirst},
      {".lastIndexOf string string int int", PositionInText<true>, Price::kScanFirst},
      {".substring string int string", Substring, Price::kScanFirst},
      {".substring string int int string", Substring, Price::kScanFirst},
      {".replace string string string string", Replace, Price::kScanFirstTwice},
      {".replace string string string int string", Replace, Price::kScanFirstTwice},
      {".split string string list(string)", Split, Price::kScanFirstTwice},
      {".split string string int list(string)", Split, Price::kScanFirstTwice},
      {".join list(string) string", JoinTexts, Price::kScanResultTwice},
      {".join list(string) string string", JoinTexts, Price::kScanResultTwice},
      {".trim string string", Trim, Price::kScanFirst},
      {"strings.quote string string", Quote, Price::kScanFirst},
      {"matches string string bool", Matches, Price::kPattern},
      {".matches string string bool", Matches, Price::kPattern},
      {".find string string string", FindFirst, Price::kPattern},
      {".findAll string string list(string)", FindAll, Price::kPattern},
      {".findAll string string int list(string)", FindAll, Price::kPattern},
  };
}

}  // namespace plimsoll::internal::cel
