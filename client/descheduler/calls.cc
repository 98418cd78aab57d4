#include "client/descheduler/calls.h"

#include <grpcpp/channel.h>
#include <grpcpp/completion_queue.h>

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/karmada/service.grpc.pb.h"
#include "support/log.h"

namespace plimsoll::descheduler {
namespace {

using Clock = std::chrono::steady_clock;
using KarmadaEstimator = ::github::com::karmada_io::karmada::pkg::estimator::service::Estimator;
namespace karmada = ::github::com::karmada_io::karmada::pkg::estimator::pb;

constexpr int kCallsAtOnce = 8;

// A question takes a call for each count that it needs.
using Count = int32_t StuckPods::*;

// Null after the last. The count that can lead to a cut comes after those that can hold it back, so
// that pods which go in between make the cut too small and not too large.
Count NextCount(const Question& question, Count done, const StuckPods& stuck) {
  if (!question.last_counted_at) {
    if (done == nullptr) return &StuckPods::count;
    return done == &StuckPods::count && stuck.count > 0 ? &StuckPods::total : nullptr;
  }
  if (done == nullptr) return &StuckPods::total;
  if (done == &StuckPods::total) return stuck.total > 0 ? &StuckPods::counted_before : nullptr;
  return done == &StuckPods::counted_before ? &StuckPods::count : nullptr;
}

struct Call {
  Lane* lane;
  Question* question;
  Count wanted;
  StuckPods known;
  grpc::ClientContext context;
  karmada::UnschedulableReplicasResponse response;
  grpc::Status status;
};

class Calls {
 public:
  Calls(absl::Duration threshold, absl::Duration timeout)
      : threshold_(threshold), deadline_(absl::Now() + timeout) {}

  void StartNext(Lane& lane) {
    if (lane.questions.empty()) return;
    Question& question = *lane.questions.back();
    lane.questions.pop_back();
    Start(lane, question, NextCount(question, nullptr, {}), {});
  }

  void Wait(const std::stop_token& stop) {
    while (!running_.empty()) {
      void* tag = nullptr;
      bool ok = false;
      const auto soon = absl::ToChronoTime(absl::Now() + absl::Milliseconds(100));
      if (queue_.AsyncNext(&tag, &ok, soon) == grpc::CompletionQueue::GOT_EVENT)
        Finish(*running_.extract(tag).mapped());
      if (!stop.stop_requested()) continue;
      deadline_ = absl::Now();
      for (const auto& [key, call] : running_) call->context.TryCancel();
    }
  }

 private:
  absl::Duration ThresholdFor(const Question& question, Count wanted) const {
    if (wanted == &StuckPods::total) return absl::ZeroDuration();
    if (wanted == &StuckPods::count) return threshold_;
    // One that has grown with the time since the last cut finds the pods counted then.
    return threshold_ + absl::FromChrono(Clock::now() - *question.last_counted_at);
  }

  void Start(Lane& lane, Question& question, Count wanted, const StuckPods& known) {
    const kube::ObjectReference& workload = *question.workload;
    karmada::UnschedulableReplicasRequest request;
    request.set_cluster(question.cluster);
    request.set_unschedulablethreshold(absl::ToInt64Nanoseconds(ThresholdFor(question, wanted)));
    request.mutable_resource()->set_apiversion(workload.api_version);
    request.mutable_resource()->set_kind(workload.kind);
    request.mutable_resource()->set_namespace_(workload.name_space);
    request.mutable_resource()->set_name(workload.name);

    auto* call = new Call{&lane, &question, wanted, known};
    running_[call].reset(call);
    call->context.set_deadline(absl::ToChronoTime(deadline_));
    call->context.AddMetadata(
        "object", Printable(absl::StrCat("kind=", workload.kind, ", name=", workload.name_space,
                                         "/", workload.name)));
    KarmadaEstimator::Stub(lane.channel)
        .AsyncGetUnschedulableReplicas(&call->context, request, &queue_)
        ->Finish(&call->response, &call->status, call);
  }

  void Finish(Call& call) {
    const int32_t count = call.response.unschedulablereplicas();
    if (!call.status.ok()) {
      call.question->answer = absl::Status(static_cast<absl::StatusCode>(call.status.error_code()),
                                           call.status.error_message());
    } else if (count < 0) {
      call.question->answer = absl::UnknownError("the estimator does not know");
    } else {
      call.known.*call.wanted = count;
      if (const Count next = NextCount(*call.question, call.wanted, call.known))
        return Start(*call.lane, *call.question, next, call.known);
      call.known.counted_at = Clock::now();
      call.question->answer = call.known;
    }
    StartNext(*call.lane);
  }

  const absl::Duration threshold_;
  absl::Time deadline_;
  grpc::CompletionQueue queue_;
  std::map<void*, std::unique_ptr<Call>> running_;
};

}  // namespace

void CallEstimators(std::vector<Lane> lanes, absl::Duration threshold, absl::Duration timeout,
                    const std::stop_token& stop) {
  Calls calls(threshold, timeout);
  std::minstd_rand random(std::random_device{}());
  for (Lane& lane : lanes) {
    std::ranges::shuffle(lane.questions, random);
    for (int i = 0; i < kCallsAtOnce; ++i) calls.StartNext(lane);
  }
  calls.Wait(stop);
}

}  // namespace plimsoll::descheduler
