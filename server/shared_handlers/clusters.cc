#include "server/shared_handlers/clusters.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/field_error.h"
#include "support/log.h"

namespace plimsoll::server {

void Clusters::Publish(const std::string& name, std::shared_ptr<const Snapshot> snapshot) {
  // The old snapshot goes with the parameter, after the lock is released.
  const std::lock_guard lock(mutex_);
  Cluster& cluster = clusters_[name];
  cluster.snapshot.swap(snapshot);
  ++cluster.version;
  published_.notify_all();
}

uint64_t Clusters::VersionOtherThan(const std::string& name, uint64_t known,
                                    absl::Duration patience) const {
  std::unique_lock lock(mutex_);
  const auto version = [&] {
    const auto cluster = Find(name);
    return cluster == clusters_.end() ? 0 : cluster->second.version;
  };
  published_.wait_for(lock, absl::ToChronoMilliseconds(patience),
                      [&] { return version() != known; });
  return version();
}

void Clusters::SetProblem(const std::string& name, std::string problem) {
  const std::lock_guard lock(mutex_);
  clusters_[name].problem = std::move(problem);
}

void Clusters::SetAlias(const std::string& name, std::string alias) {
  const std::lock_guard lock(mutex_);
  clusters_[name].alias = std::move(alias);
}

void Clusters::SetHpaReader(const std::string& name, HpaReader reader) {
  const std::lock_guard lock(mutex_);
  clusters_[name].hpa_reader = std::move(reader);
}

void Clusters::SetDeployedReader(const std::string& name, internal::DeployedReader reader) {
  const std::lock_guard lock(mutex_);
  clusters_[name].deployed_reader = std::move(reader);
}

void Clusters::SetContact(const std::string& name, std::shared_ptr<const kube::Contact> contact) {
  const std::lock_guard lock(mutex_);
  clusters_[name].contact = std::move(contact);
}

v1::Freshness Clusters::Cluster::Freshness() const {
  v1::Freshness freshness;
  if (!contact) return freshness;
  const absl::Duration age = contact->Age();
  freshness.set_age_seconds(absl::ToDoubleSeconds(age));
  freshness.set_stale(age > contact->patience());
  return freshness;
}

v1::Freshness Clusters::FreshnessOf(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto cluster = Find(name);
  return cluster == clusters_.end() ? v1::Freshness() : cluster->second.Freshness();
}

HpaReader Clusters::HpaReaderOf(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto cluster = Find(name);
  return cluster == clusters_.end() ? nullptr : cluster->second.hpa_reader;
}

internal::DeployedReader Clusters::DeployedReaderOf(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto cluster = Find(name);
  return cluster == clusters_.end() ? nullptr : cluster->second.deployed_reader;
}

void Clusters::Remove(const std::string& name) {
  ByName::node_type freed_after_the_lock;
  const std::lock_guard lock(mutex_);
  freed_after_the_lock = clusters_.extract(name);
}

Clusters::ByName::const_iterator Clusters::Find(const std::string& name) const {
  const auto cluster = clusters_.find(name);
  if (cluster != clusters_.end() || name.empty()) return cluster;
  return std::ranges::find_if(clusters_,
                              [&](const auto& each) { return each.second.alias == name; });
}

absl::StatusOr<std::shared_ptr<const Snapshot>> Clusters::Pin(const std::string& name) const {
  if (name.empty()) return kube::FieldError("cluster", "is missing");
  const std::lock_guard lock(mutex_);
  const auto found = Find(name);
  if (found == clusters_.end()) {
    return absl::NotFoundError(
        absl::StrCat("cluster: this estimator does not serve ", Quoted(name),
                     clusters_.size() == 1 ? " but " + Quoted(clusters_.begin()->first) : ""));
  }
  const Cluster& cluster = found->second;
  if (cluster.snapshot) return cluster.snapshot;
  return absl::UnavailableError(absl::StrCat("cluster ", Quoted(name), " has not synced yet",
                                             cluster.problem.empty() ? "" : ": ",
                                             Printable(cluster.problem)));
}

absl::StatusOr<std::shared_ptr<const Snapshot>> Clusters::PinFresh(const std::string& name) const {
  // In this order, the snapshot is at least as new as its age says.
  const v1::Freshness freshness = FreshnessOf(name);
  absl::StatusOr<std::shared_ptr<const Snapshot>> snapshot = Pin(name);
  if (!snapshot.ok() || !freshness.stale()) return snapshot;
  return absl::UnavailableError(absl::StrCat(
      "cluster ", Quoted(name), " is stale: out of contact with its API server for ",
      absl::FormatDuration(absl::Seconds(static_cast<int64_t>(freshness.age_seconds())))));
}

std::string Clusters::Resolve(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto cluster = Find(name);
  return cluster == clusters_.end() ? name : cluster->first;
}

std::string Clusters::OrSole(const std::string& name) const {
  if (!name.empty()) return name;
  const std::lock_guard lock(mutex_);
  return clusters_.size() == 1 ? clusters_.begin()->first : "";
}

v1::ListClustersResponse Clusters::List() const {
  v1::ListClustersResponse list;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, cluster] : clusters_) {
    v1::ListClustersResponse::Cluster& row = *list.add_clusters();
    // proto3 wants valid UTF-8.
    row.set_name(Printable(name));
    row.set_synced(cluster.snapshot != nullptr);
    if (cluster.snapshot) {
      *row.mutable_freshness() = cluster.Freshness();
    } else {
      row.set_problem(Printable(cluster.problem));
    }
  }
  return list;
}

absl::Status Clusters::Readiness() const {
  const std::lock_guard lock(mutex_);
  bool any_synced = clusters_.empty();
  bool any_under_way = false;
  bool any_stale = false;
  bool any_fresh = false;
  for (const auto& [name, cluster] : clusters_) {
    any_synced |= cluster.snapshot != nullptr;
    any_under_way |= !cluster.snapshot && cluster.problem.empty();
    if (cluster.snapshot) (cluster.Freshness().stale() ? any_stale : any_fresh) = true;
  }
  settled_ |= any_synced && !any_under_way;
  if (!settled_) return absl::UnavailableError("not synced yet");
  if (any_stale && !any_fresh)
    return absl::UnavailableError("stale: out of contact for longer than --max-staleness");
  return absl::OkStatus();
}

}  // namespace plimsoll::server
