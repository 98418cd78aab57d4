#pragma once

#include <deque>
#include <memory>

#include "absl/types/span.h"
#include "estimator_core/snapshot/cluster_state.h"
#include "kube/api/api_client.h"
#include "kube/api/http_loop.h"
#include "kube/watch/list_watch.h"

namespace plimsoll::kube {

// Called on the loop's thread.
class ClusterObserver {
 public:
  virtual ~ClusterObserver() = default;

  // First when every kind is listed or hidden, then after each batch of changes.
  virtual void OnSnapshot(std::shared_ptr<const Snapshot> snapshot) = 0;
  // After each request. A failed one is retried.
  virtual void OnOutcome(Kind kind, const ListWatch::Outcome& outcome) = 0;
};

// Follows a cluster from its construction until the loop stops, which must come before its
// destruction.
class LiveCluster {
 public:
  LiveCluster(HttpLoop& loop, Connection connection, RateLimiter limiter,
              absl::Span<const Kind> kinds, ClusterObserver& observer);

 private:
  void Request(ListWatch& watch);
  void PublishSoonIfChanged(ListWatch& watch);
  void Publish();

  HttpLoop& loop_;
  ClusterObserver& observer_;
  ApiClient client_;
  ClusterState state_;
  std::deque<ListWatch> watches_;
  bool publish_pending_ = false;
};

}  // namespace plimsoll::kube
