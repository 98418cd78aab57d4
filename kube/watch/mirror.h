#pragma once

#include <deque>
#include <set>

#include "absl/types/span.h"
#include "kube/api/api_client.h"
#include "kube/api/event_loop.h"
#include "kube/watch/kind_collection.h"
#include "kube/watch/watch_runner.h"

namespace plimsoll::kube {

// Called on the loop's thread.
class MirrorObserver {
 public:
  virtual ~MirrorObserver() = default;

  // First when every kind is listed or hidden, then after each batch of changes.
  virtual void OnCurrent() = 0;
  // After each request. A failed one is retried, unless this returns false.
  virtual bool OnOutcome(Kind kind, const ListWatch::Outcome& outcome) = 0;
};

struct ListOptions {
  Scope scope;
  ListFrom source = ListFrom::kCache;
  // If set, it has a position for each of kAllKinds, and outlives the mirror.
  Contact* contact = nullptr;
};

// Keeps a sink equal to an API server. Destroy it before the sink and the observer: in a task of
// the loop, or once that has stopped.
class Mirror {
 public:
  Mirror(EventLoop& loop, Connection connection, RateLimiter limiter, absl::Span<const Kind> kinds,
         ObjectSink& sink, MirrorObserver& observer, const ListOptions& options = {});

 private:
  void ReportSoon();

  TaskScope tasks_;
  MirrorObserver& observer_;
  ApiClient client_;
  std::deque<WatchRunner> watches_;
  std::set<Kind> awaited_;
  bool report_pending_ = false;
};

}  // namespace plimsoll::kube
