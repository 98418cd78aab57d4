#pragma once

#include <map>
#include <memory>
#include <string>

#include "kube/api/event_loop.h"
#include "kube/api/kubeconfig_dir.h"
#include "server/metrics/metrics.h"
#include "server/options.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::server {

// The member clusters that a process follows. For the loop's thread, until that has stopped.
class Fleet {
 public:
  // All must outlive the fleet.
  Fleet(const Options& options, kube::EventLoop& loop, Clusters& clusters, Metrics& metrics);
  ~Fleet();

  // Follows these clusters and no others. One that only has new credentials keeps answering
  // meanwhile, and one whose file has gone bad keeps its connection.
  void Follow(const kube::ClusterFiles& files);

 private:
  class Member;

  const Options& options_;
  kube::EventLoop& loop_;
  Clusters& clusters_;
  Metrics& metrics_;
  std::map<std::string, std::unique_ptr<Member>> members_;
};

}  // namespace plimsoll::server
