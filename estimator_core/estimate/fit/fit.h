// How many replicas of whole pod templates fit, and why no more.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/model/closest_domain.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/resources/saturating.h"
#include "estimator_core/rules/admission/admit.h"
#include "estimator_core/rules/admission/quota.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll {

struct FitWorkload {
  std::string name_space;
  PodTemplate pod;
  // In one set. Positive.
  int64_t replicas = 1;
  // The name of a DaemonSet. It is then no part of a set: its pods take their room first, one on
  // each node that suits them.
  std::optional<std::string> daemon_set;
};

struct FitQuestion {
  // kLimit adds `limited_by` to the answer, and kAll `workloads` too. Less comes sooner.
  enum class Detail : uint8_t { kCount, kLimit, kAll };

  // At least one. The answer counts sets of all of them.
  std::vector<FitWorkload> workloads;
  std::vector<PodSet> assumed;
  // Nodes that match any of these are taken to be gone, with their pods.
  NodeAffinity without_nodes;
  // A claim that does not exist will be made once the workload is sent to the cluster.
  bool claims_may_follow = false;
  Detail detail = Detail::kAll;
  // Where sets have to be placed one by one, the count stops here. Positive.
  int32_t most_to_place = kMaxCount;
  // Asks for `FitAnswer::placement` by this node label, or by node name if it is empty.
  // Requires: a set of one pod.
  std::optional<std::string> placement_by;
  // Each set must lie within one domain of these node labels.
  std::vector<std::string> within;
};

// One term of the sum that makes a pod's request.
struct RequestPart {
  // Such as `container "app"`.
  std::string source;
  Quantity amount;
  // Where a request that the author did not write came from, or empty.
  std::string defaulted_by;
};

// One resource, over the nodes that the pod may use.
struct ResourceReport {
  std::string name;
  Quantity per_pod;
  std::vector<RequestPart> parts;
  Quantity allocatable;
  Quantity free;
  // The pods that would fit if nothing else mattered.
  int32_t room_for = 0;
  // What stays free once each node holds as many as its resources allow.
  Quantity stranded;
};

struct WorkloadReport {
  // A node counts under the first rule that excludes it. One without room for a pod counts too.
  std::vector<std::pair<Reason, int32_t>> excluded_nodes;
  int32_t usable_nodes = 0;
  std::vector<ResourceReport> resources;
};

namespace internal {

struct DaemonReport {
  // Its position in the question.
  size_t workload = 0;
  // The nodes that are to run it, and by name those of them that cannot.
  int32_t nodes = 0;
  std::vector<std::pair<std::string, Reason>> without_room;
};

// Whether the question has DaemonSets, and whether it has groups that must each lie in a domain.
bool HasDaemons(const FitQuestion& question);
bool HasGangs(const FitQuestion& question);

}  // namespace internal

struct FitAnswer {
  int32_t sets = 0;
  // kube-scheduler reaches this count whatever it chooses, and nothing is left out.
  bool exact = false;
  Reason limited_by;
  std::vector<std::string> not_modelled;
  int32_t nodes = 0;
  int32_t nodes_removed = 0;
  // In the order of the question's.
  std::vector<WorkloadReport> workloads;
  std::vector<QuotaRoom> quotas;
  // Nodes without the label are under "".
  std::map<std::string, int32_t> placement;

  // All that end the count there, so that lifting one alone adds nothing. `limited_by` is the
  // first, with a message that names them all.
  std::vector<Reason> limits;
  // With Detail::kAll: what a person should know of the count, though it is right as asked.
  std::vector<std::string> warnings;

  // Set if a lack of room in any one domain ends the count.
  std::optional<internal::ClosestDomain> closest_domain;
  // If the question has only DaemonSets, `sets` is the number of their pods that have room.
  std::vector<internal::DaemonReport> daemons;
};

// The only error is DEADLINE_EXCEEDED, after `should_stop`.
absl::StatusOr<FitAnswer> Fit(const Snapshot& snapshot, const FitQuestion& question,
                              ShouldStop should_stop);

namespace internal {
// How many more fit of a pod that has been admitted already, with Detail::kLimit.
absl::StatusOr<FitAnswer> FitAdmitted(const Snapshot& snapshot, AdmittedPod pod,
                                      int32_t most_to_place, ShouldStop should_stop);
}  // namespace internal

}  // namespace plimsoll
