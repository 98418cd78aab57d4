#pragma once

#include <compare>
#include <cstdint>

#include "absl/numeric/int128.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace plimsoll {

// A Kubernetes quantity, exact to a thousandth, which is what the API server keeps of a resource.
// Values and results saturate at 2^63 - 1 whole units either side of zero.
class Quantity {
 public:
  Quantity() = default;

  // Reads "250m", "1.5Gi", "1e9" and every other spelling. Finer values round away from zero.
  static absl::StatusOr<Quantity> Parse(absl::string_view text);
  static Quantity FromMillis(absl::int128 millis);
  static Quantity FromUnits(int64_t units) { return FromMillis(absl::int128(units) * 1000); }

  absl::int128 millis() const { return millis_; }
  bool positive() const { return millis_ > 0; }
  bool negative() const { return millis_ < 0; }

  Quantity operator+(Quantity other) const { return FromMillis(millis_ + other.millis_); }
  Quantity operator-(Quantity other) const { return FromMillis(millis_ - other.millis_); }
  // Requires: |times| < 2^53.
  Quantity operator*(int64_t times) const { return FromMillis(millis_ * times); }

  bool operator==(const Quantity&) const = default;
  std::strong_ordering operator<=>(const Quantity& other) const {
    if (millis_ == other.millis_) return std::strong_ordering::equal;
    return millis_ < other.millis_ ? std::strong_ordering::less : std::strong_ordering::greater;
  }

 private:
  absl::int128 millis_ = 0;
};

}  // namespace plimsoll
