#pragma once

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "estimator_core/constraints/domain_rule.h"
#include "estimator_core/packing/room.h"

namespace plimsoll::internal {

// What must all give way for one more pod to fit.
struct Obstacles {
  std::vector<Reason> rules;
  // One that the node does not offer at all comes first.
  std::vector<std::string> resources;
};

// Those on the eligible nodes that come nearest to taking a pod. Such a node offers every resource
// that the pod needs, has room if any has, and has the fewest obstacles. Among equals, the
// obstacles that most nodes share win. `placed`, unless empty, is how many more of the pods are on
// each slot than `room` knows of.
Obstacles FindObstacles(const PodClass& pods, absl::Span<const DomainRule* const> rules,
                        const Room& room, absl::Span<const int32_t> placed = {});

}  // namespace plimsoll::internal
