#pragma once

#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "test/harness/control_plane.h"

namespace plimsoll::test {

// Stands for the kubelets of all nodes: a bound pod becomes ready, and a deleted one ends.
class Kubelets {
 public:
  explicit Kubelets(ControlPlane& plane)
      : plane_(plane), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  // Its pods stay as they are from now on.
  void Stop(const std::string& node);
  // Returns once no pod has changed for that long.
  void AwaitQuiet(absl::Duration quiet);

 private:
  void Run(const std::stop_token& stop);
  void Serve(nlohmann::json& pod);

  ControlPlane& plane_;
  std::mutex mutex_;
  std::set<std::string> stopped_;
  // When the last look at the pods began, and the last that found a change ended.
  absl::Time last_look_;
  absl::Time last_change_;
  std::jthread thread_;
};

}  // namespace plimsoll::test
