#pragma once

#include <google/protobuf/map.h>

#include <string>

#include "absl/status/statusor.h"

namespace plimsoll::internal {

// Hourly, by instance type.
using PriceList = google::protobuf::Map<std::string, double>;
inline constexpr size_t kMaxPrices = 20'000;

// Reads a CSV file of instance types and prices, as a spreadsheet saves it. Every error names the
// file, and the row if it has one.
absl::StatusOr<PriceList> LoadPriceList(const std::string& path);

}  // namespace plimsoll::internal
