// Objects of custom kinds in a saved snapshot. Such an object may hold anything, credentials too,
// so only the pods that were read from it are saved.
#pragma once

#include <string>
#include <vector>

#include "kube/files/documents.h"
#include "kube/kinds/counted_workload.h"

namespace plimsoll::kube {

struct SavedWorkloads {
  // A SavedWorkload for each object, and Kueue's Topologies.
  std::vector<Json> manifests;
  // The objects that those stand for.
  std::vector<KeptObject> objects;
  // About the kinds that could not be listed.
  std::vector<std::string> warnings;
};

// For all objects of the table's kinds. One that cannot be read is saved with its error.
SavedWorkloads SaveWorkloads(const KindTable& table, ObjectSource& cluster);

// Requires: `is_saved`.
absl::StatusOr<CountedWorkload> ReadSavedWorkload(const KeptObject& object);

}  // namespace plimsoll::kube
