#include "server/shared_handlers/unschedulable.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/unschedulable.h"
#include "kube/convert/field_error.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

// Together they keep a reply under gRPC's 4 MiB.
constexpr int kMostPods = 500;
constexpr size_t kLongestMessage = 1000;

}  // namespace

absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
    const Clusters& clusters, const v1::ListUnschedulableRequest& request, absl::Time now) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto snapshot,
                            clusters.PinFresh(clusters.OrSole(request.cluster())));
  if (request.kind().empty()) return kube::FieldError("kind", "is missing");
  if (request.namespace_().empty()) return kube::FieldError("namespace", "is missing");
  if (request.name().empty()) return kube::FieldError("name", "is missing");
  if (std::isnan(request.threshold_seconds()) || request.threshold_seconds() < 0)
    return kube::FieldError("threshold_seconds", "must be 0 or more");
  PLIMSOLL_ASSIGN_OR_RETURN(auto pods,
                            FindUnschedulable(*snapshot, {request.group(), request.kind(),
                                                          request.namespace_(), request.name()}));
  std::ranges::sort(pods, {}, [](const StuckPod* pod) { return std::tie(pod->since, pod->name); });

  v1::ListUnschedulableResponse response;
  const absl::Time cutoff = now - absl::Seconds(request.threshold_seconds());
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
