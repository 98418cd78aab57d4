#include "estimator_core/hpa/report.h"

#include <algorithm>
#include <iterator>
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

// A webhook may add containers to every pod, which the template does not show. The next pod is
// taken to get the same ones as the newest.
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

// The replicas that a target needs to reach its maximum.
struct Lack {
  std::vector<FitWorkload> replica;
  int64_t replicas = 0;

  std::vector<FitWorkload> AllPods() && {
    for (FitWorkload& each : replica) each.replicas *= replicas;
    return std::move(replica);
  }
};
// By namespace and name of the target.
using Lacking = std::map<std::pair<std::string, std::string>, Lack>;

absl::Status WhyUnknown(const Autoscaler& autoscaler) {
  return autoscaler.target.ok() ? autoscaler.target->pod.status() : autoscaler.target.status();
}

// In replicas. The target must be known.
int32_t PlacedAmong(const Autoscaler& autoscaler, Pods pods) {
  return static_cast<int32_t>(
      std::ranges::count_if(pods,
                            [](const ScaledPod* pod) { return pod->is_bound && IsLive(pod); }) /
      autoscaler.target->replica.selected);
}

// One more replica of the target, which must be known.
std::vector<FitWorkload> NextReplicaOf(const Autoscaler& autoscaler, Pods pods,
                                       std::vector<std::string>& warnings) {
  std::vector<FitWorkload> replica = autoscaler.target->replica.pods;
  if (replica.empty()) replica.push_back({autoscaler.name_space, *autoscaler.target->pod});
  AddInjectedContainers(pods, replica[0].pod.resources, warnings);
  return replica;
}

// Of two autoscalers with one target, the higher maximum counts.
void AddLacking(const Autoscaler& autoscaler, Pods pods, std::vector<FitWorkload> replica,
                Lacking& wanted) {
  const int32_t lacking = autoscaler.max_replicas - PlacedAmong(autoscaler, pods);
  if (lacking <= 0) return;
  Lack& kept =
      wanted.try_emplace({autoscaler.name_space, autoscaler.target_name}, Lack{std::move(replica)})
          .first->second;
  kept.replicas = std::max<int64_t>(kept.replicas, lacking);
}

// Sets the report's headroom, and adds the replicas that its target lacks to `wanted`. If the
// target cannot be read, that becomes a warning. The only error is Fit's.
absl::Status FindHeadroom(const Snapshot& snapshot, Pods pods, ShouldStop should_stop,
                          internal::HpaReport& report, Lacking& wanted) {
  const Autoscaler& autoscaler = *report.autoscaler;
  if (const absl::Status unknown = WhyUnknown(autoscaler); !unknown.ok()) {
    report.warnings.push_back(absl::StrCat("The headroom is unknown: ", unknown.message()));
    return absl::OkStatus();
  }
  Headroom headroom{.placed = PlacedAmong(autoscaler, pods)};
  if (autoscaler.target->replica.has_no_count)
    report.decision.current = report.decision.desired = report.decision.recommended =
        headroom.placed;
  constexpr int32_t kWorthShowing = 100;
  FitQuestion question{
      .workloads = NextReplicaOf(autoscaler, pods, report.warnings),
      .detail = FitQuestion::Detail::kLimit,
      .most_to_place = std::max(autoscaler.max_replicas - headroom.placed, kWorthShowing)};
  PLIMSOLL_ASSIGN_OR_RETURN(headroom.more, Fit(snapshot, question, should_stop));
  headroom.reachable = std::min(autoscaler.max_replicas,
                                ClampToCount(int64_t{headroom.placed} + headroom.more.sets));
  if (headroom.reachable < report.decision.recommended) {
    report.warnings.push_back(absl::StrCat("It wants ", report.decision.recommended,
                                           " replicas, but only ", headroom.reachable,
                                           " can run."));
  }
  if (headroom.reachable < autoscaler.max_replicas) {
    question.detail = FitQuestion::Detail::kAll;
    PLIMSOLL_ASSIGN_OR_RETURN(const FitAnswer in_full, Fit(snapshot, question, should_stop));
    for (const std::string& warning : in_full.warnings)
      report.warnings.push_back("Its maximum is out of reach, but " + warning + ".");
  }
  report.headroom = std::move(headroom);
  AddLacking(autoscaler, pods, std::move(question.workloads), wanted);
  return absl::OkStatus();
}

