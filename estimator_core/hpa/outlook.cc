#include "estimator_core/hpa/outlook.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/hpa/selection.h"
#include "estimator_core/resources/saturating.h"

namespace plimsoll::hpa {
namespace {

using Phase = ScaledPod::Phase;

bool IsLive(const ScaledPod* pod) {
  return !pod->is_terminating && pod->phase != Phase::kGone && pod->phase != Phase::kFailed &&
         pod->phase != Phase::kSucceeded;
}

// A webhook may add containers to every pod. The newest pod is the best guide to the next.
void AddInjectedContainers(Pods pods, PodResources& planned, std::vector<std::string>& warnings) {
  const ScaledPod* newest = nullptr;
  for (const ScaledPod* pod : pods) {
    if (IsLive(pod) && (newest == nullptr || pod->started > newest->started)) newest = pod;
  }
  if (newest == nullptr) return;
  for (const auto list : {&PodResources::containers, &PodResources::init_containers}) {
    for (const ContainerResources& container : newest->resources.*list) {
      if (std::ranges::count(planned.*list, container.name, &ContainerResources::name) > 0)
        continue;
      (planned.*list).push_back(container);
      warnings.push_back(
          absl::StrCat("Its pods have a container ", Quoted(container.name),
                       " that its template lacks. The headroom assumes that new pods get it too."));
    }
  }
}

// The replicas that each target lacks to its maximum.
using Wanted = std::map<std::pair<std::string, std::string>, FitWorkload>;

// Fails only as Fit does. A headroom that cannot be known is no failure.
absl::Status FindHeadroom(const Snapshot& snapshot, Pods pods, ShouldStop should_stop,
                          Outlook& outlook, Wanted& wanted) {
  const Autoscaler& autoscaler = *outlook.autoscaler;
  const absl::Status unknown =
      autoscaler.target.ok() ? autoscaler.target->pod.status() : autoscaler.target.status();
  if (!unknown.ok()) {
    outlook.warnings.push_back(absl::StrCat("The headroom is unknown: ", unknown.message()));
    return absl::OkStatus();
  }
  Headroom headroom{.placed = static_cast<int32_t>(std::ranges::count_if(
                        pods, [](const ScaledPod* pod) { return pod->is_bound && IsLive(pod); }))};
  const int32_t lacking = autoscaler.max_replicas - headroom.placed;
  constexpr int32_t kWorthShowing = 100;
  FitQuestion question{.workloads = {{autoscaler.name_space, *autoscaler.target->pod}},
                       .detail = FitQuestion::Detail::kLimit,
                       .most_to_place = std::max(lacking, kWorthShowing)};
  FitWorkload& workload = question.workloads[0];
  AddInjectedContainers(pods, workload.pod.resources, outlook.warnings);
  PLIMSOLL_ASSIGN_OR_RETURN(headroom.more, Fit(snapshot, question, should_stop));
  headroom.reachable = std::min(autoscaler.max_replicas,
                                ClampToCount(int64_t{headroom.placed} + headroom.more.sets));
  if (headroom.reachable < outlook.decision.recommended) {
    outlook.warnings.push_back(absl::StrCat("It wants ", outlook.decision.recommended,
                                            " replicas, but only ", headroom.reachable,
                                            " can run."));
  }
  if (headroom.reachable < autoscaler.max_replicas) {
    question.detail = FitQuestion::Detail::kAll;
    PLIMSOLL_ASSIGN_OR_RETURN(const FitAnswer in_full, Fit(snapshot, question, should_stop));
    for (const std::string& warning : in_full.warnings)
      outlook.warnings.push_back("Its maximum is out of reach, but " + warning + ".");
  }
  outlook.headroom = std::move(headroom);

  if (lacking > 0) {
    workload.replicas = lacking;
    FitWorkload& kept =
        wanted.try_emplace({autoscaler.name_space, autoscaler.target_name}, std::move(workload))
            .first->second;
    kept.replicas = std::max<int64_t>(kept.replicas, lacking);
  }
  return absl::OkStatus();
}

// Placed together, one of them may find room that it lacks alone only by luck.
void RequireEachAlone(Outlooks& outlooks) {
  for (const Outlook& outlook : outlooks.each) {
    if (outlooks.together.limited_by || !outlook.headroom) continue;
    if (outlook.headroom->reachable < outlook.autoscaler->max_replicas)
      outlooks.together.limited_by = outlook.headroom->more.limited_by;
  }
}

}  // namespace

absl::StatusOr<Outlooks> LookAhead(const Snapshot& snapshot, const Inputs& inputs,
                                   const std::string& name, const Settings& settings,
                                   ShouldStop should_stop) {
  const std::vector<Selection> selections = SelectPods(inputs.autoscalers, inputs.pods);
  Outlooks outlooks;
  Wanted wanted;
  for (size_t i = 0; i < selections.size(); ++i) {
    const Autoscaler& autoscaler = inputs.autoscalers[i];
    if (!name.empty() && autoscaler.name != name) continue;
    Outlook& outlook = outlooks.each.emplace_back(Outlook{
        &autoscaler, Decide(autoscaler, selections[i].pods, selections[i].rival, settings)});
    if (outlook.decision.reason == "AmbiguousSelector") outlook.warnings = outlook.decision.steps;
    for (const Proposal& proposal : outlook.decision.proposals)
      outlook.warnings.insert(outlook.warnings.end(), proposal.traps.begin(), proposal.traps.end());
    PLIMSOLL_RETURN_IF_ERROR(
        FindHeadroom(snapshot, selections[i].pods, should_stop, outlook, wanted));
  }

  std::vector<FitWorkload> workloads;
  workloads.reserve(wanted.size());
  for (auto& [target, workload] : wanted) workloads.push_back(std::move(workload));
  PLIMSOLL_ASSIGN_OR_RETURN(outlooks.together,
                            FitTogether(snapshot, std::move(workloads), should_stop));
  RequireEachAlone(outlooks);
  return outlooks;
}

}  // namespace plimsoll::hpa
