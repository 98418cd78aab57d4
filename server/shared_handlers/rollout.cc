#include "estimator_core/what_if/rollout/rollout.h"

#include <array>

#include "estimator_core/base/errors.h"
#include "kube/convert/request_limits.h"
#include "kube/release/convert.h"
#include "kube/release/deployed.h"
#include "kube/release/template_digest.h"
#include "server/shared_handlers/hpa.h"
#include "server/shared_handlers/outcome.h"
#include "server/shared_handlers/what_if.h"

namespace plimsoll::internal {
namespace {

// Null for no text.
absl::StatusOr<kube::ApiJson> ObjectIn(absl::string_view field, const std::string& text) {
  if (text.empty()) return kube::ApiJson();
  kube::ApiJson object = kube::ParseJsonToLimit(text);
  if (!object.is_object() || kube::IsNestedToLimit(object))
    return kube::FieldError(field, "is not an object in JSON");
  return object;
}

absl::StatusOr<Deployed::Stated> StatedIn(const v1::ReleasedWorkload& workload) {
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::ApiJson pod,
                            ObjectIn("template_json", workload.template_json()));
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::ApiJson spec,
                            ObjectIn("immutable_json", workload.immutable_json()));
  Deployed::Stated stated = {pod.is_null() ? "" : DigestOfTemplate(pod), RestartTimeIn(pod)};
  if (!spec.is_null()) stated.immutable = DigestsOfImmutableFields(spec);
  return stated;
}

// Returns what it could not find out.
absl::StatusOr<std::set<std::string>> MatchWithDeployed(const v1::RolloutRequest& request,
                                                        const Deployed& deployed,
                                                        Release& release) {
  std::set<std::string> not_modelled;
  size_t pods = 0;
  auto next = release.workloads.begin();
  PLIMSOLL_RETURN_IF_ERROR(
      kube::ForEachItem("workloads", request.workloads(), [&](const auto& each) -> absl::Status {
        ReleasedWorkload& workload = *next++;
        PLIMSOLL_ASSIGN_OR_RETURN(const Deployed::Stated stated, StatedIn(each));
        deployed.Describe(stated, workload);
        const int32_t running = workload.running ? workload.running->replicas : 0;
        pods += std::max({workload.replicas.value_or(1), running,
                          workload.autoscaler ? workload.autoscaler->min : 0});
        if (deployed.hides_autoscalers && workload.running && !workload.autoscaler &&
            workload.replicas.value_or(running) != running)
          not_modelled.insert("horizontalpodautoscalers (not allowed to read them)");
        return absl::OkStatus();
      }));
  if (pods <= kube::kMaxPlannedPods) return not_modelled;
  return kube::FieldError(
      "workloads",
      absl::StrCat("ask for ", pods, " replicas, and the limit is ", kube::kMaxPlannedPods));
}

void FillRollout(const RolloutAnswer::Workload& workload, v1::RolloutResponse::Workload& out) {
  constexpr std::array kChanges = {"new", "updated", "scaled", "unchanged"};
  out.set_change(kChanges.at(static_cast<size_t>(workload.change)));
  out.set_replicas(ClampToCount(workload.replicas));
  out.set_peak(ClampToCount(workload.peak));
  out.set_serving(ClampToCount(workload.serving));
  out.set_steps(ClampToCount(workload.steps));
  out.set_completes(!workload.obstacle);
  if (!workload.obstacle) return;
  out.set_stuck_at_step(
      ClampToCount(std::min(workload.steps_done + 1, std::max<int64_t>(workload.steps, 1))));
  server::FillReason(*workload.obstacle, *out.mutable_reason());
  FillSuggestions(workload.suggestions, *out.mutable_suggestions());
}

}  // namespace

absl::StatusOr<v1::RolloutResponse> AnswerRollout(const server::Clusters& clusters,
                                                  const v1::RolloutRequest& request,
                                                  ShouldStop should_stop) {
  const std::string cluster = clusters.OrSole(request.cluster());
  PLIMSOLL_RETURN_IF_ERROR(clusters.Pin(cluster).status());
  PLIMSOLL_RETURN_IF_ERROR(SuggestionTimer::Check(request.suggest_seconds()));
  PLIMSOLL_ASSIGN_OR_RETURN(Release release, ConvertRelease(request, should_stop));
  const DeployedReader read = clusters.DeployedReaderOf(cluster);
  if (!read) return absl::UnavailableError("the cluster is being replaced");
  std::set<std::string> namespaces;
  for (const ReleasedWorkload& workload : release.workloads) namespaces.insert(workload.name_space);
  const absl::StatusOr<std::shared_ptr<const Deployed>> deployed = read(namespaces, should_stop);
  if (!deployed.ok()) return AsOwnFailure(deployed.status());
  PLIMSOLL_ASSIGN_OR_RETURN(std::set<std::string> not_modelled,
                            MatchWithDeployed(request, **deployed, release));

  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.Pin(cluster));
  const SuggestionTimer timer(request.suggest_seconds(), should_stop);
  PLIMSOLL_ASSIGN_OR_RETURN(RolloutAnswer answer, Rollout(*snapshot, release, should_stop, timer));
  v1::RolloutResponse response;
  response.set_completes(answer.completes);
  response.set_exact(answer.exact && not_modelled.empty());
  for (size_t i = 0; i < answer.workloads.size(); ++i) {
    const ReleasedWorkload& workload = release.workloads[i];
    v1::RolloutResponse::Workload& row = *response.add_workloads();
    FillName(
        {"", workload.custom ? workload.custom->kind : std::string(NamesOf(workload.kind).kind),
         workload.name_space, workload.name},
        row);
    FillRollout(answer.workloads[i], row);
  }
  if (answer.victims.pods > 0) FillVictims(answer.victims, *response.mutable_victims());
  not_modelled.merge(answer.notes.not_modelled);
  FillStrings(not_modelled, *response.mutable_not_modelled());
  FillStrings(answer.notes.warnings, *response.mutable_warnings());
  timer.WarnIfRunOut(*response.mutable_warnings());
  return response;
}

}  // namespace plimsoll::internal
