#include "server/handlers/clusters.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"

namespace plimsoll::server {

absl::StatusOr<std::shared_ptr<const Snapshot>> Clusters::Pin(const std::string& name) const {
  if (name.empty()) return kube::FieldError("cluster", "is missing");
  const auto cell = cells_.find(name);
  if (cell == cells_.end()) {
    const std::string sole = SoleName();
    return absl::NotFoundError(absl::StrCat("cluster: this estimator does not serve ", Quoted(name),
                                            sole.empty() ? "" : " but " + Quoted(sole)));
  }
  if (std::shared_ptr<const Snapshot> snapshot = cell->second.Get()) return snapshot;
  return absl::UnavailableError(absl::StrCat("cluster ", Quoted(name), " has not synced yet"));
}

bool Clusters::AllSynced() const {
  return std::ranges::all_of(cells_, [](const auto& cell) { return cell.second.Get() != nullptr; });
}

}  // namespace plimsoll::server
