#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "estimator_core/scaling/board/board.h"
#include "estimator_core/scaling/node_group.h"
#include "estimator_core/scaling/node_taints.h"

namespace plimsoll::scaling {

// A node group of which it is known what a new node would look like.
struct Pool {
  const NodeGroup* group = nullptr;
  // With the nodes on their way.
  int32_t size = 0;
  // The nodes on their way, and how many of the group's size have no Node yet.
  int32_t upcoming = 0;
  int32_t unregistered = 0;
  // Members that count as upcoming, and so not as themselves.
  std::vector<Slot> starting;
  // Its `daemon_lots` are still to be filled in, from `daemons`.
  Prototype prototype;
  std::vector<StoredPod> daemons;
};

// Unset if the group has no template and no member.
std::optional<Pool> PoolFor(const Snapshot& snapshot, const NodeGroup& group,
                            const std::vector<Member>& members, absl::Time now,
                            std::vector<std::string>& not_modelled,
                            const internal::TaintKeys& taints = {});

// Whether new nodes may be shared out between the two.
bool AreSimilar(const Pool& a, const Pool& b, const std::vector<std::string>& ignored_labels);

}  // namespace plimsoll::scaling
