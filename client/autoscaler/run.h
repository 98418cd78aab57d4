#pragma once

#include "absl/status/status.h"
#include "client/autoscaler/options/options.h"

namespace plimsoll::autoscaler {

// Runs until SIGTERM or SIGINT. Requires: valid options.
absl::Status Run(const Options& options);

}  // namespace plimsoll::autoscaler
