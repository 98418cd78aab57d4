#include "server/shared_handlers/hpa.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/resources/format.h"
#include "kube/api/names.h"
#include "kube/convert/field_error.h"
#include "kube/hpa/custom_targets.h"
#include "kube/hpa/inputs.h"
#include "kube/hpa/read_live.h"
#include "server/shared_handlers/reason.h"

namespace plimsoll::server {
namespace {

absl::StatusOr<hpa::Settings> SettingsIn(const v1::ExplainHpasRequest& request) {
  constexpr double kLargest = 1e6;
  for (const auto& [field, value] :
       {std::pair("load", request.load()), std::pair("tolerance", request.tolerance()),
        std::pair("cpu_initialization_period_seconds", request.cpu_initialization_period_seconds()),
        std::pair("initial_readiness_delay_seconds", request.initial_readiness_delay_seconds()),
        std::pair("downscale_stabilization_seconds", request.downscale_stabilization_seconds())}) {
    if (std::isnan(value) || value < 0 || value > kLargest)
      return kube::FieldError(field, "must be from 0 to 1000000");
  }
  for (const auto& [field, name] :
       {std::pair("namespace", request.namespace_()), std::pair("name", request.name())}) {
    if (!name.empty() && !kube::IsName(name))
      return kube::FieldError(field, "is not a Kubernetes name");
  }
  hpa::Settings settings;
  if (request.has_load()) settings.load = request.load();
  if (request.has_tolerance()) settings.tolerance = request.tolerance();
  if (request.has_cpu_initialization_period_seconds())
    settings.cpu_initialization_period = absl::Seconds(request.cpu_initialization_period_seconds());
  if (request.has_initial_readiness_delay_seconds())
    settings.initial_readiness_delay = absl::Seconds(request.initial_readiness_delay_seconds());
  if (request.has_downscale_stabilization_seconds())
    settings.downscale_stabilization = absl::Seconds(request.downscale_stabilization_seconds());
  return settings;
}

void AddAll(const std::vector<std::string>& lines,
            google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const std::string& line : lines) out.Add(Printable(line));
}

void Fill(const hpa::Proposal& proposal, v1::HpaMetric& out) {
  out.set_description(Printable(proposal.metric));
  if (proposal.replicas) out.set_proposed_replicas(*proposal.replicas);
  if (proposal.ratio) out.set_ratio(*proposal.ratio);
  for (const hpa::ContainerUse& use : proposal.containers) {
    v1::HpaMetric::Container& container = *out.add_containers();
    container.set_name(Printable(use.name));
    container.set_sidecar(use.is_sidecar);
    container.set_usage(FormatQuantity(use.usage));
    if (use.request) container.set_request(FormatQuantity(*use.request));
  }
  for (const hpa::PodsSetAside& pods : proposal.set_aside) {
    v1::HpaMetric::PodsSetAside& group = *out.add_set_aside();
    group.set_why(pods.why);
    group.set_count(pods.count);
    AddAll(pods.names, *group.mutable_names());
  }
  AddAll(proposal.steps, *out.mutable_steps());
}

void Fill(const hpa::Headroom& headroom, v1::HpaHeadroom& out) {
  out.set_placed_replicas(headroom.placed);
  out.set_more_replicas(headroom.more.sets);
  out.set_exact(headroom.more.exact);
  AddAll(headroom.more.not_modelled, *out.mutable_not_modelled());
  FillReason(headroom.more.limited_by, *out.mutable_limited_by());
  out.set_reachable_replicas(headroom.reachable);
}

void Fill(const internal::HpaReport& report, v1::Hpa& out) {
  const hpa::Autoscaler& autoscaler = *report.autoscaler;
  const hpa::Decision& decision = report.decision;
  out.set_namespace_(Printable(autoscaler.name_space));
  out.set_name(Printable(autoscaler.name));
  out.set_target(Printable(autoscaler.target_name));
  out.set_min_replicas(autoscaler.min_replicas);
  out.set_max_replicas(autoscaler.max_replicas);
  out.set_current_replicas(decision.current);
  out.set_desired_replicas(decision.desired);
  out.set_recommended_replicas(decision.recommended);
  out.set_reason(decision.reason);
  out.set_stabilization_seconds(absl::ToDoubleSeconds(decision.stabilization));
  for (const hpa::Proposal& proposal : decision.proposals) Fill(proposal, *out.add_metrics());
  AddAll(decision.steps, *out.mutable_steps());
  AddAll(report.warnings, *out.mutable_warnings());
  if (report.headroom) Fill(*report.headroom, *out.mutable_headroom());
}

std::vector<std::string> SetAsideOf(const kube::HpaObjects& objects,
                                    const v1::ExplainHpasRequest& request) {
  std::vector<std::string> lines;
  const auto is_asked_about = [&](const kube::HpaObjects::Key& key) {
    return (request.namespace_().empty() || key.first == request.namespace_()) &&
           (request.name().empty() || key.second == request.name());
  };
  for (const auto& [key, odd] : objects.set_aside) {
    if (!is_asked_about(key)) continue;
    lines.push_back(absl::StrCat("HorizontalPodAutoscaler ", Quoted(key.first + "/" + key.second),
                                 " cannot be read (", odd.second, ")"));
  }
  for (const auto& [key, line] : objects.unread_scalers) {
    if (is_asked_about(key)) lines.push_back(line);
  }
  return lines;
}

}  // namespace

