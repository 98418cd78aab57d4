// A stand-in for Karmada's control plane, and the descheduler that acts on it.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "test/harness/control_plane.h"

namespace plimsoll::test {

inline constexpr const char* kBindings =
    "/apis/work.karmada.io/v1alpha2/namespaces/default/resourcebindings";
inline constexpr const char* kAggregated =
    R"({"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Aggregated"})";

// Adds the kinds ResourceBinding and Cluster, and the namespace karmada-system.
void InstallKarmada(ControlPlane& api);
// A Cluster, and the Service that leads to its estimator on loopback.
void JoinCluster(ControlPlane& api, const std::string& name, int estimator_port);

struct Assigned {
  std::string cluster;
  int replicas;
  // What the cluster reports of the workload.
  nlohmann::json status;
};

// The binding of the Deployment default/`workload`, under the same name.
nlohmann::json BindingOf(const std::string& workload, const std::vector<Assigned>& clusters,
                         const std::string& replica_scheduling = kAggregated);

// YAML documents: the workload default/`name`, and pods of it that have long been unschedulable.
std::string StuckWorkload(const std::string& name, int pods,
                          const std::string& kind = "Deployment");

// plimsoll-descheduler, with a round every 100 ms. Its log is shown if the test fails.
class RunningDescheduler {
 public:
  explicit RunningDescheduler(const std::string& kubeconfig, const Arguments& flags = {});
  ~RunningDescheduler();

  Process& process() { return process_; }
  HttpReply Get(const std::string& path) const { return HttpGet(port_, path); }
  // The value of plimsoll_descheduler_`series`, or NaN.
  double Metric(const std::string& series) const;
  // Returns once that many rounds have begun and ended.
  bool RunsRounds(int count = 2) const;

 private:
  int port_ = FreePort();
  Process process_;
};

}  // namespace plimsoll::test
