#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "estimator_core/estimate/unschedulable.h"

namespace plimsoll::internal {

// The workload that people know a pod by, and what its controller does about a lost pod. A pod with
// no controller is a workload of its own.
struct OwningWorkload {
  WorkloadName name;
  bool replaces_pods = false;
  // Not while the old pod is terminating.
  bool waits_until_gone = false;
  // It makes a pod only while all those with lower ordinals are ready.
  bool is_ordered = false;
  // It fails, and replaces nothing, if it loses more pods than this.
  std::optional<int32_t> failures_left;
  // What had to be assumed of its controller, or "".
  std::string not_modelled;
};

// Numbers the workloads of a snapshot's pods, as they are asked for.
class Owners {
 public:
  // `snapshot` and the pods must outlive this.
  explicit Owners(const Snapshot& snapshot) : snapshot_(snapshot) {}

  size_t Of(const StoredPod& pod);
  // For a workload that may have no pod yet.
  size_t Named(const WorkloadName& name);

  OwningWorkload& operator[](size_t number) { return workloads_[number]; }

  // The workload's bound pods that serve. The first call looks at every pod.
  int64_t ServingPodsOf(size_t number);

  // Whether a controller in the namespace has fewer pods than it wants, as when a quota refuses
  // them. The first call looks at every pod.
  bool LacksPodsIn(const std::string& name_space);

 private:
  size_t ReadController(const StoredPod& pod);

  const Snapshot& snapshot_;
  std::deque<OwningWorkload> workloads_;
  std::map<std::tuple<std::string, std::string, std::string>, size_t> by_name_;
  // With the namespace, unless the controller's UID tells it from those of other namespaces.
  absl::flat_hash_map<std::pair<const StoredSpec*, absl::string_view>, size_t> by_spec_;
  std::optional<absl::flat_hash_map<size_t, int64_t>> serving_;
  std::optional<std::set<std::string>> lacking_;
};

// It is not on its way out, and nothing says that it is not ready.
inline bool Serves(const StoredPod& pod) {
  return !pod.times.is_unready && !pod.identity->terminating;
}

// Of a StatefulSet's pod. Unset for any other.
std::optional<int64_t> OrdinalOf(const StoredPod& pod);

}  // namespace plimsoll::internal
