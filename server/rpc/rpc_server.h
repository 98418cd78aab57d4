#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/handlers/templates.h"
#include "server/metrics/metrics.h"
#include "server/options.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

// Serves Karmada's service, ours, health and reflection. Its destructor takes no new calls and
// waits for those under way.
class RpcServer {
 public:
  // All but `options` must outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const Options& options,
                                                          const Clusters& clusters,
                                                          const Templates& templates,
                                                          Metrics& metrics);
  // Serves Cluster Autoscaler's expander instead, and nothing else.
  static absl::StatusOr<std::unique_ptr<RpcServer>> StartExpander(const Options& options,
                                                                  const Clusters& clusters,
                                                                  Metrics& metrics);
  virtual ~RpcServer() = default;
};

}  // namespace plimsoll::server
