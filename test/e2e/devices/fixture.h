#pragma once

#include <functional>
#include <optional>
#include <ostream>

#include "test/e2e/devices/scenario.h"
#include "test/harness/control_plane_fixture.h"

namespace plimsoll::test {

struct DeviceOutcome {
  // Of `plimsoll fit`, before the first pod was made.
  nlohmann::json answer;
  int scheduled = 0;
  // What Kubernetes said of the first pod that got no node.
  std::string refusal;
  // The files for --snapshot and -f that ask the same question again.
  std::string dump;
  std::string workload;
};
std::ostream& operator<<(std::ostream& out, const DeviceOutcome& outcome);

// A control plane with the device features that Kubernetes 1.36 turns on, a scheduler, and the
// controllers of claims and quotas.
class DeviceTest : public ControlPlaneTest {
 protected:
  void SetUp() override;

  // Installs the scenario, asks Plimsoll, makes pods until one gets no node, and removes it all.
  // Nothing tells when the control plane's caches have caught up. So an outcome that is not right
  // is tried again, with more time for them.
  DeviceOutcome Play(const DeviceScenario& scenario,
                     const std::function<bool(const DeviceOutcome&)>& is_right);

  unsigned replays() const { return replays_; }

 private:
  DeviceOutcome Try(const DeviceScenario& scenario, absl::Duration settle);
  void Install(const nlohmann::json& object, absl::Duration settle);
  // Returns the refusal, or "" once the pod is bound.
  std::string AddReplica(const nlohmann::json& workload, int ordinal);
  std::string ClaimRefusal(const std::string& pod_uid);
  void Clear();

  Process* scheduler_process_ = nullptr;
  // The scheduler's. It starts again for a scenario that differs.
  std::optional<bool> has_consumable_capacity_;
  std::string kubeconfig_;
  unsigned replays_ = 0;
};

}  // namespace plimsoll::test
