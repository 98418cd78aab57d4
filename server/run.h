#pragma once

#include "absl/status/status.h"
#include "server/options.h"

namespace plimsoll::server {

// Serves until SIGTERM or SIGINT, then drains. Requires: valid options, and no other thread yet.
absl::Status Run(const Options& options);

}  // namespace plimsoll::server
