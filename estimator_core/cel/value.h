#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

namespace plimsoll::internal::cel {

enum class Kind : uint8_t {
  kNull,
  kBool,
  kInt,
  kUint,
  kDouble,
  kString,
  kBytes,
  kList,
  kMap,
  kOptional,
  kType,
  kOpaque,
  // Evaluation failed, as it would in Kubernetes.
  kError,
  // Kubernetes may have a value here, but this library cannot tell which.
  kNotModelled,
  // Only in types: any kind, and a signature's placeholder for one type.
  kDyn,
  kParameter,
};

// As an expression spells it, such as "int" or "null_type".
absl::string_view NameOf(Kind kind);

class Map;
class Opaque;

// Immutable and cheap to copy. Failures are values too, since `&&` and `||` can drop them.
// Each accessor requires the kind that it is for.
class Value {
 public:
  Value() = default;

  static Value Bool(bool value) { return {Kind::kBool, value ? 1U : 0U}; }
  static Value Int(int64_t value) { return {Kind::kInt, static_cast<uint64_t>(value)}; }
  static Value Uint(uint64_t value) { return {Kind::kUint, value}; }
  static Value Double(double value);
  static Value String(absl::string_view text) { return Text(Kind::kString, text); }
  static Value Bytes(absl::string_view text) { return Text(Kind::kBytes, text); }
  static Value TypeNamed(absl::string_view name) { return Text(Kind::kType, name); }
  static Value Error(absl::string_view why) { return Text(Kind::kError, why); }
  static Value NotModelled(absl::string_view what) { return Text(Kind::kNotModelled, what); }
  static Value List(std::vector<Value> items);
  static Value Some(Value value);
  static Value None();
  static Value OfMap(std::shared_ptr<const Map> map);
  static Value OfOpaque(std::shared_ptr<const Opaque> opaque);

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool failed() const { return is(Kind::kError) || is(Kind::kNotModelled); }
  bool is_true() const { return is(Kind::kBool) && as_bool(); }
  bool is_text() const { return is(Kind::kString) || is(Kind::kBytes); }
  absl::string_view type_name() const;

  bool as_bool() const { return bits_ != 0; }
  int64_t as_int() const { return static_cast<int64_t>(bits_); }
  uint64_t as_uint() const { return bits_; }
  double as_double() const;
  // Of a string, bytes, a type or a failure.
  absl::string_view text() const { return Held<std::string>(); }
  // Of a list, or of an optional, which has at most one.
  const std::vector<Value>& items() const { return Held<std::vector<Value>>(); }
  const Map& map() const { return Held<Map>(); }
  const Opaque& opaque() const { return Held<Opaque>(); }

  // About how many bytes it would take if nothing in it were shared. O(1).
  uint64_t weight() const { return sizeof(Value) + (held_ ? kAllocationWeight + bits_ : 0); }
  static constexpr uint64_t kAllocationWeight = 64;

 private:
  Value(Kind kind, uint64_t bits, std::shared_ptr<const void> held = nullptr)
      : kind_(kind), bits_(bits), held_(std::move(held)) {}
  static Value Text(Kind kind, absl::string_view text);
  static Value Items(Kind kind, std::vector<Value> items);

  template <typename T>
  const T& Held() const {
    return *static_cast<const T*>(held_.get());
  }

  Kind kind_ = Kind::kNull;
  // A scalar, or else the weight of what is held.
  uint64_t bits_ = 0;
  std::shared_ptr<const void> held_;
};

// A map, or an object with its fields as keys. A host may work out entries as they are asked for.
class Map {
 public:
  virtual ~Map() = default;

  virtual std::optional<Value> Find(const Value& key) const = 0;
  // For `in`.
  virtual bool Contains(const Value& key) const { return Find(key).has_value(); }
  // For has(), which differs from `in` if the map has a default.
  virtual bool Has(const Value& key) const { return Contains(key); }
  virtual std::vector<Value> Keys() const = 0;
  // Of all its keys and values. The default suits a few dozen short entries.
  virtual uint64_t Weight() const { return 4096; }
};

// A value of one of the host's own types.
class Opaque {
 public:
  virtual ~Opaque() = default;

  virtual absl::string_view TypeName() const = 0;
  // Requires: `other` has the same type name.
  virtual bool Equals(const Opaque& other) const = 0;
  virtual uint64_t Weight() const { return 0; }
};

// A repeated key gives `on_repeat`.
Value MapOf(std::vector<std::pair<Value, Value>> entries, const Value& on_repeat);

// The value of any kind of number, if an int can hold it exactly.
std::optional<int64_t> WholeNumber(const Value& value);

// A bool or a failure. Numbers of different kinds can be equal. As in Kubernetes, an opaque value
// on the left of another type is an error, while other mixed types are merely unequal.
Value Equal(const Value& a, const Value& b);

// Unordered for NaN, and for kinds that `<` does not take together.
std::partial_ordering Compare(const Value& a, const Value& b);

}  // namespace plimsoll::internal::cel
