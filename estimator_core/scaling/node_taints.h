// The taints that mean something to an autoscaler.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"

namespace plimsoll::scaling {

inline constexpr const char* kToBeDeletedTaint = "ToBeDeletedByClusterAutoscaler";
inline constexpr const char* kDeletionCandidateTaint = "DeletionCandidateOfClusterAutoscaler";

// A node's own conditions, and the taints that well-known agents take off once they have set it up.
inline bool MeansUnready(absl::string_view key) {
  return key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/disk-pressure" ||
         key == "node.kubernetes.io/network-unavailable" ||
         key == "node.cloudprovider.kubernetes.io/uninitialized" ||
         key == "node.cluster.x-k8s.io/uninitialized" ||
         // Cilium's and the CSI drivers'.
         absl::EndsWith(key, "/agent-not-ready") ||
         absl::StartsWith(key, "ignore-taint.cluster-autoscaler.kubernetes.io/") ||
         absl::StartsWith(key, "startup-taint.cluster-autoscaler.kubernetes.io/");
}

// It is about one node's present state, so a new node of the same group will not keep it.
inline bool IsPassing(absl::string_view key) {
  for (const absl::string_view passing :
       {kToBeDeletedTaint, kDeletionCandidateTaint, "node.kubernetes.io/unreachable",
        "node.kubernetes.io/unschedulable", "node.kubernetes.io/memory-pressure",
        "node.kubernetes.io/pid-pressure", "node.cloudprovider.kubernetes.io/shutdown",
        "cloud.google.com/impending-node-termination", "NodeWithImpairedVolumes"}) {
    if (key == passing) return true;
  }
  return MeansUnready(key) ||
         absl::StartsWith(key, "status-taint.cluster-autoscaler.kubernetes.io/");
}

}  // namespace plimsoll::scaling

namespace plimsoll::internal {

// More such taints, which the user has named.
struct TaintKeys {
  std::vector<std::string> startup;
  std::vector<std::string> startup_prefixes;
  std::vector<std::string> status;

  bool IsOfStartup(absl::string_view key) const {
    return std::ranges::count(startup, key) > 0 ||
           std::ranges::any_of(startup_prefixes, [&](const std::string& prefix) {
             return absl::StartsWith(key, prefix);
           });
  }
  bool IsPassing(absl::string_view key) const {
    return scaling::IsPassing(key) || IsOfStartup(key) || std::ranges::count(status, key) > 0;
  }
};

}  // namespace plimsoll::internal
