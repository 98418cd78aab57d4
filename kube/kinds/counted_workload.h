// A workload of any kind, as a number of equal units that are each a few shapes of pod.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/model/kind.h"
#include "kube/kinds/objects.h"
#include "proto/plimsoll/v1/workload.pb.h"

namespace plimsoll::kube {

struct CountedWorkload {
  struct Part {
    // Such as "head". May be empty for the only part.
    std::string role;
    // Its `replicas` and its gangs are those of one unit.
    v1::Workload workload;
    // The labels that its running pods have. May be empty.
    LabelMap identity;
    // Its template as it was written, if it is from just one.
    std::shared_ptr<const YamlNode> written;
  };
  // It holds the replicas of a workload in its namespace, which may be itself, within a range.
  struct Steering {
    GroupKind type;
    std::string name;
    int32_t min = 0;
    int32_t max = 0;
    // For KEDA's kinds: the name under which `plimsoll hpa` lists it.
    std::string autoscaler;
  };

  // For one of Kubernetes' own kinds.
  static CountedWorkload From(Kind kind, v1::Workload workload);

  // The parts of `units` of it, as the workloads of one request.
  absl::StatusOr<std::vector<v1::Workload>> Times(int64_t units) const;
  // Such as `RayCluster "demo"`.
  std::string Title() const;
  bool is_daemon() const { return parts.size() == 1 && parts[0].workload.on_each_node(); }
  // It makes no pods itself, and its parts are those of the workload that it steers.
  bool is_proxy() const { return steers && !steers->autoscaler.empty() && steers->type != type; }
  // Makes the whole object the one unit.
  void MakeWhole();

  GroupKind type;
  std::string name_space;
  std::string name;
  // Such as "group", or its kind if the unit is the whole object. Empty if it is one pod.
  std::string unit;
  bool is_whole = false;
  // The units that it asks for. May be 0.
  int32_t replicas = 1;
  // None has 0 replicas, so there may be none.
  std::vector<Part> parts;
  // See KindEntry.
  std::string scaled_role;
  std::string estimate;
  std::optional<Steering> steers;
  bool is_from_file = false;
  // `helm test` runs it, and an install does not.
  bool is_helm_test = false;
};

}  // namespace plimsoll::kube
