#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace plimsoll::test {

// A small, tight random cluster of workloads, and one what-if question about it. Its nodes and pods
// have nothing to do with any other scenario's, so that many can share a control plane.
struct WhatIfScenario {
  enum class Question : uint8_t { kPreempt, kUnreachable, kRemoved, kDrained, kRollout };

  // Its namespace, and the start of its nodes' names.
  std::string name;
  // Manifests, in the order to create them. Pods may have the PriorityClasses "low", "level",
  // "high" and "top".
  std::vector<nlohmann::json> objects;
  Question question = Question::kPreempt;
  // For a loss.
  std::string selector;
  // The new workload for kPreempt, and the release for kRollout.
  std::vector<nlohmann::json> workloads;
};

WhatIfScenario MakeWhatIfScenario(unsigned seed);

}  // namespace plimsoll::test
