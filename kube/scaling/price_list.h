#pragma once

#include <google/protobuf/map.h>

#include <string>

#include "absl/status/statusor.h"

namespace plimsoll::internal {

// Hourly, by instance type.
using PriceList = google::protobuf::Map<std::string, double>;
inline constexpr size_t kMaxPrices = 20'000;

// The solver of linear programmes ends the process if it is given a huge cost.
inline bool IsPrice(double hourly) { return hourly >= 0 && hourly <= 1e9; }
inline constexpr const char* kRangeOfPrices = "a number that is not negative, and at most 1e9";

// Reads a CSV file of instance types and prices, as a spreadsheet saves it. Every error names the
// file, and the row if it has one.
absl::StatusOr<PriceList> LoadPriceList(const std::string& path);

}  // namespace plimsoll::internal
