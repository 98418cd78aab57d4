#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/library/channel.h"
#include "client/library/client_options.h"
#include "proto/plimsoll/v1/estimator.pb.h"

namespace plimsoll::client {

// The calls of plimsoll.v1.Estimator. An error carries the RPC's status code.
class Estimator {
 public:
  virtual ~Estimator() = default;

  virtual absl::StatusOr<v1::FitResponse> Fit(const v1::FitRequest& request) = 0;
  virtual absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
      const v1::ListUnschedulableRequest& request) = 0;
  virtual absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(
      const v1::ExplainHpasRequest& request) = 0;
  virtual absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(
      const v1::PlanScaleUpRequest& request) = 0;
  virtual absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(
      const v1::PlanScaleDownRequest& request) = 0;
  virtual absl::StatusOr<v1::ListClustersResponse> ListClusters() = 0;
  // These have bodies, so that a class that was written without them still compiles.
  virtual absl::StatusOr<v1::SurviveResponse> Survive(const v1::SurviveRequest& /*request*/) {
    return absl::UnimplementedError("Survive");
  }
  virtual absl::StatusOr<v1::RolloutResponse> Rollout(const v1::RolloutRequest& /*request*/) {
    return absl::UnimplementedError("Rollout");
  }
  virtual absl::StatusOr<v1::PlanConsolidationResponse> PlanConsolidation(
      const v1::PlanConsolidationRequest& /*request*/) {
    return absl::UnimplementedError("PlanConsolidation");
  }
  virtual absl::StatusOr<v1::ListNodeGroupsResponse> ListNodeGroups(
      const v1::ListNodeGroupsRequest& /*request*/) {
    return absl::UnimplementedError("ListNodeGroups");
  }
  virtual absl::StatusOr<v1::ProvisionResponse> Provision(const v1::ProvisionRequest& /*request*/) {
    return absl::UnimplementedError("Provision");
  }
  virtual absl::StatusOr<v1::AwaitChangeResponse> AwaitChange(
      const v1::AwaitChangeRequest& /*request*/) {
    return absl::UnimplementedError("AwaitChange");
  }
  virtual absl::StatusOr<v1::SurveyResponse> Survey(const v1::SurveyRequest& /*request*/) {
    return absl::UnimplementedError("Survey");
  }
};

// Over a Channel, whose arguments these are. The result is for any number of threads. A call that
// searches for a time gets that on top of the timeout.
absl::StatusOr<std::unique_ptr<Estimator>> Connect(const std::string& address,
                                                   const ClientOptions& options);

}  // namespace plimsoll::client
