#include "client/descheduler/discovery.h"

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/api/api_request.h"

namespace plimsoll::descheduler {
namespace {

std::string ServiceName(const Options& options, const std::string& cluster) {
  return absl::StrCat(options.service_prefix, "-", cluster);
}

absl::StatusOr<HostPort> ExternalAddress(const kube::ApiJson& spec, int port) {
  if (kube::TextAt(spec, {"type"}) != "ExternalName")
    return absl::FailedPreconditionError("its type must be ExternalName");
  for (const kube::ApiJson& entry : kube::ItemsAt(spec, {"ports"})) {
    if (kube::CountAt(entry, {"port"}) != port) continue;
    const std::optional<int32_t> target = kube::CountAt(entry, {"targetPort"});
    if (!target) return absl::FailedPreconditionError("its targetPort must be a number");
    return HostPort{kube::TextAt(spec, {"externalName"}), *target};
  }
  return absl::FailedPreconditionError(absl::StrCat("it has no port ", port));
}

}  // namespace

std::string ServicePath(const Options& options, const std::string& cluster) {
  return kube::ObjectPath("v1", options.service_namespace, "services",
                          ServiceName(options, cluster));
}

absl::StatusOr<std::vector<std::string>> EstimatorAddresses(
    const Options& options, const std::string& cluster,
    const absl::StatusOr<kube::ApiJson>& service) {
  const std::string name = ServiceName(options, cluster);
  const int port = options.estimator.port;
  if (absl::IsNotFound(service.status())) {
    // The usual case: the Service is in the host cluster, and not in Karmada's API server.
    const std::string host = absl::StrCat(name, ".", options.service_namespace, ".svc");
    return std::vector{absl::StrCat(host, ".cluster.local:", port), absl::StrCat(host, ":", port)};
  }
  const absl::StatusOr<HostPort> address =
      service.ok() ? ExternalAddress(kube::At(*service, {"spec"}), port) : service.status();
  if (!address.ok()) return WithContext("Service " + Quoted(name), address.status());
  return std::vector{address->ToString()};
}

}  // namespace plimsoll::descheduler
