#include "estimator_core/scaling/down/scale_down.h"

#include "estimator_core/base/errors.h"
#include "estimator_core/scaling/node_taints.h"
#include "kube/convert/field_error.h"
#include "kube/scaling/node_groups.h"
#include "server/shared_handlers/cost.h"
#include "server/shared_handlers/provision.h"
#include "server/shared_handlers/reason.h"
#include "server/shared_handlers/scaling.h"

namespace plimsoll::internal {

using scaling::ScaleDownPlan;
using scaling::ScaleDownQuestion;

absl::StatusOr<ScaleDownQuestion> ConvertRules(const v1::PlanScaleDownRequest& request,
                                               absl::Time now) {
  ScaleDownQuestion question{
      .ignore_daemonsets_utilization = request.ignore_daemonsets_utilization(),
      .ignore_mirror_pods_utilization = request.ignore_mirror_pods_utilization(),
      .drain = {.min_replica_count = request.min_replica_count(), .now = now},
      .evicts_in_turns = request.evict_in_turns(),
      .only_nodes = {request.only_nodes().begin(), request.only_nodes().end()},
      .heeds_utilization = !request.ignore_utilization()};
  scaling::DrainRules& drain = question.drain;
  if (request.has_expendable_pods_priority_cutoff())
    drain.expendable_below = request.expendable_pods_priority_cutoff();
  if (request.has_skip_nodes_with_system_pods())
    drain.skip_nodes_with_system_pods = request.skip_nodes_with_system_pods();
  if (request.has_skip_nodes_with_local_storage())
    drain.skip_nodes_with_local_storage = request.skip_nodes_with_local_storage();
  if (request.has_skip_nodes_with_custom_controller_pods())
    drain.skip_nodes_with_custom_controller_pods = request.skip_nodes_with_custom_controller_pods();
  if (request.has_scale_down_unready_enabled())
    question.removes_unready_nodes = request.scale_down_unready_enabled();
  if (request.has_scale_down_utilization_threshold())
    question.utilization_threshold = request.scale_down_utilization_threshold();
  if (request.has_scale_down_gpu_utilization_threshold())
    question.gpu_utilization_threshold = request.scale_down_gpu_utilization_threshold();
  for (const auto& [field, threshold] :
       {std::pair("scale_down_utilization_threshold", question.utilization_threshold),
        std::pair("scale_down_gpu_utilization_threshold", question.gpu_utilization_threshold)}) {
    const bool is_share = threshold >= 0 && threshold <= 1;
    if (!is_share) return kube::FieldError(field, "must be from 0 to 1");
  }
  PLIMSOLL_ASSIGN_OR_RETURN(question.groups, kube::ConvertNodeGroups(request.node_groups()));
  PLIMSOLL_ASSIGN_OR_RETURN(question.taints, kube::ConvertTaintKeys(request.taints()));
  PLIMSOLL_ASSIGN_OR_RETURN(question.limits, kube::ConvertLimits(request.limits()));
  return question;
}

void FillVerdict(const ScaleDownPlan::Verdict& verdict, v1::PlanScaleDownResponse::Node& out) {
  out.set_name(Printable(verdict.node->name));
  if (verdict.group != nullptr) out.set_node_group(verdict.group->name);
  out.set_utilization(verdict.utilization);
  out.set_to_be_deleted(scaling::HasTaint(*verdict.node, scaling::kToBeDeletedTaint));
  if (!verdict.reason.rule.empty()) server::FillReason(verdict.reason, *out.mutable_reason());
  for (const auto& [pod, to] : verdict.moves) {
    v1::PlanScaleDownResponse::Move& move = *out.add_moves();
    move.set_namespace_(Printable(pod->identity->name_space));
    move.set_pod(Printable(pod->name));
    move.set_to(Printable(to->name));
  }
}

}  // namespace plimsoll::internal

namespace plimsoll::server {

absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(const Clusters& clusters,
                                                        const v1::PlanScaleDownRequest& request,
                                                        absl::Time now, ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot,
                            clusters.PinFresh(clusters.OrSole(request.cluster())));
  PLIMSOLL_ASSIGN_OR_RETURN(scaling::ScaleDownQuestion question,
                            internal::ConvertRules(request, now));
  PLIMSOLL_ASSIGN_OR_RETURN(
      const internal::Prices prices,
      internal::AssignPricesIn(*snapshot, request.prices(), /*needs_all=*/false, question.groups,
                               should_stop));
  if (request.has_holds()) {
    PLIMSOLL_ASSIGN_OR_RETURN(question.held,
                              internal::RoomHeldBy(*snapshot, request.holds(), should_stop));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const scaling::ScaleDownPlan plan,
                            scaling::PlanScaleDown(*snapshot, question, should_stop));
  v1::PlanScaleDownResponse response;
  const auto fill = [](const std::vector<scaling::ScaleDownPlan::Verdict>& verdicts, auto& rows) {
    double cost = 0;
    for (const scaling::ScaleDownPlan::Verdict& verdict : verdicts) {
      internal::FillVerdict(verdict, *rows.Add());
      if (verdict.group != nullptr) cost += verdict.group->hourly_price.value_or(0);
    }
    return cost;
  };
  const double saved = fill(plan.removals, *response.mutable_removals());
  const double cost = fill(plan.kept, *response.mutable_kept());
  if (prices == internal::Prices::kAll) {
    response.mutable_cost()->set_hourly(internal::TidyCost(cost));
    response.mutable_cost()->set_hourly_before(internal::TidyCost(cost + saved));
  }
  for (const std::string& name : plan.not_modelled) response.add_not_modelled(Printable(name));
  return response;
}

}  // namespace plimsoll::server
