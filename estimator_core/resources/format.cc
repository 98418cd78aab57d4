#include "estimator_core/resources/format.h"

#include <sstream>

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

}  // namespace plimsoll
