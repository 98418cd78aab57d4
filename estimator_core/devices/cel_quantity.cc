#include "estimator_core/devices/cel_quantity.h"

#include <algorithm>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"

namespace plimsoll::internal {
namespace {

struct QuantityValue final : cel::Opaque {
  QuantityValue(Quantity value, bool plain) : amount(value), is_plain(plain) {}

  absl::string_view TypeName() const override { return "Quantity"; }
  bool Equals(const Opaque& other) const override {
    return amount == static_cast<const QuantityValue&>(other).amount;
  }

  Quantity amount;
  // Kubernetes takes a whole quantity for an integer only if it holds it as one, which hangs on the
  // spelling: 1000m and 1.5Gi are not. This is set where it surely does.
  bool is_plain;
};

const QuantityValue& QuantityIn(const cel::Value& value) {
  return static_cast<const QuantityValue&>(value.opaque());
}

bool IsWithin(Quantity amount, int64_t units) {
  return amount < Quantity::FromUnits(units) && amount > Quantity::FromUnits(-units);
}

// Even with a binary suffix, Kubernetes holds a whole number of this size as an integer.
bool IsSmallAndWhole(Quantity amount) {
  return amount.millis() % 1000 == 0 && IsWithin(amount, 100'000'000'000'000);
}

cel::Value MakeQuantity(Quantity amount, bool is_plain) {
  if (!IsWithin(amount, std::numeric_limits<int64_t>::max()))
    return cel::Value::NotModelled("a quantity of 2^63 - 1 or more");
  return cel::Value::OfOpaque(std::make_shared<QuantityValue>(amount, is_plain));
}

cel::Value ReadQuantity(absl::string_view text) {
  const absl::StatusOr<Quantity> amount = Quantity::Parse(text);
  const size_t end = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  const absl::string_view number = text.substr(0, end);
  const absl::string_view suffix = text.substr(end);
  if (!amount.ok()) {
    // Kubernetes reads some texts without a digit, such as "+" and "Gi", as zero.
    if (!text.empty() && Quantity::Parse(absl::StrCat(number, "0", suffix)).ok())
      return cel::Value::NotModelled(absl::StrCat("the quantity ", Quoted(text)));
    return cel::Value::Error(amount.status().message());
  }
  const size_t point = std::min(number.find('.'), number.size());
  std::string fraction(number.substr(std::min(point + 1, number.size())));
  const bool shrinks = suffix.find_first_of("mun-") != absl::string_view::npos;
  if (shrinks || fraction.size() > 3) {
    // Kubernetes keeps billionths. Reading a million times the value shows whether any were lost.
    fraction.append(6, '0').insert(6, ".");
    const auto scaled = Quantity::Parse(absl::StrCat(number.substr(0, point), fraction, suffix));
    if (!scaled.ok() || scaled->millis() != amount->millis() * 1'000'000)
      return cel::Value::NotModelled(absl::StrCat("the precision of ", Quoted(text)));
  }
  const bool is_short = absl::EndsWith(suffix, "i")
                            ? IsSmallAndWhole(*amount) && suffix != "Pi" && suffix != "Ei"
                            : number.size() <= 18;
  return MakeQuantity(*amount, is_short && !shrinks && point == number.size());
}

cel::Value IsQuantity(const cel::Call& c) {
  if (Quantity::Parse(c[0].text()).ok()) return cel::Value::Bool(true);
  const cel::Value failure = ReadQuantity(c[0].text());
  return failure.is(cel::Kind::kError) ? cel::Value::Bool(false) : failure;
}

cel::Value IsInteger(const cel::Call& c) {
  const QuantityValue& quantity = QuantityIn(c[0]);
  if (quantity.is_plain || quantity.amount.millis() % 1000 != 0)
    return cel::Value::Bool(quantity.is_plain);
  return cel::Value::NotModelled("whether a quantity with such a spelling is an integer");
}

cel::Value AsInteger(const cel::Call& c) {
  cel::Value is_integer = IsInteger(c);
  if (is_integer.failed()) return is_integer;
  if (!is_integer.as_bool()) return cel::Value::Error("the quantity is not an integer");
  return cel::Value::Int(static_cast<int64_t>(QuantityIn(c[0]).amount.millis() / 1000));
}

cel::Value AsFloat(const cel::Call& c) {
  const absl::int128 millis = QuantityIn(c[0]).amount.millis();
  return cel::Value::Double(millis % 1000 == 0 ? static_cast<double>(millis / 1000)
                                               : static_cast<double>(millis) / 1000);
}

template <int kSign>
cel::Value AddQuantity(const cel::Call& c) {
  const QuantityValue& a = QuantityIn(c[0]);
  const QuantityValue b = c[1].is(cel::Kind::kInt)
                              ? QuantityValue(Quantity::FromUnits(c[1].as_int()), true)
                              : QuantityIn(c[1]);
  if (cel::Value operand = MakeQuantity(b.amount, true); operand.failed()) return operand;
  return MakeQuantity(a.amount + b.amount * kSign, a.is_plain && b.is_plain);
}

int SignOf(Quantity amount) { return amount.negative() ? -1 : static_cast<int>(amount.positive()); }

cel::Value QuantitySign(const cel::Call& c) {
  return cel::Value::Int(SignOf(QuantityIn(c[0]).amount));
}

int CompareQuantities(const cel::Call& c) {
  return SignOf(QuantityIn(c[0]).amount - QuantityIn(c[1]).amount);
}

}  // namespace

cel::Value CelQuantity(Quantity quantity) {
  return MakeQuantity(quantity, IsSmallAndWhole(quantity));
}

std::vector<cel::Overload> CelQuantityFunctions() {
  using cel::Call;
  using cel::Value;
  return {
      {"quantity string Quantity", [](const Call& c) { return ReadQuantity(c[0].text()); },
       cel::Price::kScanFirst},
      {"isQuantity string bool", IsQuantity, cel::Price::kScanFirst},
      // Kubernetes declares the first form and documents the second.
      {"sign Quantity int", QuantitySign},
      {".sign Quantity int", QuantitySign},
      {".isInteger Quantity bool", IsInteger},
      {".asInteger Quantity int", AsInteger},
      {".asApproximateFloat Quantity double", AsFloat},
      {".add Quantity Quantity Quantity", AddQuantity<1>},
      {".add Quantity int Quantity", AddQuantity<1>},
      {".sub Quantity Quantity Quantity", AddQuantity<-1>},
      {".sub Quantity int Quantity", AddQuantity<-1>},
      {".compareTo Quantity Quantity int",
       [](const Call& c) { return Value::Int(CompareQuantities(c)); }},
      {".isLessThan Quantity Quantity bool",
       [](const Call& c) { return Value::Bool(CompareQuantities(c) < 0); }},
      {".isGreaterThan Quantity Quantity bool",
       [](const Call& c) { return Value::Bool(CompareQuantities(c) > 0); }},
  };
}

}  // namespace plimsoll::internal
