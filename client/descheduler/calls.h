// GetUnschedulableReplicas, to many estimators at once.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/descheduler/rule.h"
#include "client/library/estimator_client.h"

namespace plimsoll::descheduler {

// How many of a workload's pods are stuck in a cluster.
struct Question {
  const kube::ObjectReference* workload = nullptr;
  std::string cluster;
  // When the pods were counted for the last cut there, if there was one.
  std::optional<std::chrono::steady_clock::time_point> last_counted_at;

  absl::StatusOr<StuckPods> answer = absl::CancelledError("not asked");
};

struct Lane {
  std::shared_ptr<grpc::Channel> channel;
  std::vector<Question*> questions;
};

// Fills in every answer within `timeout`. Each lane has a few calls under way at a time, in random
// order, so that a slow estimator does not leave the same questions out in every round.
void CallEstimators(std::vector<Lane> lanes, absl::Duration threshold, absl::Duration timeout,
                    const std::stop_token& stop);

}  // namespace plimsoll::descheduler
