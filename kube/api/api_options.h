#pragma once

#include "absl/status/statusor.h"
#include "kube/api/kubeconfig.h"
#include "kube/api/pacing.h"
#include "support/flags/flag_set.h"

namespace plimsoll::kube {

// How a daemon reaches its API server.
struct ApiOptions {
  KubeconfigOptions kubeconfig;
  double qps = 0;
  int burst = 0;

  void AddFlags(FlagSet& flags);
  void Complete();
  void Validate(Problems& problems) const;

  RateLimiter Limiter() const { return {qps, burst}; }
};

// Also fails if a credential file cannot be read. That will not mend itself, so it should stop
// start-up, as an API server that cannot be reached should not.
absl::StatusOr<Connection> ConnectionIn(const KubeconfigOptions& kubeconfig);

}  // namespace plimsoll::kube
