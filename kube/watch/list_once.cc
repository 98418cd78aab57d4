#include "kube/watch/list_once.h"

#include <future>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/watch/mirror.h"

namespace plimsoll::kube {
namespace {

class FirstLists : public MirrorObserver {
 public:
  std::future<absl::Status> Future() { return promise_.get_future(); }

  void OnCurrent() override { Settle(absl::OkStatus()); }

  bool OnOutcome(Kind kind, const ListWatch::Outcome& outcome) override {
    if (outcome.listed || outcome.hidden) return false;
    const bool may_pass =
        absl::IsResourceExhausted(outcome.problem) || absl::IsOutOfRange(outcome.problem);
    if (outcome.problem.ok() || (may_pass && --retries_left_ >= 0)) return true;
    Settle(WithContext(absl::StrCat("cannot list ", NamesOf(kind).plural), outcome.problem));
    return false;
  }

 private:
  void Settle(absl::Status result) {
    if (!std::exchange(settled_, true)) promise_.set_value(std::move(result));
  }

  std::promise<absl::Status> promise_;
  bool settled_ = false;
  int retries_left_ = 50;
};

}  // namespace

absl::Status ListOnce(Connection connection, absl::Span<const Kind> kinds, ObjectSink& sink,
                      const Scope& scope) {
  FirstLists observer;
  std::future<absl::Status> future = observer.Future();
  EventLoop loop;
  // Each kind has one request under way at a time, which is limit enough.
  Mirror mirror(loop, std::move(connection), RateLimiter(0, 0), kinds, sink, observer,
                {.scope = scope, .source = ListFrom::kStorage});
  absl::Status result = future.get();
  loop.Stop();
  return result;
}

}  // namespace plimsoll::kube
