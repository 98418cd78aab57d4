#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace plimsoll::test {

// A cluster with devices, and a workload that asks for some.
struct DeviceScenario {
  std::string name;
  // Manifests, in the order to create them. A claim may have a status.
  std::vector<nlohmann::json> objects;
  // A Deployment.
  nlohmann::json workload;
  // Whether the scheduler must have DRAConsumableCapacity on. See WithSpacers for why it often has
  // not.
  bool needs_consumable_capacity = true;
};

// A small random one.
DeviceScenario MakeDeviceScenario(unsigned seed);

}  // namespace plimsoll::test
