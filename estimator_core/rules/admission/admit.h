#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "estimator_core/model/pod_shape.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

// A pod as the API server would store it. The scheduling rules know a pod only in this form.
struct AdmittedPod {
  PodTemplate spec;
  PodShape shape;
  PodProfile profile;
  int32_t priority = 0;
  // Set if the API server would not store it, quotas apart.
  std::optional<Reason> refusal;
  // What it takes from a node.
  Amounts footprint;
};

namespace internal {
// A pod that exists, and so has been admitted. `identity` takes the place of its own.
AdmittedPod AsAdmitted(const StoredSpec& spec, PodProfile identity);
// What quotas are charged for such a pod: without the device claims that go with it, and with.
PodShape ShapeOfStored(const StoredSpec& spec);
PodShape ShapeOfStored(const Snapshot& snapshot, const std::string& name_space,
                       const StoredSpec& spec);
// Why no plan may place a pod that has `what`.
inline Reason Unplannable(const std::string& what) {
  return {"notModelled", "", "Plimsoll does not model " + what};
}
// Adds what admission would to pods of which only the totals are known, as in Karmada's requests.
// `default_class` is the cluster's default PriorityClass.
void ApplyClusterDefaults(const Snapshot& snapshot, const std::string& default_class, PodSet& pods);
}  // namespace internal

// Runs the API server's defaulting, admission plugins and validation, in its order.
AdmittedPod Admit(const Snapshot& snapshot, const std::string& name_space, PodTemplate pod);

}  // namespace plimsoll
