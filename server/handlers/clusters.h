#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "estimator_core/snapshot/snapshot_cell.h"

namespace plimsoll::server {

// The clusters that a process answers for, by name.
class Clusters {
 public:
  // Before any other thread uses this. The cluster's writer publishes to the cell.
  SnapshotCell& Add(const std::string& name) { return cells_[name]; }

  // The current snapshot. NOT_FOUND for another name, and UNAVAILABLE before the first sync.
  absl::StatusOr<std::shared_ptr<const Snapshot>> Pin(const std::string& name) const;

  // Empty unless there is exactly one cluster.
  std::string SoleName() const { return cells_.size() == 1 ? cells_.begin()->first : ""; }

  bool AllSynced() const;

 private:
  std::map<std::string, SnapshotCell> cells_;
};

}  // namespace plimsoll::server
