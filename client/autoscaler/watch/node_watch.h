#pragma once

#include "client/autoscaler/watch/node_view.h"
#include "kube/watch/json_store.h"
#include "kube/watch/watch_runner.h"

namespace plimsoll::autoscaler {

// Follows the cluster's nodes. For any number of threads.
class NodeWatch {
 public:
  NodeWatch(kube::Connection connection, kube::RateLimiter limiter, kube::OnSetAside on_set_aside);
  ~NodeWatch() { loop_.Stop(); }

  bool HasSynced() const { return store_.HasSynced(); }
  // UNAVAILABLE before the first list, and after a minute out of contact.
  absl::StatusOr<Nodes> Current() const;

 private:
  kube::JsonStore<NodeView> store_;
  kube::Contact contact_{absl::Minutes(1), 1};
  kube::EventLoop loop_;
  kube::ApiClient client_;
  kube::WatchRunner watch_;
};

}  // namespace plimsoll::autoscaler
