#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/estimator_source.h"

namespace plimsoll::cli {

// Where a command finds many clusters: in a running estimator, in a folder of kubeconfigs, or else
// as the contexts of the kubeconfig.
struct AllClusters {
  bool wanted = false;
  std::string dir;

  struct Member {
    std::string name;
    // May take long. Any number of members may open at once.
    std::function<absl::StatusOr<std::shared_ptr<client::Estimator>>()> open;
    // Its kubeconfig, if it is from a folder of them.
    std::string file;
  };

  void AddFlags(FlagSet& flags);
  void Validate(const ClusterSource& cluster, const EstimatorSource& estimator,
                Problems& problems) const;
  // In order of name, and never empty.
  absl::StatusOr<std::vector<Member>> List(const ClusterSource& cluster,
                                           const EstimatorSource& estimator,
                                           const Needs& needs) const;
};

// Calls work(0) to work(count - 1), several at a time, so that a slow cluster holds up no other.
void ForEachAtOnce(size_t count, const std::function<void(size_t)>& work);

}  // namespace plimsoll::cli
