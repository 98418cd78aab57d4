#include "estimator_core/cel/lexer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "estimator_core/cel/utf8.h"

// Each Take function removes what it reads from the start of `rest`.
namespace plimsoll::internal::cel {
namespace {

char CharAt(absl::string_view text, size_t i) { return i < text.size() ? text[i] : '\0'; }

absl::string_view TakeWhile(absl::string_view& rest, bool (*belongs)(unsigned char)) {
  const absl::string_view taken =
      rest.substr(0, std::ranges::find_if_not(rest, belongs) - rest.begin());
  rest.remove_prefix(taken.size());
  return taken;
}

void TakeBlanks(absl::string_view& rest) {
  while (true) {
    TakeWhile(rest, [](unsigned char c) { return c != '\v' && absl::ascii_isspace(c); });
    if (!absl::StartsWith(rest, "//")) return;
    TakeWhile(rest, [](unsigned char c) { return c != '\n'; });
  }
}

std::optional<uint64_t> ReadDigits(absl::string_view digits, int base) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

// False if there is neither.
bool TakeFractionAndExponent(absl::string_view& rest) {
  const size_t size = rest.size();
  const auto take_digits_after = [&](size_t skipped) {
    if (!absl::ascii_isdigit(CharAt(rest, skipped))) return;
    rest.remove_prefix(skipped);
    TakeWhile(rest, absl::ascii_isdigit);
  };
  if (CharAt(rest, 0) == '.') take_digits_after(1);
  if (absl::StartsWithIgnoreCase(rest, "e"))
    take_digits_after(absl::StrContains("+-", CharAt(rest, 1)) ? 2 : 1);
  return rest.size() != size;
}

std::optional<Value> TakeNumber(absl::string_view& rest) {
  const absl::string_view start = rest;
  const bool is_hex = absl::ConsumePrefix(&rest, "0x");
  const absl::string_view digits =
      TakeWhile(rest, is_hex ? absl::ascii_isxdigit : absl::ascii_isdigit);
  if (!is_hex && TakeFractionAndExponent(rest)) {
    double number = 0;
    if (!absl::SimpleAtod(start.substr(0, start.size() - rest.size()), &number)) return {};
    return std::isinf(number) ? std::nullopt : std::optional(Value::Double(number));
  }
  const std::optional<uint64_t> number = ReadDigits(digits, is_hex ? 16 : 10);
  if (!number) return std::nullopt;
  if (absl::ConsumePrefix(&rest, "u") || absl::ConsumePrefix(&rest, "U"))
    return Value::Uint(*number);
  return Value::Int(static_cast<int64_t>(*number));
}

// Reads what follows a backslash, and adds its meaning to `text`.
bool TakeEscape(absl::string_view& rest, bool is_bytes, std::string& text) {
  const char first = CharAt(rest, 0);
  if (const size_t i = absl::string_view("abfnrtv\\?\"'`").find(first); i != std::string::npos) {
    text += "\a\b\f\n\r\t\v\\?\"'`"[i];
    rest.remove_prefix(1);
    return true;
  }
  const bool is_octal = first >= '0' && first <= '3';
  size_t size = 3;
  if (!is_octal) {
    const size_t i = absl::string_view(is_bytes ? "xX" : "xXuU").find(first);
    if (i == std::string::npos) return false;
    size = size_t{1} << std::max<size_t>(i, 1);
    rest.remove_prefix(1);
  }
  const std::optional<uint64_t> code = ReadDigits(rest.substr(0, size), is_octal ? 8 : 16);
  if (rest.size() < size || !code || !IsCodePoint(static_cast<uint32_t>(*code))) return false;
  rest.remove_prefix(size);
  if (is_bytes) {
    text += static_cast<char>(*code);
  } else {
    AppendUtf8(static_cast<uint32_t>(*code), text);
  }
  return true;
}

// `prefix` is in lower case. Requires: `rest` starts with a quote.
std::optional<Value> TakeText(absl::string_view& rest, absl::string_view prefix) {
  const bool is_bytes = absl::StartsWith(prefix, "b");
  const bool is_raw = absl::EndsWith(prefix, "r");
  const bool is_long = CharAt(rest, 1) == rest[0] && CharAt(rest, 2) == rest[0];
  const absl::string_view quote = rest.substr(0, is_long ? 3 : 1);
  rest.remove_prefix(quote.size());
  std::string text;
  while (!absl::ConsumePrefix(&rest, quote)) {
    if (rest.empty()) return std::nullopt;
    char next = rest[0];
    rest.remove_prefix(1);
    if (next == '\r') {
      absl::ConsumePrefix(&rest, "\n");
      next = '\n';
    }
    if (next == '\n' && !is_long) return std::nullopt;
    if (next != '\\' || is_raw) {
      text += next;
    } else if (!TakeEscape(rest, is_bytes, text)) {
      return std::nullopt;
    }
  }
  return is_bytes ? Value::Bytes(text) : Value::String(text);
}

std::optional<Token> LiteralToken(std::optional<Value> value) {
  if (!value) return std::nullopt;
  return Token{.type = Token::Type::kLiteral, .value = *std::move(value)};
}

bool StartsWithQuote(absl::string_view text) { return absl::StrContains("'\"", CharAt(text, 0)); }

std::optional<Token> TakeWord(absl::string_view& rest) {
  const absl::string_view word =
      TakeWhile(rest, [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; });
  const std::string prefix = absl::AsciiStrToLower(word);
  if (StartsWithQuote(rest) && (prefix == "r" || prefix == "b" || prefix == "br"))
    return LiteralToken(TakeText(rest, prefix));
  if (word == "true" || word == "false") return LiteralToken(Value::Bool(word == "true"));
  if (word == "null") return LiteralToken(Value());
  return Token{.type = word == "in" ? Token::Type::kSymbol : Token::Type::kName};
}

std::optional<Token> TakeToken(absl::string_view& rest) {
  if (absl::ascii_isdigit(CharAt(rest, rest[0] == '.' ? 1 : 0)))
    return LiteralToken(TakeNumber(rest));
  if (StartsWithQuote(rest)) return LiteralToken(TakeText(rest, ""));
  if (absl::ascii_isalpha(rest[0]) || rest[0] == '_') return TakeWord(rest);
  if (absl::ConsumePrefix(&rest, "`")) {
    const absl::string_view name = TakeWhile(rest, [](unsigned char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("_.-/ ", static_cast<char>(c));
    });
    if (name.empty() || !absl::ConsumePrefix(&rest, "`")) return std::nullopt;
    return Token{.type = Token::Type::kQuotedName};
  }
  for (const absl::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
    if (absl::ConsumePrefix(&rest, pair)) return Token{.type = Token::Type::kSymbol};
  }
  if (!absl::StrContains("()[]{}.,?:+-*/%!<>", rest[0])) return std::nullopt;
  rest.remove_prefix(1);
  return Token{.type = Token::Type::kSymbol};
}

}  // namespace

absl::Status SyntaxError(absl::string_view what, absl::string_view rest) {
  return absl::InvalidArgumentError(
      absl::StrCat(what, " at ", rest.empty() ? "the end" : Excerpt(rest)));
}

absl::StatusOr<std::vector<Token>> Tokenize(absl::string_view source) {
  if (!IsUtf8(source)) return absl::InvalidArgumentError("the expression is not UTF-8");
  std::vector<Token> tokens;
  absl::string_view rest = source;
  for (TakeBlanks(rest); !rest.empty(); TakeBlanks(rest)) {
    const absl::string_view start = rest;
    std::optional<Token> token = TakeToken(rest);
    if (!token) return SyntaxError("syntax error", start);
    token->text = start.substr(0, start.size() - rest.size());
    tokens.push_back(*std::move(token));
  }
  tokens.push_back({.text = rest});
  return tokens;
}

}  // namespace plimsoll::internal::cel
