#pragma once

#include <string>
#include <vector>

#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::cli {

struct FitResult {
  std::string kind;
  std::string name_space;
  std::string name;
  v1::FitResponse answer;
};

std::string FormatAsText(const std::vector<FitResult>& results);

// One object for one workload, and `items` for several.
std::string FormatAsJson(const std::vector<FitResult>& results);

}  // namespace plimsoll::cli
