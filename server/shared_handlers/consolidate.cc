#include "estimator_core/scaling/consolidate/consolidate.h"

#include <map>

#include "server/shared_handlers/cost.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/provision.h"
#include "server/shared_handlers/scaling.h"
#include "support/log.h"

namespace plimsoll::internal {
namespace {

absl::StatusOr<ConsolidationQuestion> ConsolidationIn(const v1::PlanConsolidationRequest& request,
                                                      absl::Time now, ShouldStop should_stop) {
  if (request.max_evictions() < 0) return kube::FieldError("max_evictions", "must not be negative");
  if (request.max_steps() < 0) return kube::FieldError("max_steps", "must not be negative");
  if (!(request.min_saving() >= 0)) return kube::FieldError("min_saving", "must be 0 or more");
  ConsolidationQuestion question{.least_saving = request.min_saving(),
                                 .survive = request.survive(),
                                 .as_scheduled = request.as_scheduled()};
  if (request.has_max_evictions()) question.most_evictions = request.max_evictions();
  if (request.max_steps() > 0) question.most_steps = request.max_steps();
  PLIMSOLL_ASSIGN_OR_RETURN(question.time_used,
                            TimeLimitOf(request.time_limit_seconds(), absl::Seconds(10)));
  PLIMSOLL_ASSIGN_OR_RETURN(question.rules, ConvertRules(request.rules(), now));
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("keep_room", request.keep_room_size(), kube::kMaxPlannedWorkloads));
  PLIMSOLL_ASSIGN_OR_RETURN(question.keep_room,
                            server::ConvertWorkloads(request.keep_room(), should_stop));
  size_t pods = 0;
  for (const FitWorkload& each : question.keep_room) pods += each.replicas;
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("the pods of keep_room", pods, kube::kMaxPlannedPods));
  return question;
}

void FillStep(const ConsolidationPlan& plan, const ConsolidationPlan::Step& step,
              v1::PlanConsolidationResponse::Step& out) {
  out.set_saving(TidyCost(step.saving));
  out.set_evictions(static_cast<int32_t>(step.moves.size()));
  std::map<std::string, std::vector<size_t>> added;
  for (const size_t node : step.added) added[plan.nodes[node].group->name].push_back(node);
  for (const auto& [group, nodes] : added) {
    v1::PlanConsolidationResponse::Step::Increase& increase = *out.add_increases();
    increase.set_node_group(group);
    for (const size_t node : nodes) increase.add_node_names(Printable(plan.nodes[node].name));
  }
  std::map<size_t, v1::PlanScaleDownResponse::Node*> removals;
  for (const size_t node : step.drained) {
    removals[node] = out.add_removals();
    removals[node]->set_name(Printable(plan.nodes[node].name));
    removals[node]->set_node_group(plan.nodes[node].group->name);
  }
  for (const auto& [pod, from, to] : step.moves) {
    v1::PlanScaleDownResponse::Move& move = *removals.at(from)->add_moves();
    move.set_namespace_(Printable(pod->identity->name_space));
    move.set_pod(Printable(pod->name));
    move.set_to(Printable(plan.nodes[to].name));
  }
}

}  // namespace

absl::StatusOr<v1::PlanConsolidationResponse> AnswerConsolidation(
    const server::Clusters& clusters, const v1::PlanConsolidationRequest& request, absl::Time now,
    ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot,
                            clusters.PinFresh(clusters.OrSole(request.rules().cluster())));
  PLIMSOLL_ASSIGN_OR_RETURN(ConsolidationQuestion question,
                            ConsolidationIn(request, now, should_stop));
  PLIMSOLL_ASSIGN_OR_RETURN(const Prices prices,
                            AssignPricesIn(*snapshot, request.rules().prices(), /*needs_all=*/true,
                                           question.rules.groups, should_stop));
  if (request.rules().has_holds()) {
    PLIMSOLL_ASSIGN_OR_RETURN(question.rules.held,
                              RoomHeldBy(*snapshot, request.rules().holds(), should_stop));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const ConsolidationPlan plan,
                            Consolidate(*snapshot, question, should_stop));
  v1::PlanConsolidationResponse response;
  for (const ConsolidationPlan::Step& step : plan.steps)
    FillStep(plan, step, *response.add_steps());
  for (const auto& verdict : plan.kept) FillVerdict(verdict, *response.add_kept());
  for (const std::string& name : plan.not_modelled) response.add_not_modelled(Printable(name));
  for (const std::string& warning : plan.warnings) response.add_warnings(Printable(warning));
  v1::Cost& cost = *response.mutable_cost();
  cost.set_hourly_before(TidyCost(plan.cost_before));
  cost.set_hourly(TidyCost(plan.cost));
  cost.set_lower_bound(TidyCost(plan.lower_bound));
  cost.set_in_cores(prices == Prices::kInCores);
  cost.set_time_limit_reached(plan.reached_time_limit);
  return response;
}

}  // namespace plimsoll::internal
