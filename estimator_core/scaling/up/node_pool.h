#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "estimator_core/scaling/node_group.h"
#include "estimator_core/scaling/node_taints.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll::internal {

// A node group of which it is known what a new node would look like.
struct NodePool {
  const scaling::NodeGroup* group = nullptr;
  // With the nodes on their way.
  int32_t size = 0;
  // The nodes on their way, and how many of the group's size have no Node yet.
  int32_t upcoming = 0;
  int32_t unregistered = 0;
  // Members that count as upcoming, and so not as themselves.
  std::vector<Slot> starting;
  // Its `daemon_groups` are still to be filled in, from `daemons`.
  NodeTemplate node_template;
  std::vector<StoredPod> daemons;
  std::vector<Slot> members;
};

// Unset if the group has no template and no member.
std::optional<NodePool> NodePoolFor(const Snapshot& snapshot, const scaling::NodeGroup& group,
                                    const std::vector<scaling::Member>& members, absl::Time now,
                                    std::vector<std::string>& not_modelled,
                                    const TaintKeys& taints = {});

// A label whose value on the pool's new nodes is not known, though it decides whether pods of the
// class can run there, or "". Either the template lacks it and the nodes may well get it, or a gang
// goes by it and the members differ in it. The pool must be the trial's template `position`.
std::string UnknownLabelFor(Trial& trial, ClassId id, const NodePool& pool, size_t position);

// Whether new nodes may be shared out between the two.
bool AreSimilar(const NodePool& a, const NodePool& b,
                const std::vector<std::string>& ignored_labels);

}  // namespace plimsoll::internal
