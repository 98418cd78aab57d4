// Serialized requests. Each number gives a different one, so that no cache of answers can help.
#pragma once

#include <string>

namespace plimsoll::bench {

inline constexpr const char* kClusterName = "member1";

// MaxAvailableReplicas, for about 2 CPUs and 4 GiB.
std::string PlainRequest(int number);
// The same in two of the three zones and outside one pool, with a toleration.
std::string AffinityRequest(int number);
// A plain request after 100 assumed workloads of 1 to 10 replicas. All differ in size, and one in
// four is tied to a zone.
std::string AssumedRequest(int number);
// The pod slots of the nodes that have the label `key`=`value`.
std::string SlotsRequest(const std::string& key, const std::string& value);

// MaxAvailableComponentSets: one pod of about 2 CPUs and 4 GiB, and four of 1.5 CPUs and 7 GiB.
std::string SetsRequest(int number);
// Two to four components of random sizes and zones, with so many pods that few sets fit.
std::string RandomSetsRequest(int number);

// Fit, for one of the cluster's apps, with anti-affinity over hosts and spread over zones.
std::string FitRequest(int number);
// Fit with spread over both hosts and zones, whose count depends on the scheduler's choices.
std::string TwoSpreadsRequest(int number);

// PlanScaleDown, with a node group for each zone.
std::string ScaleDownRequest();

}  // namespace plimsoll::bench