// If one maximum is out of reach by itself, then all together are too. The joint placement may
// still have succeeded, through a lucky order that the scheduler need not follow, so it is
// overruled.
void RequireEachAlone(internal::HpaReports& reports) {
  for (const internal::HpaReport& report : reports.each) {
    if (reports.together.limited_by || !report.headroom) continue;
    if (report.headroom->reachable < report.autoscaler->max_replicas)
      reports.together.limited_by = report.headroom->more.limited_by;
  }
}

}  // namespace
}  // namespace plimsoll::hpa

namespace plimsoll::internal {

LackingReplicas ReplicasToMaximums(const hpa::Inputs& inputs) {
  const std::vector<hpa::Selection> selections = SelectPods(inputs.autoscalers, inputs.pods);
  LackingReplicas lacking;
  hpa::Lacking wanted;
  std::vector<std::string> warnings;
  for (size_t i = 0; i < selections.size(); ++i) {
    const hpa::Autoscaler& autoscaler = inputs.autoscalers[i];
    if (const absl::Status unknown = hpa::WhyUnknown(autoscaler); !unknown.ok()) {
      lacking.not_modelled.push_back(absl::StrCat(
          "the target of HorizontalPodAutoscaler ",
          Quoted(autoscaler.name_space + "/" + autoscaler.name), " (", unknown.message(), ")"));
      continue;
    }
    hpa::AddLacking(autoscaler, selections[i].pods,
                    hpa::NextReplicaOf(autoscaler, selections[i].pods, warnings), wanted);
  }
  for (auto& [target, lack] : wanted) {
    for (FitWorkload& workload : std::move(lack).AllPods()) {
      lacking.names.push_back(target.second);
      lacking.workloads.push_back(std::move(workload));
    }
  }
  return lacking;
}

absl::StatusOr<HpaReports> ReportOnHpas(const Snapshot& snapshot, const hpa::Inputs& inputs,
                                        const std::string& name, const hpa::Settings& settings,
                                        ShouldStop should_stop) {
  const std::vector<hpa::Selection> selections = SelectPods(inputs.autoscalers, inputs.pods);
  HpaReports reports;
  hpa::Lacking wanted;
  for (size_t i = 0; i < selections.size(); ++i) {
    const hpa::Autoscaler& autoscaler = inputs.autoscalers[i];
    if (!name.empty() && autoscaler.name != name) continue;
    HpaReport& report = reports.each.emplace_back(HpaReport{
        &autoscaler, Decide(autoscaler, selections[i].pods, selections[i].rival, settings)});
    if (report.decision.reason == "AmbiguousSelector") report.warnings = report.decision.steps;
    if (autoscaler.metrics.empty())
      report.warnings.emplace_back("KEDA's triggers are not read, so only the headroom is known.");
    for (const hpa::Proposal& proposal : report.decision.proposals)
      report.warnings.insert(report.warnings.end(), proposal.traps.begin(), proposal.traps.end());
    PLIMSOLL_RETURN_IF_ERROR(
        hpa::FindHeadroom(snapshot, selections[i].pods, should_stop, report, wanted));
  }

  std::vector<FitWorkload> workloads;
  workloads.reserve(wanted.size());
  for (auto& [target, lack] : wanted)
    std::ranges::move(std::move(lack).AllPods(), std::back_inserter(workloads));
  PLIMSOLL_ASSIGN_OR_RETURN(reports.together,
                            FitTogether(snapshot, std::move(workloads), should_stop));
  hpa::RequireEachAlone(reports);
  return reports;
}

}  // namespace plimsoll::internal
