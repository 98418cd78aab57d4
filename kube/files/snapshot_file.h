#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::kube {

// Reads the objects of `kinds` from a `kubectl get -o yaml` or `-o json` dump. The snapshot lists
// a kind only if the file has an object of it.
absl::StatusOr<std::shared_ptr<const Snapshot>> LoadSnapshotFile(const std::string& path,
                                                                 absl::Span<const Kind> kinds);

// Warnings for a dump with no nodes or no pods, which was more likely cut down than really so.
std::vector<std::string> GapsIn(const Snapshot& loaded);

}  // namespace plimsoll::kube
