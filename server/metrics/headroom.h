#pragma once

#include <prometheus/collectable.h>

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "estimator_core/estimate/fit/fit.h"
#include "server/shared_handlers/clusters.h"

namespace plimsoll::internal {

// Gauges of how many more fit of some workloads, in each cluster. A thread of its own keeps them up
// to date, so neither a call nor a scrape waits for a count.
class HeadroomGauges final : public prometheus::Collectable {
 public:
  // `clusters` must outlive this. A count that takes longer than `timeout` has no series.
  HeadroomGauges(const server::Clusters& clusters, absl::Duration timeout)
      : clusters_(clusters), timeout_(timeout) {}

  // Reads a file for LoadHeadroomFile, and starts to count. Call it at most once, before any
  // scrape.
  absl::Status Start(const std::string& path);

  // Leaves out the clusters that are stale or gone.
  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  struct Entry {
    std::string kind;
    // As NAMESPACE/NAME.
    std::string name;
    int32_t wanted = 0;
    FitQuestion question;
  };
  struct Counts {
    // Without keeping it alive.
    std::weak_ptr<const Snapshot> of;
    // By entry.
    std::vector<absl::StatusOr<FitAnswer>> answers;
  };

  void KeepCounting(const std::stop_token& stop);
  void Recount(const std::string& cluster, const std::stop_token& stop);

  const server::Clusters& clusters_;
  const absl::Duration timeout_;
  std::vector<Entry> entries_;
  mutable std::mutex mutex_;
  // By cluster. Only the thread changes it.
  std::map<std::string, Counts> counts_;
  std::jthread thread_;
};

}  // namespace plimsoll::internal
