// How the groups stand: what is on its way, what has failed, and what is left over.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/autoscaler/decide/memory.h"
#include "client/autoscaler/providers/provider.h"
#include "kube/scaling/node_groups.h"

namespace plimsoll::autoscaler {

struct NodeCounts {
  int32_t ready = 0;
  int32_t starting = 0;
  int32_t unready = 0;
  int32_t leaving = 0;
  // Instances with no node, before and after they are given up.
  int32_t unregistered = 0;
  int32_t overdue = 0;

  int32_t Registered() const { return ready + starting + unready + leaving; }
};

struct GroupState {
  // Its `spec` is complete for a plan.
  Group group;
  NodeCounts counts;
  bool is_healthy = true;
  bool is_growing = false;
  // While it is backed off.
  std::optional<GrowthFailure> backoff;
  bool has_just_failed = false;
  // It has more instances than its target size, so its provider is about to delete some.
  bool has_surplus = false;
  // The part of its target size that has no instance, and could get one.
  int32_t lacking = 0;
  // Instances in deletion that keep new ones from being made, beyond those that its target size
  // makes up for. An order must be larger by so many.
  int32_t places_to_add = 0;
  // The same for a surplus, unless the provider shows which instances an order would save.
  int32_t surplus_to_add = 0;

  // Those with a node that is not leaving.
  std::vector<Instance> members;
  // Members with the taint of a removal that nobody is carrying out.
  std::vector<Instance> abandoned;
  // Those that were given up, and have joined before their provider got round to deleting them.
  std::vector<Instance> latecomers;
  // For Provider::Spare.
  std::vector<Instance> to_spare;
  // Drained nodes whose deletion was asked for, and did not take hold.
  std::vector<Instance> to_delete_again;
  // To give up, as far as the minimum size allows: instances that never registered, and the part of
  // the target size that never got an instance.
  std::vector<Instance> to_delete;
  int32_t to_cancel = 0;

  // Only then does the target size show afterwards whether a deletion has taken hold.
  bool IsAtRest() const { return !has_surplus && lacking == 0; }
};

struct Assessment {
  std::vector<GroupState> groups;
  // Of all nodes, also those in no group.
  NodeCounts counts;
  // Ready nodes in no group that have long had the taint of a removal of ours.
  Nodes strays;
  // If not empty, why nothing may be scaled.
  std::string halt;
  std::vector<std::string> warnings;

  kube::NodeGroups Specs() const;
  // With target sizes that cover every instance, so that a surplus hides none that is on its way.
  kube::NodeGroups SpecsForGrowth() const;
};

// `being_removed` has the names of the nodes that this process is removing.
Assessment Assess(std::vector<Group> groups, const Nodes& nodes,
                  const std::set<std::string>& being_removed, const Policy& policy, absl::Time now,
                  Memory& memory);

}  // namespace plimsoll::autoscaler
