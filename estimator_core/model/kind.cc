#include "estimator_core/model/kind.h"

namespace plimsoll {

const KindNames& NamesOf(Kind kind) {
  // In the order of the enum.
  static constexpr std::array<KindNames, kAllKinds.size()> kNames = {{
      {"", "Node", "nodes"},
      {"", "Pod", "pods"},
      {"", "ResourceQuota", "resourcequotas"},
      {"apps", "Deployment", "deployments"},
      {"apps", "ReplicaSet", "replicasets"},
      {"apps", "StatefulSet", "statefulsets"},
      {"batch", "Job", "jobs"},
  }};
  return kNames.at(static_cast<size_t>(kind));
}

std::optional<Kind> FindKind(absl::string_view group, absl::string_view kind) {
  for (const Kind candidate : kAllKinds) {
    if (NamesOf(candidate).group == group && NamesOf(candidate).kind == kind) return candidate;
  }
  return std::nullopt;
}

}  // namespace plimsoll
