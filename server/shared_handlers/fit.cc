#include "server/shared_handlers/fit.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_join.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/resources/format.h"
#include "estimator_core/what_if/preempt.h"
#include "kube/convert/gangs.h"
#include "kube/convert/metadata.h"
#include "kube/convert/pod_template.h"
#include "kube/convert/request_limits.h"
#include "kube/convert/selectors.h"
#include "server/shared_handlers/outcome.h"
#include "server/shared_handlers/reason.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

using kube::FieldError;

absl::StatusOr<FitQuestion> QuestionIn(const v1::FitRequest& request, ShouldStop should_stop) {
  FitQuestion question;
  if (request.workloads().empty()) return FieldError("workloads", "is missing");
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("workloads", request.workloads_size(), kube::kMaxWorkloads));
  PLIMSOLL_ASSIGN_OR_RETURN(question.workloads, ConvertWorkloads(request.workloads(), should_stop));

  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("without_nodes", request.without_nodes_size(), kube::kMaxSelectors));
  for (const std::string& text : request.without_nodes()) {
    if (should_stop()) return OutOfTime();
    const absl::StatusOr<LabelSelector> selector = kube::ParseSelector(text);
    if (!selector.ok()) return WithContext("without_nodes", selector.status());
    question.without_nodes.push_back({.on_labels = *selector});
  }

  PLIMSOLL_RETURN_IF_ERROR(
      internal::ConvertTopologyKeys("within", request.within(), question.within));
  if (request.per_node() || !request.per_label().empty()) {
    if (question.workloads.size() > 1 || question.workloads[0].replicas > 1) {
      return FieldError("placement_by", "is for a set of one pod only");
    }
    question.placement_by = request.per_label();
  }
  return question;
}

void Fill(const WorkloadReport& report, v1::FitResponse::WorkloadReport& out) {
  out.set_usable_nodes(report.usable_nodes);
  for (const auto& [reason, nodes] : report.excluded_nodes) {
    v1::FitResponse::Exclusion& exclusion = *out.add_excluded();
    FillReason(reason, *exclusion.mutable_reason());
    exclusion.set_nodes(nodes);
  }
  for (const ResourceReport& resource : report.resources) {
    v1::FitResponse::Resource& row = *out.add_resources();
    row.set_name(Printable(resource.name));
    row.set_per_pod(FormatQuantity(resource.per_pod));
    row.set_allocatable(FormatQuantity(resource.allocatable));
    row.set_free(FormatQuantity(resource.free));
    row.set_room_for(resource.room_for);
    row.set_stranded(FormatQuantity(resource.stranded));
    for (const RequestPart& part : resource.parts) {
      v1::FitResponse::RequestPart& term = *row.add_parts();
      term.set_source(part.source);
      term.set_amount(FormatQuantity(part.amount));
      term.set_defaulted_by(part.defaulted_by);
    }
  }
}

void Fill(const internal::DaemonReport& report, v1::FitResponse::DaemonReport& out) {
  constexpr size_t kMostNamed = 500;
  out.set_workload(static_cast<int32_t>(report.workload));
  out.set_nodes(report.nodes);
  out.set_nodes_without_room(static_cast<int32_t>(report.without_room.size()));
  for (const auto& [name, reason] :
       absl::MakeConstSpan(report.without_room).subspan(0, kMostNamed)) {
    v1::FitResponse::DaemonReport::Node& node = *out.add_without_room();
    node.set_name(Printable(name));
    FillReason(reason, *node.mutable_reason());
  }
}

void Fill(const internal::ClosestDomain& closest, v1::FitResponse::ClosestDomain& out) {
  out.set_domain(Printable(closest.domain));
  out.set_pods(closest.pods);
  out.set_room_for(closest.room_for);
  FillReason(closest.lacks, *out.mutable_lacks());
}