v1::ExplainHpasResponse ResponseFor(const internal::HpaReports& reports) {
  v1::ExplainHpasResponse response;
  for (const internal::HpaReport& report : reports.each) Fill(report, *response.add_items());
  v1::ExplainHpasResponse::Together& together = *response.mutable_together();
  together.set_pods_needed(reports.together.pods);
  together.set_pods_without_node(reports.together.unplaced);
  if (reports.together.limited_by) {
    together.set_reachable(false);
    FillReason(*reports.together.limited_by, *together.mutable_limited_by());
  } else if (std::ranges::all_of(response.items(), &v1::Hpa::has_headroom)) {
    together.set_reachable(true);
  }
  return response;
}

absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(const Clusters& clusters,
                                                    const v1::ExplainHpasRequest& request,
                                                    ShouldStop should_stop) {
  const std::string cluster = clusters.OrSole(request.cluster());
  PLIMSOLL_RETURN_IF_ERROR(clusters.Pin(cluster).status());
  PLIMSOLL_ASSIGN_OR_RETURN(hpa::Settings settings, SettingsIn(request));
  const HpaReader read = clusters.HpaReaderOf(cluster);
  if (!read) return absl::UnavailableError("the cluster is being replaced");
  absl::StatusOr<kube::HpaObjects> objects =
      read({request.namespace_(), request.name()}, should_stop);
  if (!objects.ok()) return internal::AsOwnFailure(objects.status());
  settings.now = objects->time;
  kube::ReadKeptObjects(request.namespace_(), *objects);
  const std::vector<std::string> warnings = objects->warnings;
  const std::vector<std::string> set_aside = SetAsideOf(*objects, request);
  const hpa::Inputs inputs = kube::InputsFrom(*std::move(objects), request.namespace_());

  // Not before the pods were read, or one placed meanwhile would count both as placed and as room.
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.Pin(cluster));
  PLIMSOLL_ASSIGN_OR_RETURN(
      const internal::HpaReports reports,
      internal::ReportOnHpas(*snapshot, inputs, request.name(), settings, should_stop));
  if (!reports.each.empty() || !set_aside.empty() || request.name().empty()) {
    v1::ExplainHpasResponse response = ResponseFor(reports);
    AddAll(set_aside, *response.mutable_set_aside());
    // With no autoscaler to carry them, they are all that there is to say.
    if (request.name().empty()) {
      AddAll(warnings, response.items().empty() ? *response.mutable_set_aside()
                                                : *response.mutable_items(0)->mutable_warnings());
    }
    if (!set_aside.empty() && response.together().reachable())
      response.mutable_together()->clear_reachable();
    return response;
  }
  return absl::NotFoundError(absl::StrCat(
      "there is no HorizontalPodAutoscaler ", Quoted(request.name()),
      request.namespace_().empty() ? "" : " in namespace " + Quoted(request.namespace_())));
}

}  // namespace plimsoll::server

namespace plimsoll::internal {

absl::Status AsOwnFailure(const absl::Status& status) {
  if (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) return status;
  return absl::FailedPreconditionError(Printable(status.message()));
}

absl::StatusOr<LackingReplicas> ReadReplicasToMaximums(const server::Clusters& clusters,
                                                       const std::string& cluster,
                                                       const std::string& name_space,
                                                       ShouldStop should_stop) {
  if (!name_space.empty() && !kube::IsName(name_space))
    return kube::FieldError("hpa_namespace", "is not a Kubernetes name");
  const server::HpaReader read = clusters.HpaReaderOf(cluster);
  if (!read) return absl::UnavailableError("the cluster is being replaced");
  absl::StatusOr<kube::HpaObjects> objects = read({name_space}, should_stop);
  if (!objects.ok()) return AsOwnFailure(objects.status());
  kube::ReadKeptObjects(name_space, *objects);
  v1::ExplainHpasRequest scope;
  scope.set_namespace_(name_space);
  std::vector<std::string> set_aside = server::SetAsideOf(*objects, scope);
  set_aside.insert(set_aside.end(), objects->warnings.begin(), objects->warnings.end());
  const hpa::Inputs inputs = kube::InputsFrom(*std::move(objects), name_space);
  if (inputs.autoscalers.empty() && set_aside.empty())
    return absl::NotFoundError(
        absl::StrCat("there is no HorizontalPodAutoscaler",
                     name_space.empty() ? "" : " in namespace " + Quoted(name_space)));
  LackingReplicas lacking = ReplicasToMaximums(inputs);
  lacking.not_modelled.insert(lacking.not_modelled.end(), set_aside.begin(), set_aside.end());
  return lacking;
}

}  // namespace plimsoll::internal
