#pragma once

#include <memory>
#include <optional>
#include <string>

#include "estimator_core/model/node_constraints.h"
#include "estimator_core/resources/pod_resources.h"

namespace plimsoll::internal {

// The parts of a controller's pod template that tell whether its next pod will be like its others.
struct ControllerTemplate {
  PodResources resources;
  Labels node_selector;
  std::optional<NodeAffinity> affinity;
  std::string node_name;
  std::string priority_class;
  std::string runtime_class;

  bool operator==(const ControllerTemplate&) const = default;
};

// Most workloads have none, so they hold only a pointer. It compares by what it points to.
struct SharedControllerTemplate {
  std::shared_ptr<const ControllerTemplate> value;

  bool operator==(const SharedControllerTemplate& other) const {
    return value && other.value ? *value == *other.value : value == other.value;
  }
};

}  // namespace plimsoll::internal
