#pragma once

#include <string>

#include "absl/time/time.h"
#include "support/flags/flag_set.h"

namespace plimsoll::kube {

// client-go's --leader-elect flags.
struct ElectionOptions {
  // The Lease.
  std::string name_space;
  std::string name;
  bool enabled = true;
  absl::Duration lease_duration = absl::Seconds(15);
  absl::Duration renew_deadline = absl::Seconds(10);
  absl::Duration retry_period = absl::Seconds(2);

  void AddFlags(FlagSet& flags);
  void Validate(Problems& problems) const;
};

}  // namespace plimsoll::kube
