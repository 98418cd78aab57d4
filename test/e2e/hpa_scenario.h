#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace plimsoll::test {

// One random autoscaler in the namespace "default". It and its target are called `name`.
struct HpaScenario {
  struct Pod {
    nlohmann::json object;
    nlohmann::json status;
    bool is_terminating = false;
  };

  std::string name;
  nlohmann::json autoscaler;
  // A Deployment or a StatefulSet, with its status.
  nlohmann::json target;
  std::vector<Pod> pods;
  std::vector<nlohmann::json> pod_metrics;
  // For MetricsAdapter::Answer.
  std::map<std::string, std::map<std::string, std::string>> answers;
};

// Times are relative to now, and at least a few minutes from any that would change the decision.
HpaScenario MakeHpaScenario(unsigned seed);

}  // namespace plimsoll::test
