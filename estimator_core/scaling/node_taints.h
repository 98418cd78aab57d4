// The taints that mean something to an autoscaler.
#pragma once

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"

namespace plimsoll::scaling {

inline constexpr const char* kToBeDeletedTaint = "ToBeDeletedByClusterAutoscaler";
inline constexpr const char* kDeletionCandidateTaint = "DeletionCandidateOfClusterAutoscaler";

inline bool MeansUnready(absl::string_view key) {
  return key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/disk-pressure" ||
         key == "node.kubernetes.io/network-unavailable" ||
         absl::StartsWith(key, "ignore-taint.cluster-autoscaler.kubernetes.io/") ||
         absl::StartsWith(key, "startup-taint.cluster-autoscaler.kubernetes.io/");
}

// It is about one node's present state, so a new node of the same group will not keep it.
inline bool IsPassing(absl::string_view key) {
  for (const absl::string_view passing :
       {kToBeDeletedTaint, kDeletionCandidateTaint, "node.kubernetes.io/unreachable",
        "node.kubernetes.io/unschedulable", "node.kubernetes.io/memory-pressure",
        "node.kubernetes.io/pid-pressure", "node.cloudprovider.kubernetes.io/uninitialized",
        "node.cloudprovider.kubernetes.io/shutdown", "cloud.google.com/impending-node-termination",
        "NodeWithImpairedVolumes"}) {
    if (key == passing) return true;
  }
  return MeansUnready(key) ||
         absl::StartsWith(key, "status-taint.cluster-autoscaler.kubernetes.io/");
}

}  // namespace plimsoll::scaling