v1::FitResponse ResponseFor(const FitAnswer& answer) {
  v1::FitResponse response;
  response.set_replicas(answer.sets);
  response.set_exact(answer.exact);
  FillReason(answer.limited_by, *response.mutable_limited_by());
  for (const std::string& name : answer.not_modelled) response.add_not_modelled(Printable(name));
  for (const Reason& limit : answer.limits) FillReason(limit, *response.add_limits());
  for (const std::string& warning : answer.warnings) response.add_warnings(warning);
  response.set_nodes(answer.nodes);
  response.set_nodes_removed(answer.nodes_removed);
  for (const WorkloadReport& report : answer.workloads) Fill(report, *response.add_workloads());
  for (const QuotaRoom& quota : answer.quotas) {
    v1::FitResponse::Quota& row = *response.add_quotas();
    row.set_name(quota.quota);
    row.set_entry(quota.entry);
    row.set_hard(FormatQuantity(quota.hard));
    row.set_left(FormatQuantity(quota.left));
    row.set_per_set(FormatQuantity(quota.per_set));
    row.set_room_for(quota.sets);
  }
  response.set_knows_gangs(true);
  if (answer.closest_domain) Fill(*answer.closest_domain, *response.mutable_closest_domain());
  for (const internal::DaemonReport& report : answer.daemons) Fill(report, *response.add_daemons());
  response.mutable_placement()->insert(answer.placement.begin(), answer.placement.end());
  return response;
}

absl::Status AddWorkload(const v1::Workload& workload, std::vector<FitWorkload>& out) {
  if (workload.replicas() < 0) return FieldError("replicas", "must not be negative");
  FitWorkload& added = out.emplace_back();
  added.name_space = workload.namespace_().empty()
                         ? kube::NamespaceOf(workload.pod_template().metadata())
                         : workload.namespace_();
  added.replicas = std::max(workload.replicas(), 1);
  if (workload.on_each_node()) added.daemon_set = workload.name();
  return kube::ConvertWorkload(workload, added.pod);
}

// Workloads that share a gang must agree on it, and on the gangs that it is within.
absl::Status CheckSharedGangs(const std::vector<FitWorkload>& workloads) {
  std::map<std::string, std::string> seen;
  for (const FitWorkload& workload : workloads) {
    int64_t pods = workload.replicas;
    std::string form;
    for (const internal::Gang& gang : workload.pod.gangs) {
      absl::StrAppend(&form,
                      gang.name.empty() ? absl::StrCat(&workload - workloads.data()) : gang.name,
                      "\n", pods / gang.pods, "\n", absl::StrJoin(gang.topology_keys, ","), "\n",
                      gang.exclusive_among, "\n");
      pods = gang.pods;
      if (!gang.name.empty() && seen.try_emplace(gang.name, form).first->second != form)
        return FieldError("workloads",
                          absl::StrCat("those of gang ", Quoted(gang.name),
                                       " differ in its topology or in its number of groups"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<FitWorkload>> ConvertWorkloads(
    const google::protobuf::RepeatedPtrField<v1::Workload>& workloads, ShouldStop should_stop) {
  std::vector<FitWorkload> converted;
  PLIMSOLL_RETURN_IF_ERROR(kube::ForEachItem("workloads", workloads, [&](const auto& each) {
    return should_stop() ? absl::OkStatus() : AddWorkload(each, converted);
  }));
  if (should_stop()) return OutOfTime();
  PLIMSOLL_RETURN_IF_ERROR(CheckSharedGangs(converted));
  return converted;
}

absl::StatusOr<v1::FitResponse> Fit(const Clusters& clusters, const v1::FitRequest& request,
                                    ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.Pin(clusters.OrSole(request.cluster())));
  PLIMSOLL_ASSIGN_OR_RETURN(const FitQuestion question, QuestionIn(request, should_stop));
  PLIMSOLL_RETURN_IF_ERROR(internal::SuggestionTimer::Check(request.suggest_seconds()));
  v1::FitResponse response;
  if (request.preempt()) {
    PLIMSOLL_ASSIGN_OR_RETURN(const internal::PreemptionAnswer answer,
                              internal::FitByPreemption(*snapshot, question, should_stop));
    response = ResponseFor(answer.fit);
    response.set_without_preemption(answer.without_preemption);
    FillVictims(answer.victims, *response.mutable_victims());
  } else {
    PLIMSOLL_ASSIGN_OR_RETURN(const FitAnswer answer,
                              plimsoll::Fit(*snapshot, question, should_stop));
    response = ResponseFor(answer);
  }
  if (response.replicas() < request.required()) {
    const internal::SuggestionTimer timer(request.suggest_seconds(), should_stop);
    FillSuggestions(
        internal::SuggestForFit(*snapshot, question, request.preempt(), request.required(), timer),
        *response.mutable_suggestions());
    timer.WarnIfRunOut(*response.mutable_warnings());
  }
  return response;
}

}  // namespace plimsoll::server
