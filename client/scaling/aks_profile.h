#pragma once

#include "support/flags/flag_set.h"

namespace plimsoll::client {

// --cluster-autoscaler-profile, which sets those of a profile's flags that `flags` has and that the
// command line leaves out.
void AddProfileFlag(FlagSet& flags);

}  // namespace plimsoll::client
