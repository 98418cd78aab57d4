#include "estimator_core/cel/value.h"

#include <array>
#include <bit>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace plimsoll::internal::cel {
namespace {

bool IsNumber(const Value& value) {
  return value.is(Kind::kInt) || value.is(Kind::kUint) || value.is(Kind::kDouble);
}

double ToDouble(const Value& number) {
  if (number.is(Kind::kDouble)) return number.as_double();
  return number.is(Kind::kInt) ? static_cast<double>(number.as_int())
                               : static_cast<double>(number.as_uint());
}

// The same text for equal keys, and empty for what can be no key.
std::string KeyText(const Value& key) {
  if (key.is(Kind::kString)) return absl::StrCat("s", key.text());
  if (key.is(Kind::kBool)) return key.as_bool() ? "t" : "f";
  if (key.is(Kind::kUint)) return absl::StrCat(key.as_uint());
  if (const std::optional<int64_t> whole = WholeNumber(key)) return absl::StrCat(*whole);
  if (key.is(Kind::kDouble) && key.as_double() >= 0x1p63 && key.as_double() < 0x1p64)
    return absl::StrCat(static_cast<uint64_t>(key.as_double()));
  return "";
}

class StoredMap final : public Map {
 public:
  // False if the key is there already.
  bool Add(Value key, const Value& value) {
    weight_ += key.weight() + value.weight();
    keys_.push_back(std::move(key));
    return values_.emplace(KeyText(keys_.back()), value).second;
  }

  std::optional<Value> Find(const Value& key) const override {
    const auto found = values_.find(KeyText(key));
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }
  std::vector<Value> Keys() const override { return keys_; }
  uint64_t Weight() const override { return weight_; }

 private:
  std::vector<Value> keys_;
  absl::flat_hash_map<std::string, Value> values_;
  uint64_t weight_ = 0;
};

// Inside a list or map, Kubernetes passes over a pair whose comparison is an error.
bool EndsComparison(const Value& equal) { return !equal.is_true() && !equal.is(Kind::kError); }

Value EqualLists(const std::vector<Value>& a, const std::vector<Value>& b) {
  if (a.size() != b.size()) return Value::Bool(false);
  for (size_t i = 0; i < a.size(); ++i) {
    if (Value equal = Equal(a[i], b[i]); EndsComparison(equal)) return equal;
  }
  return Value::Bool(true);
}

Value EqualMaps(const Map& a, const Map& b) {
  const std::vector<Value> keys = a.Keys();
  if (keys.size() != b.Keys().size()) return Value::Bool(false);
  for (const Value& key : keys) {
    const std::optional<Value> other = b.Find(key);
    if (!other) return Value::Bool(false);
    if (Value equal = Equal(*a.Find(key), *other); EndsComparison(equal)) return equal;
  }
  return Value::Bool(true);
}

}  // namespace

absl::string_view NameOf(Kind kind) {
  static constexpr std::array kNames = {
      "null_type", "bool",          "int",  "uint",   "double", "string",  "bytes", "list",
      "map",       "optional_type", "type", "opaque", "error",  "unknown", "dyn",   "parameter"};
  return kNames[static_cast<size_t>(kind)];
}

Value Value::Double(double value) { return {Kind::kDouble, std::bit_cast<uint64_t>(value)}; }
double Value::as_double() const { return std::bit_cast<double>(bits_); }

Value Value::Text(Kind kind, absl::string_view text) {
  return {kind, text.size(), std::make_shared<const std::string>(text)};
}

Value Value::Items(Kind kind, std::vector<Value> items) {
  uint64_t weight = 0;
  for (const Value& item : items) weight += item.weight();
  return {kind, weight, std::make_shared<const std::vector<Value>>(std::move(items))};
}

Value Value::List(std::vector<Value> items) { return Items(Kind::kList, std::move(items)); }
Value Value::Some(Value value) { return Items(Kind::kOptional, {std::move(value)}); }
Value Value::None() { return Items(Kind::kOptional, {}); }

Value Value::OfMap(std::shared_ptr<const Map> map) {
  const uint64_t weight = map->Weight();
  return {Kind::kMap, weight, std::move(map)};
}

Value Value::OfOpaque(std::shared_ptr<const Opaque> opaque) {
  const uint64_t weight = opaque->Weight();
  return {Kind::kOpaque, weight, std::move(opaque)};
}

absl::string_view Value::type_name() const {
  return is(Kind::kOpaque) ? opaque().TypeName() : NameOf(kind_);
}

Value MapOf(std::vector<std::pair<Value, Value>> entries, const Value& on_repeat) {
  auto map = std::make_shared<StoredMap>();
  for (auto& [key, value] : entries) {
    if (key.is(Kind::kDouble) || KeyText(key).empty())
      return Value::NotModelled(absl::StrCat("a map key of type ", key.type_name()));
    if (!map->Add(std::move(key), value)) return on_repeat;
  }
  return Value::OfMap(std::move(map));
}

std::optional<int64_t> WholeNumber(const Value& value) {
  if (value.is(Kind::kInt) || (value.is(Kind::kUint) && value.as_int() >= 0)) return value.as_int();
  if (!value.is(Kind::kDouble)) return std::nullopt;
  const double number = value.as_double();
  if (number != std::trunc(number) || std::abs(number) >= 0x1p63) return std::nullopt;
  return static_cast<int64_t>(number);
}

Value Equal(const Value& a, const Value& b) {
  if (a.failed()) return a;
  if (b.failed()) return b;
  if (a.is(Kind::kOpaque) && !b.is(Kind::kNull)) {
    if (a.type_name() == b.type_name()) return Value::Bool(a.opaque().Equals(b.opaque()));
    return Value::Error(absl::StrCat("cannot compare ", a.type_name(), " with ", b.type_name()));
  }
  if (a.kind() != b.kind()) return Value::Bool(std::is_eq(Compare(a, b)));
  switch (a.kind()) {
    case Kind::kNull:
      return Value::Bool(true);
    case Kind::kType:
      return Value::Bool(a.text() == b.text());
    case Kind::kOptional:
      if (a.items().empty() || b.items().empty())
        return Value::Bool(a.items().size() == b.items().size());
      return Equal(a.items()[0], b.items()[0]);
    case Kind::kList:
      return EqualLists(a.items(), b.items());
    case Kind::kMap:
      return EqualMaps(a.map(), b.map());
    default:
      return Value::Bool(std::is_eq(Compare(a, b)));
  }
}

std::partial_ordering Compare(const Value& a, const Value& b) {
  if (IsNumber(a) && IsNumber(b)) {
    if (a.is(Kind::kDouble) || b.is(Kind::kDouble)) return ToDouble(a) <=> ToDouble(b);
    const auto rank = [](const Value& number) {
      return std::pair(number.is(Kind::kUint) || number.as_int() >= 0, number.as_uint());
    };
    return rank(a) <=> rank(b);
  }
  if (a.kind() != b.kind()) return std::partial_ordering::unordered;
  if (a.is(Kind::kBool)) return a.as_bool() <=> b.as_bool();
  return a.is_text() ? a.text().compare(b.text()) <=> 0 : std::partial_ordering::unordered;
}

}  // namespace plimsoll::internal::cel
