#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "estimator_core/base/should_stop.h"
#include "estimator_core/what_if/rollout/release.h"
#include "kube/api/json.h"
#include "kube/api/kubeconfig.h"
#include "kube/api/pacing.h"
#include "kube/files/documents.h"
#include "kube/files/manifests.h"
#include "kube/kinds/objects.h"
#include "kube/release/template_digest.h"

namespace plimsoll::internal {

// What a rollout needs to know of the Deployments, StatefulSets, DaemonSets and custom workloads
// that run, and a snapshot does not hold. It is from an API server or a dump.
struct Deployed {
  // Kind, namespace and name. A custom kind has its group, as in "Rollout.argoproj.io".
  using Key = std::tuple<std::string, std::string, std::string>;
  struct Controller {
    int32_t replicas = 1;
    // Of its pod template.
    std::string digest;
    // The template is as the API server has it. That of a saved snapshot has no images.
    bool is_whole = false;
    // All its pods have that template.
    bool is_settled = true;
    std::optional<PodResources> resources;
    // See RunningWorkload.
    std::string pods_owner;
    // The Deployment that has its template, for a Rollout with a workloadRef.
    std::string template_from;
    std::string restart_time;
    // Unset if they are not known.
    std::optional<FieldDigests> immutable;
  };
  // What a release says of the same.
  struct Stated {
    std::string digest;
    std::string restart_time;
    std::optional<FieldDigests> immutable;
  };

  // These take any object, and pass over those of no use.
  void Add(const kube::Manifest& manifest);
  void Add(const std::string& kind, const kube::ApiJson& object);

  // What Add needs to make this again, beside a saved snapshot's own objects.
  std::vector<kube::Json> ToManifests() const;

  // Fills in its `running`, and its `autoscaler` unless that is set.
  void Describe(const Stated& stated, ReleasedWorkload& workload) const;

  std::map<Key, Controller> controllers;
  // For each of those, by the digest of a template: the revision label of the pods that have it.
  std::map<Key, std::map<std::string, std::string>> revisions;
  // By their targets.
  std::map<Key, ReleasedWorkload::ReplicaRange> autoscalers;
  bool hides_autoscalers = false;
  // If set, Describe looks objects of custom kinds up here, and so is for one thread.
  std::shared_ptr<kube::ObjectSource> live;
};

// Stands for ReadDeployed where all has been read already.
inline auto ReaderOf(const std::shared_ptr<const Deployed>& deployed) {
  return [deployed](const std::set<std::string>& /*namespaces*/, ShouldStop /*should_stop*/) {
    return deployed;
  };
}

// `namespaces` must be valid names, and may be empty for all. A kind that may not be read is left
// out.
absl::StatusOr<std::shared_ptr<const Deployed>> ReadDeployed(
    const kube::Connection& connection, kube::RateLimiter limiter,
    const std::set<std::string>& namespaces, ShouldStop should_stop);

}  // namespace plimsoll::internal
