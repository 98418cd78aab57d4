#include "client/library/estimator_client.h"

#include <algorithm>
#include <utility>

#include "client/library/unary_call.h"
#include "estimator_core/base/errors.h"
#include "proto/plimsoll/v1/estimator.grpc.pb.h"

namespace plimsoll::client {
namespace {

class RemoteEstimator final : public Estimator {
 public:
  RemoteEstimator(std::shared_ptr<Channel> channel, absl::Duration timeout)
      : channel_(std::move(channel)), timeout_(timeout) {}

  absl::StatusOr<v1::FitResponse> Fit(const v1::FitRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::Fit, request, timeout_);
  }
  absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
      const v1::ListUnschedulableRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::ListUnschedulable, request, timeout_);
  }
  absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(
      const v1::ExplainHpasRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::ExplainHpas, request, timeout_);
  }
  absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(
      const v1::PlanScaleUpRequest& request) override {
    const absl::Duration search = request.cheapest()
                                      ? absl::Seconds(std::max(request.time_limit_seconds(), 1.0))
                                      : absl::ZeroDuration();
    // The estimator has to list the autoscalers first, and gives that two minutes.
    const absl::Duration listing = request.hpa_max() ? absl::Minutes(2) : absl::ZeroDuration();
    return CallUnary(*channel_, &v1::Estimator::Stub::PlanScaleUp, request,
                     std::max(timeout_, listing) + search);
  }
  absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(
      const v1::PlanScaleDownRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::PlanScaleDown, request, timeout_);
  }
  absl::StatusOr<v1::PlanConsolidationResponse> PlanConsolidation(
      const v1::PlanConsolidationRequest& request) override {
    const double search = request.time_limit_seconds() > 0 ? request.time_limit_seconds() : 10;
    return CallUnary(*channel_, &v1::Estimator::Stub::PlanConsolidation, request,
                     timeout_ + absl::Seconds(search));
  }
  absl::StatusOr<v1::ListNodeGroupsResponse> ListNodeGroups(
      const v1::ListNodeGroupsRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::ListNodeGroups, request, timeout_);
  }
  absl::StatusOr<v1::ProvisionResponse> Provision(const v1::ProvisionRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::Provision, request, timeout_);
  }
  absl::StatusOr<v1::AwaitChangeResponse> AwaitChange(
      const v1::AwaitChangeRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::AwaitChange, request,
                     timeout_ + absl::Seconds(1));
  }
  absl::StatusOr<v1::SurviveResponse> Survive(const v1::SurviveRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::Survive, request, timeout_);
  }
  absl::StatusOr<v1::RolloutResponse> Rollout(const v1::RolloutRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::Rollout, request, timeout_);
  }
  absl::StatusOr<v1::SurveyResponse> Survey(const v1::SurveyRequest& request) override {
    return CallUnary(*channel_, &v1::Estimator::Stub::Survey, request, timeout_);
  }
  absl::StatusOr<v1::ListClustersResponse> ListClusters() override {
    return CallUnary(*channel_, &v1::Estimator::Stub::ListClusters, v1::ListClustersRequest(),
                     timeout_);
  }

 private:
  const std::shared_ptr<Channel> channel_;
  const absl::Duration timeout_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Estimator>> Connect(const std::string& address,
                                                   const ClientOptions& options) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto channel, Channel::Open(address, options));
  return std::make_unique<RemoteEstimator>(std::move(channel), options.timeout);
}

}  // namespace plimsoll::client
