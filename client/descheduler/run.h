#pragma once

#include "absl/status/status.h"
#include "client/descheduler/options.h"

namespace plimsoll::descheduler {

// Runs until SIGTERM or SIGINT. Requires: valid options, and no other thread yet.
absl::Status Run(const Options& options);

}  // namespace plimsoll::descheduler
