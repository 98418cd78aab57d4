#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/descheduler/options.h"
#include "kube/api/json.h"

namespace plimsoll::descheduler {

// The path of the Service that says where a cluster's estimator is.
std::string ServicePath(const Options& options, const std::string& cluster);

// The HOST:PORTs to try, in order, given the reply to a GET of that path.
absl::StatusOr<std::vector<std::string>> EstimatorAddresses(
    const Options& options, const std::string& cluster,
    const absl::StatusOr<kube::ApiJson>& service);

}  // namespace plimsoll::descheduler
