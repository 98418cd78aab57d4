#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::internal {

// The workloads and PodShapes of a file or a folder, each with its namespace. Nobody reads a
// server's warnings before they rely on its gauges, so whatever would be left out is an error.
absl::StatusOr<std::vector<kube::CountedWorkload>> LoadHeadroomFile(const std::string& path);

}  // namespace plimsoll::internal
