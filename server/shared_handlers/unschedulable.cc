#include "server/shared_handlers/unschedulable.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/unschedulable.h"
#include "estimator_core/what_if/pending.h"
#include "kube/convert/field_error.h"
#include "server/shared_handlers/outcome.h"
#include "server/shared_handlers/what_if.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

// Together they keep a reply under gRPC's 4 MiB.
constexpr int kMostPods = 500;
constexpr size_t kLongestMessage = 1000;

// A pod counts if it has been unschedulable since before then.
absl::StatusOr<absl::Time> CutoffFor(const v1::ListUnschedulableRequest& request, absl::Time now) {
  if (std::isnan(request.threshold_seconds()) || request.threshold_seconds() < 0)
    return kube::FieldError("threshold_seconds", "must be 0 or more");
  return now - absl::Seconds(request.threshold_seconds());
}

}  // namespace

absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
    const Clusters& clusters, const v1::ListUnschedulableRequest& request, absl::Time now) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot,
                            clusters.PinFresh(clusters.OrSole(request.cluster())));
  if (request.kind().empty()) return kube::FieldError("kind", "is missing");
  if (request.namespace_().empty()) return kube::FieldError("namespace", "is missing");
  if (request.name().empty()) return kube::FieldError("name", "is missing");
  PLIMSOLL_ASSIGN_OR_RETURN(const absl::Time cutoff, CutoffFor(request, now));
  PLIMSOLL_ASSIGN_OR_RETURN(auto pods,
                            FindUnschedulable(*snapshot, {request.group(), request.kind(),
                                                          request.namespace_(), request.name()}));
  std::ranges::sort(pods, {}, [](const StuckPod* pod) { return std::tie(pod->since, pod->name); });

  v1::ListUnschedulableResponse response;

  for (const StuckPod* pod : pods) {
    const bool counts = pod->since < cutoff;
    counts ? response.set_replicas(response.replicas() + 1)
           : response.set_too_recent(response.too_recent() + 1);
    if (response.pods_size() == kMostPods) continue;
    v1::ListUnschedulableResponse::Pod& row = *response.add_pods();
    row.set_name(Printable(pod->name));
    row.set_since(absl::ToUnixSeconds(pod->since));
    row.set_counted(counts);
    row.set_message(Printable(pod->scheduler_message.substr(0, kLongestMessage)));
  }
  return response;
}

}  // namespace plimsoll::server

namespace plimsoll::internal {
namespace {

// All the reasons come before any suggestion, since they take one try each.
void ExplainPending(const Snapshot& snapshot, const std::vector<PendingWorkload>& workloads,
                    ShouldStop should_stop, v1::ListUnschedulableResponse& out) {
  const Reason fits = {"fits", "", "nothing that Plimsoll models: it finds room for them"};
  std::vector<int> unfit;
  for (int i = 0; i < out.workloads_size() && !should_stop(); ++i) {
    const std::optional<Reason> reason = WhyPending(snapshot, workloads[i], should_stop);
    if (should_stop()) return;
    server::FillReason(reason.value_or(fits), *out.mutable_workloads(i)->mutable_reason());
    if (reason) unfit.push_back(i);
  }
  for (const int i : unfit) {
    if (!should_stop())
      FillSuggestions(SuggestForPending(snapshot, workloads[i], should_stop),
                      *out.mutable_workloads(i)->mutable_suggestions());
  }
}

}  // namespace

absl::StatusOr<v1::ListUnschedulableResponse> AnswerUnschedulable(
    const server::Clusters& clusters, const v1::ListUnschedulableRequest& request, absl::Time now,
    ShouldStop should_stop) {
  if (!request.all_workloads()) return server::ListUnschedulable(clusters, request, now);
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot,
                            clusters.PinFresh(clusters.OrSole(request.cluster())));
  if (!request.name().empty()) return kube::FieldError("name", "cannot go with all_workloads");
  PLIMSOLL_ASSIGN_OR_RETURN(const absl::Time cutoff, server::CutoffFor(request, now));
  PLIMSOLL_RETURN_IF_ERROR(SuggestionTimer::Check(request.suggest_seconds()));

  v1::ListUnschedulableResponse response;
  const std::vector<PendingWorkload> workloads = FindPendingWorkloads(*snapshot);
  for (const PendingWorkload& workload : workloads) {
    const int32_t counted = ClampToCount(std::ranges::count_if(
        workload.pods, [&](const StuckPod* pod) { return pod->since < cutoff; }));
    const int32_t too_recent = ClampToCount(workload.pods.size()) - counted;
    response.set_replicas(response.replicas() + counted);
    response.set_too_recent(response.too_recent() + too_recent);
    if (response.workloads_size() == server::kMostPods) continue;
    v1::ListUnschedulableResponse::Workload& row = *response.add_workloads();
    FillName(workload.name, row);
    row.set_replicas(counted);
    row.set_too_recent(too_recent);
    row.set_since(absl::ToUnixSeconds(workload.pods.front()->since));
    row.set_message(
        Printable(workload.pods.front()->scheduler_message.substr(0, server::kLongestMessage)));
  }
  if (std::ssize(workloads) > response.workloads_size())
    response.add_warnings(absl::StrCat("only ", response.workloads_size(), " of ", workloads.size(),
                                       " workloads are listed"));
  const SuggestionTimer timer(request.suggest_seconds(), should_stop);
  ExplainPending(*snapshot, workloads, timer, response);
  timer.WarnIfRunOut(*response.mutable_warnings());
  return response;
}

}  // namespace plimsoll::internal
