#pragma once

#include <string>
#include <vector>

#include "kube/files/documents.h"
#include "kube/files/workload_file.h"

namespace plimsoll::cli {

// One question and its answer.
struct FitResult {
  std::vector<kube::WorkloadManifest> workloads;
  // The answer counts sets, as with --together.
  bool of_sets = false;
  v1::FitResponse answer;
};

struct TextStyle {
  bool explain = false;
  bool colour = false;
  // The heading of the placement's first column.
  std::string placement_by;
};

std::string FormatAsText(const FitResult& result, const TextStyle& style);

// One object for one result, and `items` for several.
kube::Json AsDocument(const std::vector<FitResult>& results);

}  // namespace plimsoll::cli
