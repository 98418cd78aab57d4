#pragma once

#include <stop_token>

#include "absl/status/statusor.h"
#include "kube/api/credentials.h"
#include "kube/api/kubeconfig.h"

namespace plimsoll::kube {

// Asks the user's credential plugin, by the client.authentication.k8s.io protocol. Errors never
// quote its output.
absl::StatusOr<Credentials> RunExecPlugin(const Connection& connection,
                                          const std::stop_token& stop);

}  // namespace plimsoll::kube
