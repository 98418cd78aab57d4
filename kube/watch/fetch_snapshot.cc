#include "kube/watch/fetch_snapshot.h"

#include <future>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/watch/live_cluster.h"

namespace plimsoll::kube {
namespace {

using Fetched = absl::StatusOr<std::shared_ptr<const Snapshot>>;

class FirstSnapshot : public ClusterObserver {
 public:
  std::future<Fetched> Future() { return promise_.get_future(); }

  void OnSnapshot(std::shared_ptr<const Snapshot> snapshot) override {
    Settle(std::move(snapshot));
  }

  void OnOutcome(Kind kind, const ListWatch::Outcome& outcome) override {
    if (outcome.listed) listed_.insert(kind);
    // A watch may fail: the user needs no right to watch.
    if (outcome.problem.ok() || outcome.hidden || listed_.contains(kind)) return;
    const bool may_pass =
        absl::IsResourceExhausted(outcome.problem) || absl::IsOutOfRange(outcome.problem);
    if (may_pass && --retries_left_ >= 0) return;
    Settle(WithContext(absl::StrCat("cannot list ", NamesOf(kind).plural), outcome.problem));
  }

 private:
  void Settle(Fetched result) {
    if (!std::exchange(settled_, true)) promise_.set_value(std::move(result));
  }

  std::promise<Fetched> promise_;
  bool settled_ = false;
  int retries_left_ = 10;
  std::set<Kind> listed_;
};

}  // namespace

Fetched FetchSnapshot(Connection connection, absl::Span<const Kind> kinds) {
  FirstSnapshot observer;
  std::future<Fetched> future = observer.Future();
  HttpLoop loop;
  // Each kind has one request under way at a time, which is limit enough.
  LiveCluster cluster(loop, std::move(connection), RateLimiter(0, 0), kinds, observer);
  Fetched result = future.get();
  loop.Stop();
  return result;
}

}  // namespace plimsoll::kube
