#include "server/metrics/metrics.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/daemon/metric_families.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

void ReportContact(const std::string& cluster, const kube::Contact& contact,
                   prometheus::Registry& registry) {
  const prometheus::Labels labels = {{"cluster", Printable(cluster)}};
  Gauges(registry, "plimsoll_cluster_snapshot_age_seconds",
         "Time since the API server last confirmed the whole snapshot")
      .Add(labels)
      .Set(absl::ToDoubleSeconds(contact.Age()));
  Gauges(registry, "plimsoll_cluster_stale", "1 while that age is past --max-staleness")
      .Add(labels)
      .Set(contact.IsStale() ? 1 : 0);
}

}  // namespace

Metrics::Metrics(bool calls_carry_cluster) : calls_carry_cluster_(calls_carry_cluster) {
  AddBuildInfo(process_);
}

prometheus::Registry& Metrics::AddCluster(const std::string& name,
                                          std::shared_ptr<const kube::Contact> contact) {
  const auto cluster = std::make_shared<Cluster>();
  cluster->contact = std::move(contact);
  if (calls_carry_cluster_)
    cluster->calls.emplace(cluster->registry, prometheus::Labels{{"cluster", Printable(name)}});
  const std::lock_guard lock(mutex_);
  clusters_[name] = cluster;
  return cluster->registry;
}

void Metrics::RemoveCluster(const std::string& name) {
  const std::lock_guard lock(mutex_);
  clusters_.erase(name);
}

std::shared_ptr<Metrics::Cluster> Metrics::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto cluster = clusters_.find(name);
  return cluster == clusters_.end() ? nullptr : cluster->second;
}

void Metrics::RecordCall(const std::string& cluster, Rpc rpc, bool succeeded, absl::Duration took) {
  const std::shared_ptr<Cluster> known = calls_carry_cluster_ ? Find(cluster) : nullptr;
  (known ? *known->calls : other_calls_).Record(rpc, succeeded, took);
}

// The text format allows a family to appear once only.
std::vector<prometheus::MetricFamily> Metrics::Collect() const {
  std::unique_lock lock(mutex_);
  const auto clusters = clusters_;
  lock.unlock();
  std::vector<prometheus::MetricFamily> all = process_.Collect();
  for (const auto& [name, cluster] : clusters) {
    if (cluster->contact) ReportContact(name, *cluster->contact, cluster->registry);
    for (prometheus::MetricFamily& family : cluster->registry.Collect()) {
      const auto same = std::ranges::find(all, family.name, &prometheus::MetricFamily::name);
      if (same == all.end()) {
        all.push_back(std::move(family));
      } else {
        std::ranges::move(family.metric, std::back_inserter(same->metric));
      }
    }
  }
  return all;
}

}  // namespace plimsoll::server
