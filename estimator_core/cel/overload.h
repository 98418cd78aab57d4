#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "estimator_core/cel/meter.h"
#include "estimator_core/cel/type.h"
#include "estimator_core/cel/value.h"

namespace plimsoll::internal::cel {

class Pattern;

// How Kubernetes prices a call. A scan costs a tenth of the size of what it scans.
enum class Price : uint8_t {
  kOne,
  kScanFirst,
  kScanFirstTwice,
  kScanResultTwice,
  kScanBoth,
  kScanShorter,
  kProductOfScans,
  // The second argument is a regular expression.
  kPattern,
  kItemsOfFirst,
  kItemsOfSecond,
  kPairs,
  kPairsTwice,
};

struct Call {
  // A method's receiver comes first. None has failed, and each has the kind that was declared.
  absl::Span<const Value> arguments;
  // Reading each argument once and making the result are paid for. A function that may do far more
  // adds that work first.
  Meter& meter;
  // Set for Price::kPattern.
  const Pattern* pattern = nullptr;

  const Value& operator[](size_t i) const { return arguments[i]; }
  size_t size() const { return arguments.size(); }
};

// One signature of a function or operator, and its code.
class Overload {
 public:
  using Body = Value (*)(const Call&);

  // `signature` is the name, the parameters' types and the result's type, with a space between
  // each two. A method's name starts with a dot: ".indexOf list(A) A int".
  Overload(absl::string_view signature, Body body, Price price = Price::kOne);

  const std::string& name() const { return name_; }
  bool takes_pattern() const { return price_ == Price::kPattern; }

  // Nothing if no values of these types would do.
  std::optional<Type> ResultFor(absl::Span<const Type> arguments) const;
  // Requires: as many arguments as parameters.
  bool Accepts(absl::Span<const Value> arguments) const;
  // Charges the meter, and compiles the pattern if the call needs one and lacks it.
  Value Run(Call call) const;

 private:
  std::string name_;
  std::vector<Type> parameters_;
  Type result_;
  Body body_;
  Price price_;
};

}  // namespace plimsoll::internal::cel
