#include "client/autoscaler/autoscaler.h"

#include <functional>
#include <utility>

#include "absl/strings/str_join.h"
#include "client/autoscaler/decide/consolidate.h"
#include "client/autoscaler/provisioning/provisioner.h"
#include "client/autoscaler/remove/node_marks.h"
#include "estimator_core/base/errors.h"
#include "support/log.h"

namespace plimsoll::autoscaler {
namespace {

int64_t UnschedulableIn(const v1::PlanScaleUpResponse& plan) {
  int64_t pods =
      int64_t{plan.unplaced_pods()} + plan.pods_on_existing_nodes() + plan.pods_on_upcoming_nodes();
  for (const auto& increase : plan.increases()) pods += increase.pods();
  for (const auto& [why, ignored] : plan.ignored_pods()) pods += ignored;
  return pods;
}

template <typename Plan>
absl::StatusOr<Plan> UnlessStale(absl::StatusOr<Plan> plan) {
  if (plan.ok() && plan->freshness().stale()) return absl::UnavailableError("the plan is stale");
  return plan;
}

}  // namespace

Autoscaler::Autoscaler(const Parts& parts)
    : parts_(parts),
      options_(parts.options),
      reporter_(options_.dry_run ? nullptr : &parts.api, options_.report, parts.metrics),
      remover_({parts.api, options_.drain, reporter_,
                std::min(options_.scan_interval, absl::Seconds(10))},
               options_.plan.expendable_pods_priority_cutoff, parts.provider, memory_,
               std::bind_front(&Autoscaler::PlanScaleDown, this)) {}

absl::Status Autoscaler::RunRound(const absl::StatusOr<Nodes>& nodes, absl::Time now) {
  reporter_.OnActivity("main", now);
  absl::StatusOr<Provider::Listing> listing =
      nodes.ok() ? parts_.provider.List(*nodes, now) : nodes.status();
  if (!listing.ok()) {
    memory_.unneeded_since.clear();
    reporter_.OnError(nodes.ok() ? "cloudProviderError" : "apiCallError",
                      "doing nothing, since the node groups are not known", listing.status());
    return listing.status();
  }
  const size_t all_groups = listing->groups.size() + listing->set_aside;
  RoundReport report{.time = now,
                     .assessment = Assess(std::move(listing->groups), *nodes, remover_.NodeNames(),
                                          options_.policy, now, memory_)};
  groups_ = report.assessment.Specs();
  reporter_.OnGroupsSetAside(all_groups - report.assessment.groups.size());
  std::ranges::copy(report.assessment.warnings, std::back_inserter(listing->warnings));
  if (groups_.empty()) listing->warnings.emplace_back("there is no node group");
  reporter_.OnWarnings("about the node groups", listing->warnings);
  for (const GroupState& state : report.assessment.groups) {
    if (state.has_just_failed)
      reporter_.OnGrowthFailed(state.group, memory_.groups[state.group.name()].backoff.failure());
  }
  // Even without a plan, since these only take back what an autoscaler did.
  remover_.Review(report.assessment, now);
  if (!options_.dry_run) SettleUnfinishedRemovals(report.assessment, now);

  if (report.assessment.halt.empty()) report.problem = Scale(*nodes, report);
  if (!report.problem.ok())
    reporter_.OnError("estimatorError", "there is no plan to act on", report.problem);
  // A node is unneeded for a time only if every round of that time said so.
  if (!report.assessment.halt.empty() || !report.problem.ok()) {
    memory_.unneeded_since.clear();
    memory_.consolidation.calm_since.reset();
  }
  report.removals_under_way = remover_.NodeNames().size();
  reporter_.OnRound(report);
  return report.problem;
}

absl::Status Autoscaler::Scale(const Nodes& nodes, RoundReport& report) {
  if (parts_.provisioner != nullptr && !std::exchange(is_turn_of_pods_, false)) {
    PLIMSOLL_ASSIGN_OR_RETURN(is_turn_of_pods_, OrderForRequests(nodes, report));
    if (is_turn_of_pods_) return absl::OkStatus();
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const v1::PlanScaleUpResponse plan,
                            PlanScaleUp(GrowthRequest(report.assessment)));

  reporter_.OnActivity("autoscaling", report.time);
  reporter_.OnWarnings("about the scale-up plan", {plan.warnings().begin(), plan.warnings().end()});
  reporter_.OnWarnings("not modelled in the scale-up plan",
                       {plan.not_modelled().begin(), plan.not_modelled().end()});
  report.unschedulable_pods = UnschedulableIn(plan);
  const bool room_is_coming =
      !options_.dry_run && NodesAreComingBack(report.assessment, report.time, memory_);
  if (!plan.pods_are_new() && !room_is_coming) Grow(plan, report);
  for (const GroupState& state : report.assessment.groups) GiveUpMissingNodes(state, report.time);
  const bool must_wait = PodsAwaitRoom(plan, report.time, memory_) || remover_.IsBusy();
  if (memory_.consolidation.step) {
    GoOnConsolidating(plan, must_wait, report);
    return absl::OkStatus();
  }
  PLIMSOLL_RETURN_IF_ERROR(Shrink(must_wait, report));
  if (options_.policy.consolidates &&
      IsTimeToConsolidate(report.assessment, report.shrinkage, must_wait, options_.policy,
                          report.time, memory_.consolidation))
    StartConsolidating(report);
  return absl::OkStatus();
}

v1::PlanScaleUpRequest Autoscaler::GrowthRequest(const Assessment& assessment) const {
  v1::PlanScaleUpRequest request = options_.plan.ScaleUpRequest();
  request.set_cluster(options_.cluster_name);
  *request.mutable_node_groups() = assessment.SpecsForGrowth();
  request.set_priorities_namespace(options_.report.name_space);
  // Pending pods do not respect holds, since kube-scheduler knows of none.
  if (parts_.provisioner != nullptr) request.mutable_holds();
  return request;
}

absl::StatusOr<v1::PlanScaleUpResponse> Autoscaler::PlanScaleUp(v1::PlanScaleUpRequest request) {
  absl::StatusOr<v1::PlanScaleUpResponse> plan = UnlessStale(parts_.estimator.PlanScaleUp(request));
  if (absl::IsInvalidArgument(plan.status()) && request.cheapest()) {
    // A price that is missing must not leave pods pending.
    reporter_.OnError("estimatorError", "planning without --cheapest", plan.status());
    request.set_cheapest(false);
    plan = UnlessStale(parts_.estimator.PlanScaleUp(request));
  }
  if (!absl::IsNotFound(plan.status()) || options_.cluster_name.empty()) return plan;
  // Cluster Autoscaler has a flag of that name, for the cloud's name of the cluster.
  std::vector<std::string> served;
  const v1::ListClustersResponse clusters =
      parts_.estimator.ListClusters().value_or(v1::ListClustersResponse());
  for (const auto& cluster : clusters.clusters()) served.push_back(Quoted(cluster.name()));
  return absl::NotFoundError(
      absl::StrCat("--cluster-name picks one of the estimator's clusters, and it has no ",
                   Quoted(options_.cluster_name),
                   served.size() == 1 ? "; leave the flag out, or give " : "; give one of ",
                   absl::StrJoin(served, ", ")));
}

absl::StatusOr<v1::PlanScaleDownResponse> Autoscaler::PlanScaleDown(
    const std::vector<std::string>& nodes) {
  // To the estimator, none would mean all.
  if (nodes.empty()) return v1::PlanScaleDownResponse();
  PLIMSOLL_ASSIGN_OR_RETURN(v1::PlanScaleDownRequest request, RulesFor(nodes));
  // A step of consolidation may drain nodes however full they are.
  if (memory_.consolidation.step) request.set_ignore_utilization(true);
  return UnlessStale(parts_.estimator.PlanScaleDown(request));
}

absl::StatusOr<v1::PlanScaleDownRequest> Autoscaler::RulesFor(
    const std::vector<std::string>& nodes) const {
  v1::PlanScaleDownRequest request = options_.plan.ScaleDownRequest();
  request.set_cluster(options_.cluster_name);
  request.clear_prices();
  *request.mutable_node_groups() = groups_;
  request.mutable_only_nodes()->Assign(nodes.begin(), nodes.end());
  request.set_evict_in_turns(true);
  if (parts_.provisioner == nullptr) return request;
  PLIMSOLL_ASSIGN_OR_RETURN(const Provisioner::Outlook outlook, parts_.provisioner->Look());
  *request.mutable_holds() = outlook.holds;
  return request;
}

void Autoscaler::SettleUnfinishedRemovals(Assessment& assessment, absl::Time now) {
  const auto has_worked = [&](const std::string& name, const absl::Status& status) {
    if (status.ok() || absl::IsNotFound(status)) return true;
    reporter_.OnError("apiCallError", "cannot settle an unfinished removal",
                      WithContext(name, status));
    return false;
  };
  const auto restore = [&](const NodeView& node) {
    if (has_worked(node.name(),
                   ClearMarks(parts_.api, node, options_.drain.cordons, /*even_if_asked=*/false)))
      Log(Severity::kInfo, "undid an unfinished removal", {{"node", node.name()}});
  };
  for (GroupState& state : assessment.groups) {
    // The taint goes last, so that no pod comes to a machine that is still first in line.
    std::set<std::string> still_marked;
    for (const Instance& each : state.to_spare) {
      if (!has_worked(each.id, parts_.provider.Spare(state.group, each)))
        still_marked.insert(each.id);
    }
    for (const Instance& each : state.abandoned) {
      if (!still_marked.contains(each.id)) restore(*each.node);
    }
    for (const Instance& each : state.latecomers)
      has_worked(each.id, remover_.KeepPodsOff(state.group, *each.node, now));
    if (state.to_delete_again.empty() || !state.group.CanShrink() || !state.IsAtRest()) continue;
    // One in a round, since the next one's target size must show how this one has fared.
    const Instance& again = state.to_delete_again.front();
    has_worked(again.id, remover_.DeleteAgain(state.group, again, now));
    state.group.may_shrink = false;
    state.to_delete.clear();
    state.to_cancel = 0;
  }
  for (const NodePointer& node : assessment.strays) restore(*node);
}

void Autoscaler::GiveUpMissingNodes(const GroupState& state, absl::Time now) {
  const Group& group = state.group;
  const auto has_worked = [&](const absl::Status& status) {
    if (!status.ok()) {
      reporter_.OnError("cloudProviderError", "cannot give up nodes that never came",
                        WithContext(group.name(), status));
    }
    return status.ok();
  };
  if (options_.dry_run) {
    if (const size_t nodes = state.to_delete.size() + state.to_cancel; nodes > 0) {
      Log(Severity::kInfo, "dry run: would give up nodes that never came",
          {{"group", group.name()}, {"nodes", absl::StrCat(nodes)}});
    }
    return;
  }
  if (state.to_cancel > 0) {
    if (!has_worked(parts_.provider.Resize(group, -state.to_cancel))) return;
    reporter_.OnOrderCancelled(group, state.to_cancel);
  }
  for (const Instance& instance : state.to_delete) {
    if (!has_worked(parts_.provider.Delete(group, instance))) return;
    memory_.groups[group.name()].deleted_at[instance.id] = now;
    reporter_.OnUnregisteredDeleted(group, instance);
  }
}

void Autoscaler::Grow(const v1::PlanScaleUpResponse& plan, RoundReport& report) {
  reporter_.OnActivity("scaleUp", report.time);
  for (const auto& increase : plan.increases()) Order(increase, report).IgnoreError();
  reporter_.OnUnplaced(plan);
}

absl::Status Autoscaler::Order(const v1::PlanScaleUpResponse::Increase& increase,
                               RoundReport& report) {
  std::vector<GroupState>& groups = report.assessment.groups;

  const auto state = std::ranges::find(groups, increase.node_group(),
                                       [](const GroupState& each) { return each.group.name(); });
  if (state == groups.end() || increase.nodes() <= 0)
    return absl::NotFoundError("there is no such group");
  const Group& group = state->group;
  if (options_.dry_run) {
    Log(Severity::kInfo, "dry run: would add nodes",
        {{"group", group.name()},
         {"nodes", absl::StrCat(increase.nodes())},
         {"pods", absl::StrCat(increase.pods())}});
    return absl::OkStatus();
  }
  GroupMemory& memory = memory_.groups[group.name()];
  remover_.GiveWay(group, report.time);
  absl::Status status = parts_.provider.Resize(
      group, increase.nodes() + state->places_to_add + state->surplus_to_add);
  // Only the reply may have been lost.
  if (status.ok() || absl::IsUnavailable(status)) memory.NoteOrder(report.time);
  // What it should give up was worked out for its size before.
  state->to_delete.clear();
  state->to_cancel = 0;
  if (status.ok()) {
    state->is_growing = true;
    reporter_.OnOrdered(group, increase);
  } else if (absl::IsAborted(status) || absl::IsCancelled(status)) {
    Log(Severity::kInfo, "not ordering nodes",
        {{"group", group.name()}, {"why", status.message()}});
  } else {
    state->backoff = GrowthFailure{"cloudProviderError", std::string(status.message())};
    memory.backoff.Fail(*state->backoff, options_.policy, report.time);
    reporter_.OnGrowthFailed(group, *state->backoff);
  }
  return status;
}

absl::Status Autoscaler::Shrink(bool must_wait, RoundReport& report) {
  PLIMSOLL_ASSIGN_OR_RETURN(
      const v1::PlanScaleDownResponse plan,
      PlanScaleDown(RemovableNodes(report.assessment, options_.policy, memory_)));
  reporter_.OnActivity("scaleDown", report.time);
  reporter_.OnWarnings("not modelled in the scale-down plan",
                       {plan.not_modelled().begin(), plan.not_modelled().end()});
  for (const v1::PlanScaleDownResponse::Node& kept : plan.kept()) {
    if (kept.node_group().empty()) continue;
    ++report.unremovable[kept.reason().rule()];
    if (LogVerbosityIsAtLeast(4))
      Log(Severity::kInfo, "a node stays",
          {{"node", kept.name()}, {"why", kept.reason().message()}});
  }
  report.shrinkage =
      DecideShrinkage(report.assessment, plan, must_wait, options_.policy, report.time, memory_);
  CarryOut(report.shrinkage, report.time);
  return absl::OkStatus();
}

void Autoscaler::CarryOut(const Shrinkage& shrinkage, absl::Time now) {
  if (options_.dry_run) {
    for (const Departure& each : shrinkage.due) {
      Log(Severity::kInfo, "dry run: would remove a node",
          {{"group", each.group.name()}, {"node", each.node().name()}});
    }
    return;
  }
  if (!shrinkage.due.empty()) remover_.Start(shrinkage.due, now);
  const auto check = [&](const NodeView& node, const absl::Status& status) {
    if (!status.ok() && !absl::IsNotFound(status))
      reporter_.OnError("apiCallError", "cannot change a node's taints",
                        WithContext(node.name(), status));
  };
  for (const NodePointer& node : shrinkage.to_unmark)
    check(*node, ClearCandidateMark(parts_.api, *node));
  for (const NodePointer& node : shrinkage.to_mark)
    check(*node, MarkAsCandidate(parts_.api, *node, now));
}

}  // namespace plimsoll::autoscaler
