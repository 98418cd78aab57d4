#pragma once

#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kube/watch/contact.h"
#include "server/metrics/call_metrics.h"
#include "support/daemon/metric_families.h"

namespace plimsoll::server {

// The process's series, and each cluster's, which go when it does. For any number of threads.
class Metrics final : public prometheus::Collectable {
 public:
  // Otherwise calls have the labels of Karmada's estimator, and no more.
  explicit Metrics(bool calls_carry_cluster);

  prometheus::Registry& of_process() { return process_; }
  // Valid until RemoveCluster. `contact` is null for a file.
  prometheus::Registry& AddCluster(const std::string& name,
                                   std::shared_ptr<const kube::Contact> contact = nullptr);
  void RemoveCluster(const std::string& name);

  // A name that was not added makes no series, since callers choose it.
  void RecordCall(const std::string& cluster, Rpc rpc, bool succeeded, absl::Duration took);
  void RecordRefusal() { refusals_.Increment(); }

  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  struct Cluster {
    prometheus::Registry registry;
    std::optional<CallMetrics> calls;
    std::shared_ptr<const kube::Contact> contact;
  };

  std::shared_ptr<Cluster> Find(const std::string& name) const;

  const bool calls_carry_cluster_;
  prometheus::Registry process_;
  CallMetrics other_calls_{process_, {}};
  prometheus::Counter& refusals_ =
      Counters(process_, "plimsoll_calls_refused_total", "Calls refused because of overload")
          .Add({});
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Cluster>> clusters_;
};

}  // namespace plimsoll::server
