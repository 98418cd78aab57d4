#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace plimsoll::test {

// A small random cluster and a workload, drawn over all the rules that Fit models.
struct Scenario {
  struct Object {
    std::string collection;
    nlohmann::json body;
    // Set through /status once the object exists.
    nlohmann::json status;
    bool terminating = false;
  };

  // In the order to create them.
  std::vector<Object> objects;
  // The workload's, and then another.
  std::vector<std::string> namespaces;
  // A StatefulSet.
  nlohmann::json workload;
  // The names of the volumes that its claims must bind to, if any.
  std::vector<std::string> local_volumes;
  // What a node group would add.
  nlohmann::json new_node;
};

// Names start with `prefix`, so that no scenario meets another's leftovers.
Scenario MakeScenario(unsigned seed, const std::string& prefix);

}  // namespace plimsoll::test
