// Clouds that make and delete Node objects, and stand in for their kubelets.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "test/harness/control_plane.h"

namespace plimsoll::test {

struct CloudGroup {
  enum class Fault : uint8_t {
    kNone,
    kInstancesFail,
    kNeverRegisters,
    kNoInstances,
    kErrorsWhileRunning,
    // For externalgrpc.
    kRefusesOrders
  };

  // Also the label `pool` of its nodes.
  std::string name;
  int min_size = 0;
  int max_size = 10;
  int target = 0;
  int cpus = 4;
  Fault fault = Fault::kNone;
  // For Cluster API.
  std::string kind = "MachineDeployment";
  // In its template only, as before a device plugin has reported.
  int gpus = 0;
  // A JSON merge patch for each new node.
  std::string node_patch = "{}";
  // If not empty, its provider IDs are "proxmox://SITE/100" and so on.
  std::string site;
  // For externalgrpc: the group's own option.
  std::optional<double> utilization_threshold;
};

class TestCloud {
 public:
  static std::unique_ptr<TestCloud> NewClusterApi(ControlPlane& cluster);
  // Over mutual TLS.
  static std::unique_ptr<TestCloud> NewExternalGrpc(ControlPlane& cluster);

  virtual ~TestCloud() = default;

  // What makes an autoscaler use this cloud.
  virtual Arguments Flags() const = 0;
  void AddGroup(const CloudGroup& group);

  int Target(const std::string& group);
  int HighestTarget(const std::string& group);
  // Nodes that were deleted with pods on them, or without being named.
  std::vector<std::string> Violations();

  // For externalgrpc: the reason annotated on each made-up node that it was told to delete.
  std::vector<std::string> MadeUpReasons();

  // While set, no machine is made or deleted.
  std::atomic<bool> is_stalled = false;
  // While set, instances do not become nodes, and evicted pods do not end.
  std::atomic<bool> holds_nodes = false;
  std::atomic<bool> holds_pods = false;

 protected:
  struct Machine {
    std::string name;
    std::string provider_id;
    bool has_node = false;
    bool is_doomed = false;
  };
  struct Pool : CloudGroup {
    std::vector<Machine> machines;
    int highest_target = 0;
  };

  explicit TestCloud(ControlPlane& cluster);
  // Call first in a subclass's destructor.
  void Stop() { thread_ = {}; }

  // All with `mutex_` held.
  Pool& PoolNamed(const std::string& name);
  virtual void OnAdded(const Pool& /*pool*/) {}
  virtual void ReadWishes(Pool& /*pool*/) {}
  virtual void OnCreated(const Pool& /*pool*/, const Machine& /*machine*/) {}
  virtual void OnRegistered(const Pool& /*pool*/, const Machine& /*machine*/) {}
  virtual void OnDeleted(const Machine& /*machine*/) {}

  ControlPlane& cluster_;
  std::mutex mutex_;
  std::list<Pool> pools_;
  std::vector<std::string> made_up_reasons_;

 private:
  void Reconcile(Pool& pool);
  void DeleteOne(Pool& pool);
  void RunPods();

  int next_machine_ = 0;
  std::vector<std::string> violations_;
  std::jthread thread_;
};

}  // namespace plimsoll::test
