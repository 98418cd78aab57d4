#include "estimator_core/rules/scheduling/eligible_nodes.h"

#include "estimator_core/rules/scheduling/node_affinity.h"
#include "estimator_core/rules/scheduling/taints.h"

namespace plimsoll {

NodeSet EligibleNodes(const NodeIndex& index, const NodeConstraints& constraints,
                      ShouldStop should_stop) {
  NodeSet nodes = NodesMatchingAffinity(index, constraints, should_stop);
  nodes.Remove(NodesBarredByCordons(index, constraints.tolerations));
  nodes.Remove(NodesBarredByTaints(index, constraints.tolerations));
  return nodes;
}

}  // namespace plimsoll
