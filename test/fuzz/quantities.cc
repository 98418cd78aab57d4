#include "estimator_core/resources/format.h"
#include "test/fuzz/target.h"

namespace plimsoll::fuzz {
namespace {

void ParseQuantity(absl::string_view input) {
  const absl::StatusOr<Quantity> quantity = Quantity::Parse(input);
  if (!quantity.ok() || quantity->negative()) return;
  const absl::StatusOr<Quantity> again = Quantity::Parse(FormatQuantity(*quantity));
  Require(again.ok() && *again == *quantity, "a quantity is printed exactly");
  Require(!FormatRoughly(*quantity, "memory").empty(), "a quantity can be rounded");
}

std::vector<std::string> QuantitySeeds() {
  return {"250m",
          "1.5Gi",
          "1e9",
          "+.5E-3",
          "9223372036854775807",
          "8Ei",
          "-1n",
          "12345678901234567890k"};
}

}  // namespace

Target Quantities() { return {&ParseQuantity, &QuantitySeeds}; }

}  // namespace plimsoll::fuzz
