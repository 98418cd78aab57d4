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

// A client of Cluster Autoscaler's externalgrpc protocol. It asks `may_write` before each change.
absl::StatusOr<std::unique_ptr<Provider>> NewExternalGrpc(const ExternalGrpcConfig& config,
                                                          std::function<bool()> may_write);

}  // namespace plimsoll::autoscaler
