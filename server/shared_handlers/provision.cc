#include "server/shared_handlers/provision.h"

#include "estimator_core/base/errors.h"
#include "estimator_core/provisioning/provision.h"
#include "kube/convert/request_limits.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/reason.h"
#include "support/log.h"

namespace plimsoll::internal {
namespace {

absl::StatusOr<ProvisioningRequest> ConvertProvisioningRequest(
    const v1::ProvisioningRequest& request, ShouldStop should_stop) {
  constexpr size_t kMostPodSets = 32;
  if (request.pod_sets().empty()) return kube::FieldError("pod_sets", "is missing");
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("pod_sets", request.pod_sets_size(), kMostPodSets));
  PLIMSOLL_RETURN_IF_ERROR(kube::CheckLimit("domain", request.domain_size(), kube::kMaxSelectors));
  ProvisioningRequest out{request.namespace_().empty() ? "default" : request.namespace_(),
                          request.name()};
  if (request.state() == v1::ProvisioningRequest::OVERDUE)
    out.state = ProvisioningRequest::State::kOverdue;
  if (request.state() == v1::ProvisioningRequest::GRANTED)
    out.state = ProvisioningRequest::State::kGranted;
  PLIMSOLL_ASSIGN_OR_RETURN(out.pod_sets,
                            server::ConvertWorkloads(request.pod_sets(), should_stop));
  size_t pods = 0;
  for (FitWorkload& set : out.pod_sets) {
    if (set.daemon_set) return kube::FieldError("pod_sets", "cannot be DaemonSets");
    set.name_space = out.name_space;
    set.pod.constraints.node_selector.insert(request.domain().begin(), request.domain().end());
    pods += set.replicas;
  }
  if (pods <= kube::kMaxPlannedPods) return out;
  return absl::InvalidArgumentError(
      absl::StrCat("it asks for ", pods, " pods, and the limit is ", kube::kMaxPlannedPods));
}

// Leaves out those that have a problem, which `problems` gives for each.
absl::StatusOr<std::vector<ProvisioningRequest>> ConvertProvisioningRequests(
    const google::protobuf::RepeatedPtrField<v1::ProvisioningRequest>& requests,
    ShouldStop should_stop, std::vector<absl::Status>& problems) {
  size_t pod_sets = 0;
  for (const v1::ProvisioningRequest& each : requests)
    pod_sets += std::max(each.pod_sets_size(), 1);
  PLIMSOLL_RETURN_IF_ERROR(
      kube::CheckLimit("the requests' pod sets", pod_sets, kube::kMaxProvisionedPodSets));
  std::vector<ProvisioningRequest> converted;
  for (const v1::ProvisioningRequest& each : requests) {
    absl::StatusOr<ProvisioningRequest> request = ConvertProvisioningRequest(each, should_stop);
    if (should_stop()) return OutOfTime();
    problems.push_back(request.status());
    if (request.ok()) converted.push_back(*std::move(request));
  }
  return converted;
}

void FillRoomVerdict(const ProvisionAnswer::Verdict& verdict, v1::ProvisionResponse::Verdict& out) {
  out.set_fits(!verdict.limited_by);
  if (verdict.limited_by) server::FillReason(*verdict.limited_by, *out.mutable_limited_by());
  out.set_room_for(ClampToCount(verdict.room_for));
  for (const int64_t pods : verdict.unbound) out.add_unbound(ClampToCount(pods));
  out.set_has_consumers(verdict.has_consumers);
  out.set_tight(verdict.is_tight);
  for (const auto& [key, value] : verdict.domain)
    (*out.mutable_domain())[Printable(key)] = Printable(value);
  for (const std::string& name : verdict.not_modelled) out.add_not_modelled(Printable(name));
}

}  // namespace

absl::StatusOr<v1::ProvisionResponse> AnswerProvision(const server::Clusters& clusters,
                                                      const v1::ProvisionRequest& request,
                                                      ShouldStop should_stop) {
  const std::string cluster = clusters.OrSole(request.cluster());
  v1::ProvisionResponse response;
  // In this order, the snapshot is at least as new as the version says.
  response.set_version(clusters.VersionOtherThan(cluster, 0, absl::ZeroDuration()));
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot, clusters.PinFresh(cluster));
  std::vector<absl::Status> problems;
  PLIMSOLL_ASSIGN_OR_RETURN(const auto requests,
                            ConvertProvisioningRequests(request.requests(), should_stop, problems));
  PLIMSOLL_ASSIGN_OR_RETURN(const ProvisionAnswer answer,
                            Provision(*snapshot, requests, should_stop));
  auto verdict = answer.verdicts.begin();
  for (const absl::Status& problem : problems) {
    v1::ProvisionResponse::Verdict& out = *response.add_verdicts();
    out.set_problem(Printable(problem.message()));
    if (problem.ok()) FillRoomVerdict(*verdict++, out);
  }
  for (const std::string& name : answer.not_modelled) response.add_not_modelled(Printable(name));
  return response;
}

absl::StatusOr<v1::AwaitChangeResponse> AwaitChange(const server::Clusters& clusters,
                                                    const v1::AwaitChangeRequest& request,
                                                    ShouldStop should_stop) {
  const std::string cluster = clusters.OrSole(request.cluster());
  PLIMSOLL_RETURN_IF_ERROR(clusters.Pin(cluster).status());
  v1::AwaitChangeResponse response;
  response.set_version(request.version());
  for (int i = 0; i < 10 && response.version() == request.version() && !should_stop(); ++i)
    response.set_version(
        clusters.VersionOtherThan(cluster, request.version(), absl::Milliseconds(100)));
  return response;
}

absl::StatusOr<std::shared_ptr<const HeldRoom>> RoomHeldBy(const Snapshot& snapshot,
                                                           const v1::Holds& holds,
                                                           ShouldStop should_stop) {
  std::vector<absl::Status> problems;
  PLIMSOLL_ASSIGN_OR_RETURN(auto requests,
                            ConvertProvisioningRequests(holds.requests(), should_stop, problems));
  for (ProvisioningRequest& each : requests) each.state = ProvisioningRequest::State::kGranted;
  PLIMSOLL_ASSIGN_OR_RETURN(ProvisionAnswer answer, Provision(snapshot, requests, should_stop));
  return std::make_shared<const HeldRoom>(std::move(answer.held));
}

}  // namespace plimsoll::internal
