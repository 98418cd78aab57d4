#pragma once

#include <map>
#include <set>
#include <string>

#include "client/autoscaler/providers/provider.h"
#include "kube/api/json.h"

namespace plimsoll::autoscaler {

// "KIND/NAMESPACE/NAME", which is also a group's name.
std::string ScalableName(absl::string_view kind, const kube::ApiJson& object);

// Sorts Cluster API's Machines into their groups, and finds their nodes.
class Machines {
 public:
  explicit Machines(const Nodes& nodes);

  // False for a set that is no group, since a MachineDeployment owns it. Add all before Machines.
  bool AddSet(const kube::ApiJson& set);
  void AddMachine(const kube::ApiJson& machine);

  // Adds the instances of the group that `scalable` is. A Machine's id is its name.
  void Fill(const kube::ApiJson& scalable, Group& group) const;

 private:
  struct Members {
    std::vector<Instance> instances;
    std::set<std::string> provider_ids;
    // The MachineSets that have Machines.
    std::set<std::string> sets;
  };

  NodePointer NodeOf(const kube::ApiJson& machine) const;

  std::map<std::string, NodePointer> by_provider_id_;
  std::map<std::string, NodePointer> by_machine_;
  std::map<std::string, NodePointer> by_name_;
  std::map<std::string, std::string> deployment_of_set_;
  std::map<std::string, Members> members_;
};

}  // namespace plimsoll::autoscaler
