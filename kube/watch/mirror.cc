#include "kube/watch/mirror.h"

#include <memory>
#include <utility>

namespace plimsoll::kube {

Mirror::Mirror(EventLoop& loop, Connection connection, RateLimiter limiter,
               absl::Span<const Kind> kinds, ObjectSink& sink, MirrorObserver& observer,
               const ListOptions& options)
    : tasks_(loop),
      observer_(observer),
      client_(loop, std::move(connection), limiter),
      awaited_(kinds.begin(), kinds.end()) {
  for (const Kind kind : kinds) {
    watches_.emplace_back(
        loop, client_, std::make_unique<KindCollection>(kind, sink, options.scope), options.source,
        [this, kind](const ListWatch::Outcome& outcome) {
          if (outcome.listed || outcome.hidden) awaited_.erase(kind);
          return observer_.OnOutcome(kind, outcome);
        },
        [this] { ReportSoon(); });
    if (options.contact != nullptr)
      watches_.back().ReportTo(*options.contact, static_cast<size_t>(kind));
  }
  // Not sooner, or the loop's thread would see the watches while they are being added.
  tasks_.Soon([this] {
    for (WatchRunner& watch : watches_) watch.Start();
  });
}

// Once the loop has read all that has arrived, so that a burst of events makes one snapshot.
void Mirror::ReportSoon() {
  if (!awaited_.empty() || std::exchange(report_pending_, true)) return;
  tasks_.Soon([this] {
    report_pending_ = false;
    observer_.OnCurrent();
  });
}

}  // namespace plimsoll::kube
