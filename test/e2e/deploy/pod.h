#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "test/harness/control_plane.h"

namespace plimsoll::test {

// Does a kubelet's part for one pod of a Deployment, with bubblewrap: its command, user, Secrets
// and ServiceAccount token, on a read-only root. Every Service's name leads to loopback. Its log
// is shown if the test fails.
class Pod {
 public:
  Pod(ControlPlane& cluster, const std::string& name_space, const std::string& deployment);
  ~Pod();

  int Port(const std::string& name) const;
  // Waits for both of its probes to pass.
  bool PassesProbes() const;
  std::string Log() const { return process_->Errors(); }

 private:
  const nlohmann::json& container() const { return spec_["containers"][0]; }
  Arguments MountSecrets(ControlPlane& cluster);
  Arguments MountAccount(ControlPlane& cluster);
  Arguments MountHosts(ControlPlane& cluster);

  std::string name_space_;
  nlohmann::json spec_;
  TempDir files_;
  std::optional<Process> process_;
};

// A token for that ServiceAccount.
std::string TokenOf(ControlPlane& cluster, const std::string& name_space, const std::string& name);

}  // namespace plimsoll::test
