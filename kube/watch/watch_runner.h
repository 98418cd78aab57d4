#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kube/api/api_client.h"
#include "kube/watch/contact.h"
#include "kube/watch/list_watch.h"
#include "support/log.h"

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

  // Makes this the watch at `position` in `contact`, which must outlive it. Call before Start.
  void ReportTo(Contact& contact, size_t position);
  void Start();

 private:
  void NoteContact() const;

  TaskScope tasks_;
  ApiClient& client_;
  ListWatch watch_;
  OnOutcome on_outcome_;
  std::function<void()> on_change_;
  Contact* contact_ = nullptr;
  size_t position_ = 0;
};

// Logs the outcome's problem, if it has one. An expired version is routine.
void LogProblem(const ListWatch::Outcome& outcome, std::vector<LogField> about);

}  // namespace plimsoll::kube
