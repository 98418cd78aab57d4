// Cluster Autoscaler's gRPC expander.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "estimator_core/base/should_stop.h"
#include "estimator_core/scaling/up/expanders.h"
#include "proto/autoscaler/expander.pb.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

struct ExpanderSetting {
  std::vector<scaling::Expander> chain;
  // By group.
  std::map<std::string, double> hourly_prices;
  std::string priorities_namespace;
};

// The ids of the best options, and at least one. An error says why it cannot tell.
absl::StatusOr<std::vector<std::string>> BestOptions(const Clusters& clusters,
                                                     const ExpanderSetting& setting,
                                                     const grpcplugin::BestOptionsRequest& request,
                                                     ShouldStop should_stop);

}  // namespace plimsoll::server
