#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/snapshot/snapshot.h"
#include "kube/watch/contact.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::kube {
struct HpaObjects;
struct HpaScope;
}  // namespace plimsoll::kube

namespace plimsoll::internal {
struct Deployed;
// Reads what runs in these namespaces when a call asks, since a watch keeps too little of a pod
// template to tell whether it has changed. For any thread.
using DeployedReader = std::function<absl::StatusOr<std::shared_ptr<const Deployed>>(
    const std::set<std::string>& namespaces, ShouldStop)>;
}  // namespace plimsoll::internal

namespace plimsoll::server {

// Reads a cluster's autoscalers when a call asks, since they are not watched. For any thread.
using HpaReader =
    std::function<absl::StatusOr<kube::HpaObjects>(const kube::HpaScope&, ShouldStop)>;

// Hands each cluster's snapshots from its writer to the calls. For any number of threads; the lock
// covers a look-up and a pointer copy.
class Clusters {
 public:
  // These six add the cluster if it is new.
  void Publish(const std::string& name, std::shared_ptr<const Snapshot> snapshot);
  // Why it has no snapshot yet.
  void SetProblem(const std::string& name, std::string problem);
  // A second name that calls may use, or "".
  void SetAlias(const std::string& name, std::string alias);
  void SetHpaReader(const std::string& name, HpaReader reader);
  void SetDeployedReader(const std::string& name, internal::DeployedReader reader);
  // Without one, as for a file, the cluster is never stale.
  void SetContact(const std::string& name, std::shared_ptr<const kube::Contact> contact);
  void Remove(const std::string& name);

  // The current snapshot. NOT_FOUND for another name, and UNAVAILABLE before the first sync.
  absl::StatusOr<std::shared_ptr<const Snapshot>> Pin(const std::string& name) const;
  // For an answer that may lead to a removal: also UNAVAILABLE while the cluster is stale.
  absl::StatusOr<std::shared_ptr<const Snapshot>> PinFresh(const std::string& name) const;
  v1::Freshness FreshnessOf(const std::string& name) const;
  // A number that changes with each snapshot. It waits for that long while the number is `known`.
  uint64_t VersionOtherThan(const std::string& name, uint64_t known, absl::Duration patience) const;

  // Empty if there is no such cluster.
  HpaReader HpaReaderOf(const std::string& name) const;
  internal::DeployedReader DeployedReaderOf(const std::string& name) const;

  // The name of the cluster with this alias, or else `name` itself.
  std::string Resolve(const std::string& name) const;
  // `name`, or if that is empty and there is exactly one cluster, its name.
  std::string OrSole(const std::string& name) const;

  v1::ListClustersResponse List() const;

  // OK from the moment when each cluster has a snapshot or a problem, and not all a problem; but
  // not while all snapshots are stale.
  absl::Status Readiness() const;

 private:
  struct Cluster {
    std::shared_ptr<const Snapshot> snapshot;
    std::string problem;
    std::string alias;
    HpaReader hpa_reader;
    internal::DeployedReader deployed_reader;
    std::shared_ptr<const kube::Contact> contact;
    uint64_t version = 0;

    v1::Freshness Freshness() const;
  };
  using ByName = std::map<std::string, Cluster>;

  ByName::const_iterator Find(const std::string& name) const;

  mutable std::mutex mutex_;
  mutable std::condition_variable published_;
  ByName clusters_;
  mutable bool settled_ = false;
};

}  // namespace plimsoll::server
