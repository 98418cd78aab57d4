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
  // With --all-clusters: whose answer it is, and why there is none.
  std::string cluster;
  absl::Status problem;
};

struct TextStyle {
  bool explain = false;
  bool colour = false;
  // The heading of the placement's first column.
  std::string placement_by;
};

// Such as "Deployment shop/web".
std::string TitleOf(const kube::WorkloadManifest& manifest);

std::string FormatAsText(const FitResult& result, const TextStyle& style);

// A row for each result.
std::string FormatAsClusterTable(const std::vector<FitResult>& results);

// One object for one result, and `items` for several or for results with a cluster.
kube::Json AsDocument(const std::vector<FitResult>& results);

}  // namespace plimsoll::cli
