#pragma once

#include <atomic>
#include <functional>

#include "client/autoscaler/provisioning/request.h"
#include "kube/api/json_client.h"
#include "kube/watch/json_store.h"
#include "kube/watch/watch_runner.h"
#include "proto/k8s/pod.pb.h"

namespace plimsoll::autoscaler {

// Follows ProvisioningRequests and PodTemplates, from a list that is no older than this object. For
// any number of threads.
class RequestWatch {
 public:
  // `on_change` is called on a thread of its own. `options` must outlive it.
  RequestWatch(kube::Connection connection, kube::RateLimiter limiter,
               const ProvisioningOptions& options, const std::function<void()>& on_change);
  ~RequestWatch() { loop_.Stop(); }

  // None if the cluster has no such kind, and UNAVAILABLE before the first list.
  absl::StatusOr<std::vector<RequestPointer>> Requests() const;
  // As a TemplateFinder. It asks `api` for one that the watch has not brought, or not yet.
  absl::StatusOr<k8s::PodTemplateSpec> Template(const std::string& name_space,
                                                const std::string& name, kube::JsonApi& api) const;

 private:
  bool OnRequestsOutcome(const kube::ListWatch::Outcome& outcome);

  kube::JsonStore<Request> requests_;
  kube::JsonStore<absl::StatusOr<k8s::PodTemplateSpec>> templates_;
  std::atomic<bool> lacks_kind_ = false;
  const std::function<void()> on_change_;
  kube::EventLoop loop_;
  kube::ApiClient client_;
  kube::WatchRunner request_watch_;
  kube::WatchRunner template_watch_;
};

}  // namespace plimsoll::autoscaler
