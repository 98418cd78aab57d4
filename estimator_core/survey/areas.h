// What is used, free and stranded in a cluster, and which sizes of pod still fit.
#pragma once

#include <string>
#include <vector>

#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::internal {

// In millicores and bytes.
struct PodSize {
  int64_t cpu = 0;
  int64_t memory = 0;
};

struct ResourceUse {
  std::string name;
  // In the units of a column. Sums of large amounts may pass the range of an integer.
  double allocatable = 0;
  double free = 0;
  // The part of `free` that usual pods cannot have, since their node would first run out of
  // something else, or is closed.
  double stranded = 0;
};

// The whole cluster, a pool or a zone.
struct Area {
  // "cluster", "pool" or "zone".
  const char* scope = "";
  std::string name;
  int32_t nodes = 0;
  std::vector<ResourceUse> resources;
  // The two largest pods that fit on one node. In a pool they tolerate its taints, and elsewhere
  // none.
  PodSize most_cpu;
  PodSize most_memory;
};

struct NodeUse {
  const StoredNode* node = nullptr;
  std::string pool;
  std::string zone;
  // It is ready and not cordoned.
  bool is_open = false;
  size_t pods = 0;
  // The requested shares, from 0 to 1.
  double cpu = 0;
  double memory = 0;
};

// It points into the snapshot.
struct AreaSurvey {
  // The cluster, then its pools and then its zones, by name. Nodes in none are under "".
  std::vector<Area> areas;
  // By pool, zone and name.
  std::vector<NodeUse> nodes;
  // The median requests of the bound pods, apart from daemons.
  PodSize usual_pod;
  // How many pods with no tolerations fit, for sizes that double, by memory and then by CPU.
  std::vector<std::pair<PodSize, int64_t>> sizes;
};

// Without a `pool_label`, pools go by the label `pool`, or else as PoolOf says.
AreaSurvey SurveyAreas(const Snapshot& snapshot, const std::string& pool_label);

}  // namespace plimsoll::internal
