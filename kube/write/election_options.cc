#include "kube/write/election_options.h"

#include "kube/api/names.h"

namespace plimsoll::kube {

void ElectionOptions::AddFlags(FlagSet& flags) {
  flags.Section("Leader election");
  flags.Add("--leader-elect", enabled,
            "Act only while holding the Lease. On unless --leader-elect=false");
  flags.Add("--leader-elect-resource-namespace", name_space, "The Lease's namespace");
  flags.Add("--leader-elect-resource-name", name, "The Lease's name");
  flags.Add("--leader-elect-lease-duration", lease_duration,
            "How long after the leader's last renewal another process may take over");
  flags.Add("--leader-elect-renew-deadline", renew_deadline,
            "How long after its last renewal the leader stops acting");
  flags.Add("--leader-elect-retry-period", retry_period,
            "How often to renew, or try for, the Lease");
}

void ElectionOptions::Validate(Problems& problems) const {
  if (!enabled) return;
  RequireName("--leader-elect-resource-namespace", name_space, problems);
  RequireName("--leader-elect-resource-name", name, problems);
  if (retry_period <= absl::ZeroDuration())
    problems.emplace_back("--leader-elect-retry-period: must be positive");
  if (renew_deadline <= retry_period * 1.2) {
    problems.emplace_back(
        "--leader-elect-renew-deadline: must be more than 1.2 times --leader-elect-retry-period");
  }
  if (lease_duration <= renew_deadline) {
    problems.emplace_back(
        "--leader-elect-lease-duration: must be more than --leader-elect-renew-deadline");
  }
}

}  // namespace plimsoll::kube
