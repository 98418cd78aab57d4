#pragma once

#include "estimator_core/scaling/board/board.h"
#include "estimator_core/scaling/up/node_pool.h"

namespace plimsoll::scaling {

// See internal::NodePool.
struct Pool {
  const NodeGroup* group = nullptr;
  int32_t size = 0;
  int32_t upcoming = 0;
  int32_t unregistered = 0;
  Prototype prototype;
  std::vector<StoredPod> daemons;

  internal::NodePool AsNodePool() const {
    return {
        .group = group,
        .size = size,
        .upcoming = upcoming,
        .unregistered = unregistered,
        .node_template = {prototype.node, prototype.free, prototype.daemon_lots, prototype.like},
        .daemons = daemons};
  }
};

// Unset if the group has no template and no member.
inline std::optional<Pool> PoolFor(const Snapshot& snapshot, const NodeGroup& group,
                                   const std::vector<Member>& members, absl::Time now,
                                   std::vector<std::string>& not_modelled) {
  const auto pool = internal::NodePoolFor(snapshot, group, members, now, not_modelled);
  if (!pool) return std::nullopt;
  const internal::NodeTemplate& made = pool->node_template;
  return Pool{pool->group,
              pool->size,
              pool->upcoming,
              pool->unregistered,
              {made.node, made.free, made.daemon_groups, made.like},
              pool->daemons};
}

inline bool AreSimilar(const Pool& a, const Pool& b,
                       const std::vector<std::string>& ignored_labels) {
  return internal::AreSimilar(a.AsNodePool(), b.AsNodePool(), ignored_labels);
}

}  // namespace plimsoll::scaling
