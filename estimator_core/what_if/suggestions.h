// What would help: the smallest single changes with which a question comes out well.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/rules/admission/admit.h"

namespace plimsoll::internal {

struct Suggestion {
  // "request", "toleration", "quota", "maxUnavailable" or "nodes".
  std::string change;
  std::string subject;
  std::string value;
  // For people.
  std::string message;

  bool operator==(const Suggestion&) const = default;
};

// A change to a workload. At most one part is set.
struct WorkloadChange {
  struct Request {
    std::string resource;
    // Unset for the request of the whole pod.
    std::optional<std::string> container;
    int64_t amount = 0;
  };
  std::optional<Request> request;
  std::optional<Toleration> toleration;
  std::optional<int32_t> max_unavailable;

  void ApplyTo(PodTemplate& pod) const;
  void ApplyTo(StoredSpec& spec) const;
};

// A workload that lacks some pods.
struct Lack {
  AdmittedPod pod;
  // No fewer than it lacks.
  int64_t pods = 1;
  // Nodes that new ones must not be modelled on.
  std::vector<Slot> lost_nodes;
  // For a rolling update of a Deployment: its present setting.
  std::optional<int32_t> max_unavailable;
};

// For a pod that exists.
Lack LackOf(const StoredPod& pod, int64_t pods);

// Asks the question again, of that snapshot and with that change.
using ComesOutWell = absl::FunctionRef<bool(const Snapshot&, const WorkloadChange&)>;

// Each has passed `comes_out_well`. After `should_stop` it returns those that it has found.
std::vector<Suggestion> Suggest(const Snapshot& snapshot, const Lack& lack,
                                ComesOutWell comes_out_well, ShouldStop should_stop);

}  // namespace plimsoll::internal
