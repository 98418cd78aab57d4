#include "kube/watch/mirror.h"

#include <chrono>
#include <random>
#include <utility>

namespace plimsoll::kube {

Mirror::Mirror(EventLoop& loop, Connection connection, RateLimiter limiter,
               absl::Span<const Kind> kinds, ObjectSink& sink, MirrorObserver& observer,
               const ListOptions& options)
    : tasks_(loop),
      observer_(observer),
      client_(loop, std::move(connection), limiter),
      awaited_(kinds.begin(), kinds.end()) {
  std::random_device seeds;
  for (const Kind kind : kinds) watches_.emplace_back(kind, sink, seeds(), options);
  tasks_.Soon([this] {
    for (ListWatch& watch : watches_) Request(watch);
  });
}

void Mirror::Request(ListWatch& watch) {
  const auto on_body = [this, &watch](absl::string_view chunk) {
    const bool goes_on = watch.Receive(chunk);
    ReportSoonIfChanged(watch);
    return goes_on;
  };
  const auto done = [this, &watch, start = std::chrono::steady_clock::now()](ApiResult result) {
    const ListWatch::Outcome outcome =
        watch.End(std::move(result), absl::FromChrono(std::chrono::steady_clock::now() - start));
    if (outcome.listed || outcome.hidden) awaited_.erase(watch.kind());
    if (observer_.OnOutcome(watch.kind(), outcome))
      tasks_.After(outcome.wait, [this, &watch] { Request(watch); });
    ReportSoonIfChanged(watch);
  };
  client_.Get(watch.Begin(), on_body, done);
}

// Once the loop has read all that has arrived, so that a burst of events makes one snapshot.
void Mirror::ReportSoonIfChanged(ListWatch& watch) {
  if (!watch.TakeChanged() || !awaited_.empty() || std::exchange(report_pending_, true)) return;
  tasks_.Soon([this] {
    report_pending_ = false;
    observer_.OnCurrent();
  });
}

}  // namespace plimsoll::kube
