#include "kube/watch/watch_runner.h"

#include <chrono>
#include <random>
#include <utility>

namespace plimsoll::kube {

WatchRunner::WatchRunner(EventLoop& loop, ApiClient& client, std::unique_ptr<Collection> collection,
                         ListFrom source, OnOutcome on_outcome, std::function<void()> on_change)
    : tasks_(loop),
      client_(client),
      watch_(std::move(collection), source, std::random_device()()),
      on_outcome_(std::move(on_outcome)),
      on_change_(std::move(on_change)) {}

void WatchRunner::ReportTo(Contact& contact, size_t position) {
  contact_ = &contact;
  position_ = position;
  // So that one watch can be lost in silence, and the next still be in time.
  watch_.ProveContactEvery(contact.patience() / 3);
}

void WatchRunner::NoteContact() const {
  if (contact_ != nullptr) contact_->Note(position_);
}

void WatchRunner::Start() {
  const auto on_body = [this](absl::string_view chunk) {
    const bool goes_on = watch_.Receive(chunk);
    if (goes_on && watch_.has_had_event()) NoteContact();
    if (watch_.TakeChanged()) on_change_();
    return goes_on;
  };
  const auto done = [this, start = std::chrono::steady_clock::now()](ApiResult result) {
    const ListWatch::Outcome outcome =
        watch_.End(std::move(result), absl::FromChrono(std::chrono::steady_clock::now() - start));
    if (outcome.listed || outcome.caught_up) NoteContact();
    if (outcome.hidden && contact_ != nullptr) contact_->Excuse(position_);
    if (on_outcome_(outcome)) tasks_.After(outcome.wait, [this] { Start(); });
    if (watch_.TakeChanged()) on_change_();
  };
  client_.Start(watch_.Begin(), on_body, done);
}

void LogProblem(const ListWatch::Outcome& outcome, std::vector<LogField> about) {
  if (outcome.problem.ok()) return;
  const std::string wait = absl::FormatDuration(absl::Trunc(outcome.wait, absl::Milliseconds(1)));
  about.insert(about.end(), {{"err", outcome.problem.message()}, {"retryIn", wait}});
  Log(absl::IsOutOfRange(outcome.problem) ? Severity::kInfo : Severity::kWarning,
      "a request to the API server failed", about);
}

}  // namespace plimsoll::kube
