// Short ways to write the core's objects.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "estimator_core/model/cluster_objects.h"
#include "estimator_core/model/pod_shape.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::test {

// From "cpu=1 memory=2Gi".
ResourceList Resources(const std::string& text);

// Has 110 pod slots unless `allocatable` says otherwise.
Node NodeWith(const std::string& name, const std::string& allocatable, Labels labels = {});
Pod PodOn(const std::string& node, const std::string& name, const std::string& requests);
Component Pods(int64_t replicas, const std::string& requests, NodeConstraints constraints = {});

// Lists every kind.
std::shared_ptr<const Snapshot> SnapshotOf(const std::vector<ClusterObject>& objects);

int32_t Sets(const Snapshot& snapshot, const PodSet& wanted,
             const std::vector<PodSet>& assumed = {});
int32_t Replicas(const Snapshot& snapshot, const std::string& requests,
                 NodeConstraints constraints = {});

}  // namespace plimsoll::test
