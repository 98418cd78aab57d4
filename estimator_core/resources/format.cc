#include "estimator_core/resources/format.h"

#include <cmath>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace plimsoll {

std::string FormatQuantity(Quantity quantity) {
  if (quantity.millis() % 1000 != 0) {
    std::ostringstream millis;
    millis << quantity.millis() << "m";
    return millis.str();
  }
  const auto units = static_cast<int64_t>(quantity.millis() / 1000);
  std::string shortest = absl::StrCat(units);
  if (units < 100'000) return shortest;
  for (const int base : {1024, 1000}) {
    int64_t rest = units;
    for (const char* prefix : {base == 1024 ? "K" : "k", "M", "G", "T", "P", "E"}) {
      if (rest % base != 0) break;
      rest /= base;
      const std::string spelling = absl::StrCat(rest, prefix, base == 1024 ? "i" : "");
      if (spelling.size() < shortest.size()) shortest = spelling;
    }
  }
  return shortest;
}

std::string FormatRoughly(Quantity quantity, absl::string_view resource) {
  double value = static_cast<double>(quantity.millis()) / 1000;
  std::string unit;
  if (absl::StrContains(resource, "memory") || absl::StrContains(resource, "storage") ||
      absl::StrContains(resource, "hugepages")) {
    for (const char* next : {"Ki", "Mi", "Gi", "Ti", "Pi"}) {
      if (value < 1024 || absl::EndsWith(resource, "claims")) break;
      value /= 1024;
      unit = next;
    }
  } else if (value >= 0 && value < 1) {
    return FormatQuantity(quantity);
  }
  return absl::StrCat(std::round(value * 100) / 100, unit);
}

}  // namespace plimsoll
