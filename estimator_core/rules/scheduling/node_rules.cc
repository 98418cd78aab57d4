#include "estimator_core/rules/scheduling/filters.h"
#include "estimator_core/rules/scheduling/node_affinity.h"
#include "estimator_core/rules/scheduling/taints.h"

namespace plimsoll {

void AddNodeRules(const Scene& scene, const PodTemplate& pod, Conditions& conditions) {
  const NodeIndex& index = scene.index();
  if (!pod.node_name.empty()) {
    const NodeSelectorTerm that_node{.on_name = {{.values = {pod.node_name}}}};
    conditions.KeepTo({"nodeName", pod.node_name, "the pod's nodeName"},
                      NodesMatchingAffinity(index, {.affinity = NodeAffinity{that_node}}), scene);
  }
  conditions.Bar({"cordon", "", "cordons"},
                 NodesBarredByCordons(index, pod.constraints.tolerations));
  conditions.Bar({"taint", "", "taints that the pod does not tolerate"},
                 NodesBarredByTaints(index, pod.constraints.tolerations));
  conditions.KeepTo({"nodeAffinity", "", "the node selector or node affinity"},
                    scene.NodesMatching(pod.constraints), scene);
}

}  // namespace plimsoll
