#include "kube/api/api_options.h"

#include "estimator_core/base/errors.h"
#include "kube/api/credentials.h"

namespace plimsoll::kube {

void ApiOptions::AddFlags(FlagSet& flags) {
  flags.Add("--kubeconfig", kubeconfig.path,
            "Default: KUBECONFIG, then ~/.kube/config, then the pod's service account");
  flags.Add("--context", kubeconfig.context, "The kubeconfig context, if not the current one");
  flags.Add("--master", kubeconfig.server,
            "The API server's address, in place of the kubeconfig's");
  flags.Add("--kube-api-qps", qps, "Requests a second to the API server; negative for no limit");
  flags.Add("--kube-api-burst", burst, "Requests that may be sent at once");
}

// What client-go, and so Karmada, makes of a zero.
void ApiOptions::Complete() {
  if (qps == 0) qps = 5;
  if (burst == 0) burst = 10;
}

void ApiOptions::Validate(Problems& problems) const {
  if (burst <= 0) problems.emplace_back("--kube-api-burst: must be positive");
}

absl::StatusOr<Connection> ConnectionIn(const KubeconfigOptions& kubeconfig) {
  PLIMSOLL_ASSIGN_OR_RETURN(Connection connection, LoadKubeconfig(kubeconfig));
  PLIMSOLL_RETURN_IF_ERROR(ReadCredentials(connection.user).status());
  return connection;
}

}  // namespace plimsoll::kube
