// kube-scheduler's filters, one to a file. Each adds its conditions for one of the scene's new
// pods.
#pragma once

#include "estimator_core/rules/scheduling/scene.h"

namespace plimsoll {

// Those that look at the node alone.
void AddNodeRules(const Scene& scene, const PodTemplate& pod, Conditions& conditions);
void AddHostPorts(Scene& scene, const AdmittedPod& pod, Conditions& conditions);
void AddTopologySpread(Scene& scene, const AdmittedPod& pod, Conditions& conditions);
void AddPodAffinity(Scene& scene, const AdmittedPod& pod, Conditions& conditions);
// The pod's own terms, and those of other pods that are about it.
void AddPodAntiAffinity(Scene& scene, const AdmittedPod& pod, Conditions& conditions);

// With `claims_may_follow`, a claim that does not exist is not modelled, in place of stopping the
// pod.
void AddVolumes(Scene& scene, const AdmittedPod& pod, bool claims_may_follow,
                Conditions& conditions);

// For a claim that no other pod uses. It adds no rule, only barriers.
void AddUnsharedClaim(Scene& scene, const std::string& name_space, const std::string& claim,
                      Conditions& conditions);

// How many more volumes of the driver each node can attach.
Column AttachRoom(Scene& scene, const std::string& driver);

// Bars the nodes that cannot attach the pod's shared volumes. Returns, for each driver of its own
// volumes, how many more each node can attach besides those. Call after AddVolumes.
std::map<std::string, Column> AddAttachLimits(Scene& scene, const AdmittedPod& pod,
                                              Conditions& conditions);

// All of the filters but attach limits, in two halves. A node is put down to the first that bars
// it.
inline void AddLocalFilters(Scene& scene, const AdmittedPod& pod, bool claims_may_follow,
                            Conditions& conditions) {
  AddNodeRules(scene, pod.spec, conditions);
  AddHostPorts(scene, pod, conditions);
  AddVolumes(scene, pod, claims_may_follow, conditions);
}
// Returns the position in `conditions.rules` of the first rule of pod affinity or anti-affinity.
inline size_t AddTopologyFilters(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  AddTopologySpread(scene, pod, conditions);
  const size_t first_affinity = conditions.rules.size();
  AddPodAffinity(scene, pod, conditions);
  AddPodAntiAffinity(scene, pod, conditions);
  return first_affinity;
}

}  // namespace plimsoll
