#include "test/harness/cloud/test_cloud.h"

#include <algorithm>

#include "support/daemon/sleep.h"
#include "test/harness/manifests.h"

namespace plimsoll::test {

using nlohmann::json;

TestCloud::TestCloud(ControlPlane& cluster)
    : cluster_(cluster), thread_([this](const std::stop_token& stop) {
        while (SleepUnlessStopped(stop, absl::Milliseconds(100))) {
          const std::lock_guard lock(mutex_);
          for (Pool& pool : pools_) Reconcile(pool);
          RunPods();
        }
      }) {}

void TestCloud::AddGroup(const CloudGroup& group) {
  const std::lock_guard lock(mutex_);
  Pool& pool = pools_.emplace_back(Pool{group});
  OnAdded(pool);
  Reconcile(pool);
}

TestCloud::Pool& TestCloud::PoolNamed(const std::string& name) {
  return *std::ranges::find(pools_, name, &Pool::name);
}

int TestCloud::Target(const std::string& group) {
  const std::lock_guard lock(mutex_);
  return PoolNamed(group).target;
}

int TestCloud::HighestTarget(const std::string& group) {
  const std::lock_guard lock(mutex_);
  return PoolNamed(group).highest_target;
}

std::vector<std::string> TestCloud::Violations() {
  const std::lock_guard lock(mutex_);
  return violations_;
}

std::vector<std::string> TestCloud::MadeUpReasons() {
  const std::lock_guard lock(mutex_);
  return made_up_reasons_;
}

void TestCloud::Reconcile(Pool& pool) {
  ReadWishes(pool);
  pool.highest_target = std::max(pool.highest_target, pool.target);
  if (is_stalled) return;
  while (std::ssize(pool.machines) > pool.target) DeleteOne(pool);
  while (std::ssize(pool.machines) < pool.target && pool.fault != CloudGroup::Fault::kNoInstances) {
    const std::string name = absl::StrCat(pool.name, "-", next_machine_++);
    const std::string id =
        pool.site.empty() ? "test://zone/" + name
                          : absl::StrCat("proxmox://", pool.site, "/", 100 + pool.machines.size());
    OnCreated(pool, pool.machines.emplace_back(Machine{name, id}));
  }
  for (Machine& machine : pool.machines) {
    if (machine.has_node || holds_nodes || pool.fault != CloudGroup::Fault::kNone) continue;
    json node = NodeManifest(machine.name, pool.name, pool.cpus);
    node["spec"]["providerID"] = machine.provider_id;
    node["status"]["conditions"].push_back({{"type", "Ready"}, {"status", "True"}});
    cluster_.Create("/api/v1/nodes", With(node, pool.node_patch).dump());
    machine.has_node = true;
    OnRegistered(pool, machine);
  }
}

void TestCloud::DeleteOne(Pool& pool) {
  auto machine = std::ranges::find_if(pool.machines, &Machine::is_doomed);
  if (machine == pool.machines.end()) {
    machine = pool.machines.begin();
    violations_.push_back(machine->name + " was not named");
  }
  if (!cluster_.Get("/api/v1/pods?fieldSelector=spec.nodeName=" + machine->name)["items"].empty())
    violations_.push_back(machine->name + " had pods");
  OnDeleted(*machine);
  if (machine->has_node) cluster_.Delete("/api/v1/nodes/" + machine->name);
  pool.machines.erase(machine);
}

// A pod may go at any moment, so no reply is checked.
void TestCloud::RunPods() {
  const json pods = cluster_.Get("/api/v1/pods?fieldSelector=spec.nodeName!=");
  for (const json& pod : pods["items"]) {
    const json& metadata = pod["metadata"];
    const std::string path = absl::StrCat("/api/v1/namespaces/", metadata.value("namespace", ""),
                                          "/pods/", metadata.value("name", ""));
    if (metadata.contains("deletionTimestamp")) {
      if (!holds_pods) cluster_.Request("DELETE", path + "?gracePeriodSeconds=0");
    } else if (pod["status"].value("phase", "") != "Running") {
      cluster_.Request(
          "PATCH", path + "/status",
          R"({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})");
    }
  }
}

}  // namespace plimsoll::test
