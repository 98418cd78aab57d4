#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/autoscaler/providers/node_finder.h"
#include "client/autoscaler/providers/provider.h"
#include "kube/api/json.h"

namespace plimsoll::autoscaler {

// "KIND/NAMESPACE/NAME", which is also a group's name.
std::string ScalableName(absl::string_view kind, const kube::ApiJson& object);

// What decides whether, and in which order, the controller deletes a Machine.
struct Machine {
  enum class Mark : uint8_t { kNone, kOurs, kAnothers };

  std::string name;
  // As ScalableName gives it.
  std::string full_name;
  std::string provider_id;
  // Of its `nodeRef`.
  std::string node_name;
  // Its `delete-machine` annotation.
  Mark mark = Mark::kNone;
  std::optional<absl::Time> deleted_at;
  std::string failure;
};

// Sorts Cluster API's Machines into their groups, and finds their nodes.
class Machines {
 public:
  explicit Machines(const Nodes& nodes);

  // False for a set that is no group, since a MachineDeployment owns it. Add all before Machines.
  bool AddSet(const kube::ApiJson& set);
  void AddMachine(const kube::ApiJson& object);

  // Fewer replicas could then cost another set's Machine.
  bool IsRollingOut(const std::string& group) const {
    return members_.contains(group) && members_.at(group).sets.size() > 1;
  }
  // In order of name.
  std::vector<Machine> Of(const std::string& group) const;
  // Adds the instances of the group that `scalable` is. A Machine's id is its name. Requires: its
  // target size is set.
  void Fill(const kube::ApiJson& scalable, absl::Time now, Group& group,
            std::vector<std::string>& warnings) const;

 private:
  struct Members {
    std::map<std::string, Machine> machines;
    // The MachineSets that have Machines.
    std::set<std::string> sets;
  };
  // The surer, the higher.
  enum class Evidence : uint8_t { kLastSegment, kName, kWholeId };
  struct Claim {
    Evidence evidence = Evidence::kLastSegment;
    // Those with that much evidence. Of several, none gets the node.
    std::vector<std::string> machines;
  };

  std::pair<NodePointer, Evidence> NodeClaimedBy(const Machine& machine) const;
  Instance InstanceOf(const Machine& machine) const;

  NodeFinder by_id_;
  std::map<std::string, NodePointer> by_machine_;
  std::map<std::string, NodePointer> by_name_;
  std::map<NodePointer, Claim> claims_;
  std::map<std::string, std::string> deployment_of_set_;
  // What the controller has passed on to a MachineDeployment's sets.
  std::map<std::string, int32_t> replicas_of_sets_;
  std::map<std::string, Members> members_;
};

}  // namespace plimsoll::autoscaler
