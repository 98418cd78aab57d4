#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "test/bench/side_by_side/lived_in.h"
#include "test/harness/control_plane.h"

namespace plimsoll::bench {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The lived-in cluster on a real API server. Each method leaves it as it found it.
class LiveCluster {
 public:
  explicit LiveCluster(const LivedIn& files);

  size_t pods() const { return pod_keys_.size(); }

  const std::string& kubeconfig() const { return kubeconfig_; }

  struct Download {
    double seconds = 0;
    int64_t bytes = 0;
  };
  // Fetches the lists that the estimator needs, and throws them away. It takes the quickest way:
  // all at once, in one piece each, from the API server's cache.
  Download DownloadLists();

  // Deletes pods and makes them again while `action` runs, and returns the changes a second. It
  // writes to etcd, as a second API server would: one alone cannot take 500 writes a second beside
  // the load.
  double WhileChurning(int changes_per_second, const std::function<void()>& action);

  // A request whose answer is one lower while the probe pod exists.
  static std::string ProbeRequest();

  // Creates and deletes the probe pod in turn. Calls `arrived` as soon as each event reaches a bare
  // watch, with whether the pod now exists.
  void ToggleProbe(int changes, const std::function<void(bool exists)>& arrived);

  // Restarts the API server, so that no watch can resume, and runs `action` with the probe pod.
  void AfterExpiringWatches(const std::function<void()>& action);

 private:
  void Fill(const std::string& lines);
  void CreateProbe();
  void DeleteProbe();

  // In etcd.
  std::vector<std::string> pod_keys_;
  test::ControlPlane plane_;
  std::string kubeconfig_;
};

}  // namespace plimsoll::bench
