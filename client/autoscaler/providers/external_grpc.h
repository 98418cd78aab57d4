#pragma once

#include <functional>
#include <memory>
#include <string>

#include "client/autoscaler/providers/provider.h"
#include "client/library/client_options.h"

namespace plimsoll::autoscaler {

struct ExternalGrpcConfig {
  std::string address;
  client::ClientOptions client{.timeout = absl::Seconds(5)};
};

// Reads the file of --cloud-config. Every error names it.
absl::StatusOr<ExternalGrpcConfig> LoadExternalGrpcConfig(const std::string& path);

// The flags that a provider may override for a group.
struct GroupDefaults {
  double utilization_threshold = 0;
  double gpu_utilization_threshold = 0;
  bool ignore_daemonsets_utilization = false;
  absl::Duration unneeded_time;
  absl::Duration unready_time;
  absl::Duration provision_time;
};

// A client of Cluster Autoscaler's externalgrpc protocol. It asks `may_write` before each change.
absl::StatusOr<std::unique_ptr<Provider>> NewExternalGrpc(const ExternalGrpcConfig& config,
                                                          const GroupDefaults& defaults,
                                                          std::function<bool()> may_write);

}  // namespace plimsoll::autoscaler
