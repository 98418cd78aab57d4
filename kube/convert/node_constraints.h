// These refuse what the API server would refuse in a pod.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "estimator_core/model/node_constraints.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::kube {

absl::Status ConvertNodeAffinity(const k8s::NodeSelector& selector, NodeAffinity& out);

// Appends to `out`. An Lt or Gt toleration, which Kubernetes 1.34 lacks, tolerates nothing.
absl::Status ConvertToleration(const k8s::Toleration& toleration, std::vector<Toleration>& out);

absl::Status ConvertTaintEffect(const std::string& effect, TaintEffect& out);

}  // namespace plimsoll::kube
