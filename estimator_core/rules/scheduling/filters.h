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

}  // namespace plimsoll
