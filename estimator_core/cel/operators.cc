#include <functional>
#include <limits>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/cel/functions.h"

namespace plimsoll::internal::cel {
namespace {

absl::int128 Widened(const Value& whole) {
  return whole.is(Kind::kInt) ? absl::int128(whole.as_int()) : absl::int128(whole.as_uint());
}

Value Narrowed(Kind kind, absl::int128 wide) {
  const auto bits = static_cast<uint64_t>(wide);
  Value value = kind == Kind::kInt ? Value::Int(static_cast<int64_t>(bits)) : Value::Uint(bits);
  return Widened(value) == wide ? value : Value::Error("integer overflow");
}

template <typename Operation>
Value Arithmetic(const Value& a, const Value& b) {
  if (a.is(Kind::kDouble)) return Value::Double(Operation()(a.as_double(), b.as_double()));
  return Narrowed(a.kind(), Operation()(Widened(a), Widened(b)));
}

Value Multiply(const Call& c) {
  // The product of two uints can be too large even for 128 bits with a sign.
  if (c[0].is(Kind::kUint) && absl::Uint128High64(absl::uint128(c[0].as_uint()) * c[1].as_uint()))
    return Value::Error("integer overflow");
  return Arithmetic<std::multiplies<>>(c[0], c[1]);
}

Value Divide(const Call& c) {
  if (!c[1].is(Kind::kDouble) && c[1].as_uint() == 0) return Value::Error("division by zero");
  return Arithmetic<std::divides<>>(c[0], c[1]);
}

// Fails wherever the division would.
Value Remainder(const Call& c) {
  const Value quotient = Divide(c);
  return quotient.failed() ? quotient : Narrowed(c[0].kind(), Widened(c[0]) % Widened(c[1]));
}

template <bool (*kHolds)(std::partial_ordering)>
Value Ordered(const Call& c) {
  const std::partial_ordering order = Compare(c[0], c[1]);
  if (order == std::partial_ordering::unordered) return Value::Error("NaN has no order");
  return Value::Bool(kHolds(order));
}

bool IsBelow(std::partial_ordering order) { return std::is_lt(order); }
bool IsAtMost(std::partial_ordering order) { return std::is_lteq(order); }
bool IsAbove(std::partial_ordering order) { return std::is_gt(order); }
bool IsAtLeast(std::partial_ordering order) { return std::is_gteq(order); }

// True even where `==` is an error.
Value Unequal(const Call& c) {
  const Value equal = Equal(c[0], c[1]);
  return equal.is(Kind::kNotModelled) ? equal : Value::Bool(!equal.is_true());
}

Value Concatenate(const Call& c) {
  if (c[0].is_text()) {
    const std::string text = absl::StrCat(c[0].text(), c[1].text());
    return c[0].is(Kind::kString) ? Value::String(text) : Value::Bytes(text);
  }
  std::vector<Value> items = c[0].items();
  items.insert(items.end(), c[1].items().begin(), c[1].items().end());
  return Value::List(std::move(items));
}

}  // namespace

Value Sum(const Value& a, const Value& b) { return Arithmetic<std::plus<>>(a, b); }

std::vector<Overload> Operators() {
  std::vector<Overload> all = {
      {"! bool bool", [](const Call& c) { return Value::Bool(!c[0].as_bool()); }},
      {"- int int", [](const Call& c) { return Narrowed(Kind::kInt, -Widened(c[0])); }},
      {"- double double", [](const Call& c) { return Value::Double(-c[0].as_double()); }},
      {"== A A bool", [](const Call& c) { return Equal(c[0], c[1]); }, Price::kScanShorter},
      {"!= A A bool", Unequal, Price::kScanShorter},
      {"% int int int", Remainder},
      {"% uint uint uint", Remainder},
      {"+ string string string", Concatenate, Price::kScanBoth},
      {"+ bytes bytes bytes", Concatenate, Price::kScanBoth},
      {"+ list(A) list(A) list(A)", Concatenate},
  };
  const auto add_ordering = [&](absl::string_view a, absl::string_view b) {
    const std::string types = absl::StrCat(" ", a, " ", b, " bool");
    all.emplace_back("<" + types, Ordered<IsBelow>, Price::kScanShorter);
    all.emplace_back("<=" + types, Ordered<IsAtMost>, Price::kScanShorter);
    all.emplace_back(">" + types, Ordered<IsAbove>, Price::kScanShorter);
    all.emplace_back(">=" + types, Ordered<IsAtLeast>, Price::kScanShorter);
  };
  for (const char* number : {"int", "uint", "double"}) {
    const std::string types = absl::StrCat(" ", number, " ", number, " ", number);
    all.emplace_back("+" + types, [](const Call& c) { return Sum(c[0], c[1]); });
    all.emplace_back("-" + types,
                     [](const Call& c) { return Arithmetic<std::minus<>>(c[0], c[1]); });
    all.emplace_back("*" + types, Multiply);
    all.emplace_back("/" + types, Divide);
    for (const char* other : {"int", "uint", "double"}) add_ordering(number, other);
  }
  for (const char* type : {"bool", "string", "bytes"}) add_ordering(type, type);
  return all;
}

}  // namespace plimsoll::internal::cel
