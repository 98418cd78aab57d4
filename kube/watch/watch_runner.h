#pragma once

#include <functional>
#include <memory>

#include "kube/api/api_client.h"
#include "kube/watch/list_watch.h"

namespace plimsoll::kube {

// Sends a ListWatch's requests, one after another. For the loop's thread only, once it is made.
class WatchRunner {
 public:
  // Called after each request. There is another one, unless it returns false.
  using OnOutcome = std::function<bool(const ListWatch::Outcome&)>;

  // No request of `client` may end after this has gone.
  WatchRunner(
      EventLoop& loop, ApiClient& client, std::unique_ptr<Collection> collection, ListFrom source,
      OnOutcome on_outcome, std::function<void()> on_change = [] {});

  void Start();

 private:
  TaskScope tasks_;
  ApiClient& client_;
  ListWatch watch_;
  OnOutcome on_outcome_;
  std::function<void()> on_change_;
};

}  // namespace plimsoll::kube
