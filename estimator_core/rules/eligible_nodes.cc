#include "estimator_core/rules/eligible_nodes.h"

#include "estimator_core/rules/node_affinity.h"
#include "estimator_core/rules/taints.h"

namespace plimsoll {

NodeSet EligibleNodes(const NodeIndex& index, const NodeConstraints& constraints) {
  NodeSet nodes = NodesMatchingAffinity(index, constraints);
  nodes.Remove(NodesBarredByCordons(index, constraints.tolerations));
  nodes.Remove(NodesBarredByTaints(index, constraints.tolerations));
  return nodes;
}

}  // namespace plimsoll
