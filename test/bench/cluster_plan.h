// The thin cluster of the core's benchmarks. Each node and pod is a pure function of its number. It
// has the zones and pools of the lived-in cluster, so that the same requests suit both.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "estimator_core/model/labels.h"

namespace plimsoll::bench {

inline constexpr const char* kHostLabel = "kubernetes.io/hostname";
inline constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr const char* kTypeLabel = "node.kubernetes.io/instance-type";
inline constexpr const char* kAppLabel = "app.kubernetes.io/name";
inline constexpr const char* kPoolLabel = "pool";
inline constexpr std::array kPools = {"general", "compute", "memory"};
inline constexpr int kZones = 3;
inline constexpr int kNamespaces = 20;
inline constexpr int kPodsPerWorkload = 50;

struct ClusterSize {
  int nodes = 5'000;
  int pods = 150'000;
};

struct NodePlan {
  std::string name;
  Labels labels;
  int64_t millicores = 0;
  int64_t mebibytes = 0;
  int64_t pod_slots = 110;
  // With dedicated=batch:NoSchedule.
  bool tainted = false;
};

struct PodPlan {
  std::string name_space;
  std::string name;
  std::string app;
  std::string node;
  Labels labels;
  int64_t millicores = 0;
  int64_t mebibytes = 0;
  // Set for a StatefulSet's pod.
  std::string claim;
  // Has required anti-affinity with its own app, over host names.
  bool one_per_node = false;
};

std::string ZoneName(int zone);
std::string NamespaceName(int64_t workload);
std::string AppName(int64_t workload);

// Of 16, 32 or 64 CPUs, in three zones. One in twenty is tainted.
NodePlan PlanNode(int number);

// One workload in five is a StatefulSet, whose pods all have different labels and claims. One in
// ten has anti-affinity. Larger nodes get more pods, and about a third of the CPU ends up in use.
PodPlan PlanPod(int64_t number, int nodes);

}  // namespace plimsoll::bench
