// The part of Autoscaler that orders nodes for ProvisioningRequests of the atomic class: all that a
// request lacks, or none.

#include <set>

#include "client/autoscaler/autoscaler.h"
#include "client/autoscaler/provisioning/provisioner.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/base/words.h"

namespace plimsoll::autoscaler {

absl::StatusOr<bool> Autoscaler::OrderForRequests(const Nodes& nodes, RoundReport& report) {
  Provisioner& provisioner = *parts_.provisioner;
  const Provisioner::Outlook outlook = provisioner.Look().value_or(Provisioner::Outlook());
  v1::PlanScaleUpRequest request = GrowthRequest(report.assessment);
  *request.mutable_holds() = outlook.other_holds;
  request.set_enforce_node_group_min_size(false);
  // A request preempts nothing, and gets its nodes whatever its priority.
  request.set_expendable_pods_priority_cutoff(INT32_MIN);
  for (const Provisioner::Shortage& shortage : outlook.shortages) {
    // The earlier ones are in the plan too, so that the nodes on their way are promised once.
    v1::PlanScaleUpRequest with_it = request;
    with_it.mutable_workloads()->MergeFrom(shortage.request.pod_sets());
    // The granted ones come first. Their quotas may count their pods already.
    if (shortage.request.state() == v1::ProvisioningRequest::GRANTED)
      with_it.set_admitted_workloads(with_it.workloads_size());
    const absl::StatusOr<v1::PlanScaleUpResponse> plan = PlanScaleUp(with_it);
    if (absl::IsInvalidArgument(plan.status())) {
      provisioner.NoteNotOrdered(
          shortage, absl::StrCat("there is no plan for new nodes: ", plan.status().message()));
      continue;
    }
    PLIMSOLL_RETURN_IF_ERROR(plan.status());
    if (!plan->unplaced().empty()) {
      provisioner.NoteNotOrdered(shortage, absl::StrCat("new nodes would leave out ",
                                                        Counted(plan->unplaced_pods(), "pod"), ": ",
                                                        WhyUnplaced(plan->unplaced(0))));
      continue;
    }
    if (plan->increases().empty()) {
      provisioner.NoteOrdered(shortage, "The nodes that it lacks are on their way");
      request = std::move(with_it);
      continue;
    }
    if (const absl::StatusOr<int32_t> ordered = OrderAllOrNone(*plan, nodes, report);
        ordered.ok()) {
      provisioner.NoteOrdered(shortage, absl::StrCat("Ordered ", Counted(*ordered, "node")));
    } else if (shortage.request.state() != v1::ProvisioningRequest::GRANTED) {
      // One that is granted fails only once no group is left to try.
      provisioner.NoteNotOrdered(shortage,
                                 absl::StrCat("an order failed: ", ordered.status().message()));
    }
    return true;
  }
  return false;
}

absl::StatusOr<int32_t> Autoscaler::OrderAllOrNone(const v1::PlanScaleUpResponse& plan,
                                                   const Nodes& nodes, RoundReport& report) {
  std::map<std::string, int32_t> ordered;
  int32_t total = 0;
  for (const v1::PlanScaleUpResponse::Increase& increase : plan.increases()) {
    const absl::Status status = Order(increase, report);
    if (!status.ok()) {
      GiveBack(ordered, nodes, report);
      return WithContext("node group " + Quoted(increase.node_group()), status);
    }
    ordered[increase.node_group()] = increase.nodes();
    total += increase.nodes();
  }
  return total;
}

// What this cannot give back becomes empty nodes, which a scale-down removes.
void Autoscaler::GiveBack(const std::map<std::string, int32_t>& ordered, const Nodes& nodes,
                          const RoundReport& report) {
  if (ordered.empty()) return;
  absl::StatusOr<Provider::Listing> listing = parts_.provider.List(nodes, report.time);
  if (!listing.ok()) {
    reporter_.OnError("cloudProviderError", "cannot give back part of an order", listing.status());
    return;
  }
  std::set<std::string> known;
  for (const GroupState& state : report.assessment.groups) {
    for (const Instance& instance : state.group.instances) known.insert(instance.id);
  }
  for (Group& group : listing->groups) {
    const auto order = ordered.find(group.name());
    if (order == ordered.end()) continue;
    GroupState state{.group = std::move(group), .to_cancel = order->second};
    for (const Instance& instance : state.group.instances) {
      if (known.contains(instance.id) || state.to_cancel == 0) continue;
      --state.to_cancel;
      if (instance.node == nullptr && instance.can_be_deleted) state.to_delete.push_back(instance);
    }
    GiveUpMissingNodes(state, report.time);
  }
}

}  // namespace plimsoll::autoscaler
