#pragma once

#include <optional>

#include "client/autoscaler/options/options.h"
#include "client/autoscaler/remove/remover.h"
#include "client/library/estimator_client.h"

namespace plimsoll::autoscaler {

class Provisioner;

// One term as leader: it asks for plans and carries them out. It reads no clock. For one thread.
class Autoscaler {
 public:
  // All must outlive the autoscaler.
  struct Parts {
    const Options& options;
    kube::JsonApi& api;
    Provider& provider;
    client::Estimator& estimator;
    Metrics& metrics;
    // Null without --enable-provisioning-requests.
    Provisioner* provisioner = nullptr;
  };

  explicit Autoscaler(const Parts& parts);

  // An error has been reported already.
  absl::Status RunRound(const absl::StatusOr<Nodes>& nodes, absl::Time now);

  // For the time between rounds.
  Remover& remover() { return remover_; }

 private:
  absl::Status Scale(const Nodes& nodes, RoundReport& report);
  v1::PlanScaleUpRequest GrowthRequest(const Assessment& assessment) const;
  absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(v1::PlanScaleUpRequest request);
  absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(const std::vector<std::string>& nodes);

  absl::StatusOr<v1::PlanScaleDownRequest> RulesFor(const std::vector<std::string>& nodes) const;

  // Not for a dry run, in which the marks are those of the real autoscaler.
  void SettleUnfinishedRemovals(Assessment& assessment, absl::Time now);
  void GiveUpMissingNodes(const GroupState& state, absl::Time now);
  void Grow(const v1::PlanScaleUpResponse& plan, RoundReport& report);
  // A failure has been reported already.
  absl::Status Order(const v1::PlanScaleUpResponse::Increase& increase, RoundReport& report);
  absl::Status Shrink(bool must_wait, RoundReport& report);
  void CarryOut(const Shrinkage& shrinkage, absl::Time now);

  absl::StatusOr<v1::PlanConsolidationResponse> PlanConsolidation(const Assessment& assessment);
  void StartConsolidating(RoundReport& report);
  // In place of Shrink, while a step is under way.
  void GoOnConsolidating(const v1::PlanScaleUpResponse& growth, bool must_wait,
                         const RoundReport& report);
  // UNAVAILABLE if it is too early.
  absl::Status DrainNext(const RoundReport& report);

  // True if it has tried an order, after which the round's sizes are out of date.
  absl::StatusOr<bool> OrderForRequests(const Nodes& nodes, RoundReport& report);
  // Returns the number of nodes.
  absl::StatusOr<int32_t> OrderAllOrNone(const v1::PlanScaleUpResponse& plan, const Nodes& nodes,
                                         RoundReport& report);
  // `ordered` are this round's new nodes by group.
  void GiveBack(const std::map<std::string, int32_t>& ordered, const Nodes& nodes,
                const RoundReport& report);

  const Parts parts_;
  const Options& options_;
  Memory memory_;
  // As of the last round.
  kube::NodeGroups groups_;
  // The last round went to a ProvisioningRequest, so the next is for the pending pods.
  bool is_turn_of_pods_ = false;
  Reporter reporter_;
  Remover remover_;
};

}  // namespace plimsoll::autoscaler
