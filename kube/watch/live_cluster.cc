#include "kube/watch/live_cluster.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

namespace plimsoll::kube {

LiveCluster::LiveCluster(HttpLoop& loop, Connection connection, RateLimiter limiter,
                         absl::Span<const Kind> kinds, ClusterObserver& observer)
    : loop_(loop), observer_(observer), client_(loop, std::move(connection), limiter) {
  std::random_device seeds;
  for (const Kind kind : kinds) watches_.emplace_back(kind, state_, seeds());
  loop_.After(absl::ZeroDuration(), [this] {
    for (ListWatch& watch : watches_) Request(watch);
  });
}

void LiveCluster::Request(ListWatch& watch) {
  const auto on_body = [this, &watch](absl::string_view chunk) {
    const bool goes_on = watch.Receive(chunk);
    PublishSoonIfChanged(watch);
    return goes_on;
  };
  const auto done = [this, &watch, start = std::chrono::steady_clock::now()](ApiResult result) {
    const ListWatch::Outcome outcome =
        watch.End(std::move(result), absl::FromChrono(std::chrono::steady_clock::now() - start));
    observer_.OnOutcome(watch.kind(), outcome);
    PublishSoonIfChanged(watch);
    loop_.After(outcome.wait, [this, &watch] { Request(watch); });
  };
  client_.Get(watch.Begin(), on_body, done);
}

// Once the loop has read all that has arrived, so that a burst of events makes one snapshot.
void LiveCluster::PublishSoonIfChanged(ListWatch& watch) {
  if (watch.TakeChanged() && !std::exchange(publish_pending_, true)) {
    loop_.After(absl::ZeroDuration(), [this] { Publish(); });
  }
}

void LiveCluster::Publish() {
  publish_pending_ = false;
  std::shared_ptr<const Snapshot> snapshot = state_.Publish();
  const bool complete = std::ranges::all_of(watches_, [&](const ListWatch& watch) {
    return snapshot->Lists(watch.kind()) || snapshot->Hides(watch.kind());
  });
  if (complete) observer_.OnSnapshot(std::move(snapshot));
}

}  // namespace plimsoll::kube
