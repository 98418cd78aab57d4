#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/cel/functions.h"
#include "estimator_core/cel/utf8.h"

namespace plimsoll::internal::cel {
namespace {

Value Unchanged(const Call& c) { return c[0]; }

Value OutOfRange() { return Value::Error("the number is out of range"); }

Value CannotConvert(absl::string_view text, absl::string_view type) {
  return Value::Error(absl::StrCat("cannot convert ", Excerpt(text), " to ", type));
}

// Abseil's readers of numbers allow spaces around them, and Go's do not.
bool IsPadded(absl::string_view text) { return absl::StripAsciiWhitespace(text) != text; }

Value IntOfText(const Call& c) {
  const absl::string_view text = c[0].text();
  int64_t number = 0;
  return !IsPadded(text) && absl::SimpleAtoi(text, &number) ? Value::Int(number)
                                                            : CannotConvert(text, "int");
}

Value UintOfText(const Call& c) {
  const absl::string_view text = c[0].text();
  uint64_t number = 0;
  return !IsPadded(text) && !absl::StartsWith(text, "+") && absl::SimpleAtoi(text, &number)
             ? Value::Uint(number)
             : CannotConvert(text, "uint");
}

Value DoubleOfText(const Call& c) {
  const std::string text = absl::AsciiStrToLower(c[0].text());
  if (absl::StrContains(text, "0x")) return Value::NotModelled("double() of hexadecimal text");
  double number = 0;
  const bool is_read = !IsPadded(text) && absl::SimpleAtod(text, &number) &&
                       (std::isfinite(number) || text == "nan" || absl::StrContains(text, "inf"));
  return is_read ? Value::Double(number) : CannotConvert(c[0].text(), "double");
}

Value BoolOfText(const Call& c) {
  for (const char* spelling : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (c[0].text() == spelling) return Value::Bool(true);
  }
  for (const char* spelling : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (c[0].text() == spelling) return Value::Bool(false);
  }
  return CannotConvert(c[0].text(), "bool");
}

Value IntOfDouble(const Call& c) {
  const double number = c[0].as_double();
  return std::abs(number) < 0x1p63 ? Value::Int(static_cast<int64_t>(number)) : OutOfRange();
}

Value UintOfDouble(const Call& c) {
  const double number = c[0].as_double();
  return number >= 0 && number < 0x1p64 ? Value::Uint(static_cast<uint64_t>(number)) : OutOfRange();
}

// As Go's %g writes it.
Value TextOfDouble(const Call& c) {
  const double number = c[0].as_double();
  if (std::isnan(number)) return Value::String("NaN");
  if (std::isinf(number)) return Value::String(number > 0 ? "+Inf" : "-Inf");
  const bool is_plain = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e6);
  std::array<char, 32> text;
  char* end = std::to_chars(text.begin(), text.end(), number,
                            is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  return Value::String(std::string(text.begin(), end));
}

Value TextOfBytes(const Call& c) {
  return IsUtf8(c[0].text()) ? Value::String(c[0].text()) : CannotConvert(c[0].text(), "string");
}

Value ValueOfOptional(const Call& c) {
  return c[0].items().empty() ? Value::Error("the optional has no value") : c[0].items()[0];
}

}  // namespace

std::vector<Overload> Conversions() {
  return {
      {"dyn A dyn", Unchanged},
      {"type A type", [](const Call& c) { return Value::TypeNamed(c[0].type_name()); }},
      {"bool bool bool", Unchanged},
      {"bool string bool", BoolOfText},
      {"int int int", Unchanged},
      {"int uint int",
       [](const Call& c) { return c[0].as_int() < 0 ? OutOfRange() : Value::Int(c[0].as_int()); }},
      {"int double int", IntOfDouble},
      {"int string int", IntOfText},
      {"uint uint uint", Unchanged},
      {"uint int uint",
       [](const Call& c) { return c[0].as_int() < 0 ? OutOfRange() : Value::Uint(c[0].as_int()); }},
      {"uint double uint", UintOfDouble},
      {"uint string uint", UintOfText},
      {"double double double", Unchanged},
      {"double int double",
       [](const Call& c) { return Value::Double(static_cast<double>(c[0].as_int())); }},
      {"double uint double",
       [](const Call& c) { return Value::Double(static_cast<double>(c[0].as_uint())); }},
      {"double string double", DoubleOfText},
      {"string string string", Unchanged},
      {"string bool string",
       [](const Call& c) { return Value::String(c[0].as_bool() ? "true" : "false"); }},
      {"string int string",
       [](const Call& c) { return Value::String(absl::StrCat(c[0].as_int())); }},
      {"string uint string",
       [](const Call& c) { return Value::String(absl::StrCat(c[0].as_uint())); }},
      {"string double string", TextOfDouble},
      {"string bytes string", TextOfBytes, Price::kScanFirst},
      {"bytes bytes bytes", Unchanged},
      {"bytes string bytes", [](const Call& c) { return Value::Bytes(c[0].text()); },
       Price::kScanFirst},
      {"optional.of A optional_type(A)", [](const Call& c) { return Value::Some(c[0]); }},
      {"optional.none optional_type(dyn)", [](const Call&) { return Value::None(); }},
      {".hasValue optional_type(A) bool",
       [](const Call& c) { return Value::Bool(!c[0].items().empty()); }},
      {".value optional_type(A) A", ValueOfOptional},
  };
}

}  // namespace plimsoll::internal::cel
