#include "server/handlers/fit.h"

#include <utility>

#include "estimator_core/base/errors.h"
#include "estimator_core/estimate/capacity.h"
#include "estimator_core/rules/admission.h"
#include "kube/convert/field_error.h"
#include "kube/convert/pod_template.h"

namespace plimsoll::server {
namespace {

std::string NamespaceOf(const v1::FitRequest& request) {
  if (!request.namespace_().empty()) return request.namespace_();
  const std::string& own = request.pod_template().metadata().namespace_();
  return own.empty() ? "default" : own;
}

}  // namespace

absl::StatusOr<v1::FitResponse> Fit(const Clusters& clusters, const v1::FitRequest& request,
                                    ShouldStop should_stop) {
  PLIMSOLL_ASSIGN_OR_RETURN(
      const auto snapshot,
      clusters.Pin(request.cluster().empty() ? clusters.SoleName() : request.cluster()));
  const k8s::PodSpec& spec = request.pod_template().spec();
  PodTemplate pod;
  PLIMSOLL_RETURN_IF_ERROR(kube::Within("pod_template.spec", kube::ConvertPodTemplate(spec, pod)));

  const PodSet wanted{NamespaceOf(request), {{.shape = Admit(std::move(pod))}}};
  PLIMSOLL_ASSIGN_OR_RETURN(const int32_t replicas, CountSets(*snapshot, wanted, {}, should_stop));

  v1::FitResponse response;
  response.set_replicas(replicas);
  for (std::string& name : kube::NotModelledIn(spec)) response.add_not_modelled(std::move(name));
  if (snapshot->Hides(Kind::kResourceQuota)) {
    response.add_not_modelled("resourcequotas (not allowed to read them)");
  }
  return response;
}

}  // namespace plimsoll::server
