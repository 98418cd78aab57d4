#include "client/cli/all_clusters.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "estimator_core/base/errors.h"
#include "kube/api/kubeconfig_dir.h"

namespace plimsoll::cli {
namespace {

using Members = std::vector<AllClusters::Member>;
using Opened = absl::StatusOr<std::shared_ptr<client::Estimator>>;

AllClusters::Member ListedOnce(const std::string& name,
                               const absl::StatusOr<kube::Connection>& connection,
                               const Needs& needs) {
  return {name, [=]() -> Opened {
            PLIMSOLL_RETURN_IF_ERROR(connection.status());

            return OpenLocally(name, /*needs_nodes=*/true,
                               [&](kube::ObjectSink& sink, Extras& extras) {
                                 return ReadLive(*connection, needs, sink, extras);
                               });
          }};
}

absl::Status AddServed(const EstimatorSource& source, Members& members) {
  PLIMSOLL_ASSIGN_OR_RETURN(const std::shared_ptr<client::Estimator> estimator, source.Open({}));
  PLIMSOLL_ASSIGN_OR_RETURN(const v1::ListClustersResponse list, estimator->ListClusters());
  for (const auto& cluster : list.clusters())
    members.push_back({cluster.name(), [=] { return Opened(estimator); }});
  return absl::OkStatus();
}

absl::Status AddFiles(const std::string& dir, const Needs& needs, Members& members) {
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::ClusterFiles files, kube::LoadKubeconfigDir(dir));
  for (const auto& [name, file] : files) {
    members.push_back(ListedOnce(name, file.connection, needs));
    members.back().file = dir + "/" + file.file_name;
  }
  return absl::OkStatus();
}

absl::Status AddContexts(const std::string& kubeconfig, const Needs& needs, Members& members) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto contexts, kube::ContextsIn(kubeconfig));
  for (const std::string& name : contexts)
    members.push_back(ListedOnce(name, kube::LoadKubeconfig({kubeconfig, name}), needs));
  return absl::OkStatus();
}

}  // namespace

void AllClusters::AddFlags(FlagSet& flags) {
  flags.Section("Many clusters");
  flags.Add("--all-clusters", wanted,
            "A row for each cluster of the estimator, or else each context of the kubeconfig");
  flags.Add("--clusters-dir", dir, "With --all-clusters: a row for each kubeconfig in this folder");
}

void AllClusters::Validate(const ClusterSource& cluster, const EstimatorSource& estimator,
                           Problems& problems) const {
  if (!wanted) {
    if (!dir.empty()) problems.emplace_back("--clusters-dir: needs --all-clusters");
    return;
  }
  if (!estimator.cluster_name.empty())
    problems.emplace_back("choose one of --all-clusters and --cluster-name");
  if (!dir.empty() && !estimator.address.empty())
    problems.emplace_back("choose one of --clusters-dir and --estimator-address");
  if (dir.empty() && estimator.address.empty() &&
      (!cluster.snapshot_files.empty() || !cluster.kubeconfig.context.empty())) {
    problems.emplace_back("--all-clusters: --snapshot and --context name one cluster only");
  }
}

absl::StatusOr<Members> AllClusters::List(const ClusterSource& cluster,
                                          const EstimatorSource& estimator,
                                          const Needs& needs) const {
  Members members;
  if (!estimator.address.empty()) {
    PLIMSOLL_RETURN_IF_ERROR(AddServed(estimator, members));
  } else if (!dir.empty()) {
    PLIMSOLL_RETURN_IF_ERROR(AddFiles(dir, needs, members));
  } else {
    PLIMSOLL_RETURN_IF_ERROR(AddContexts(cluster.kubeconfig.path, needs, members));
  }
  if (members.empty()) return absl::NotFoundError("--all-clusters: there is no cluster");
  return members;
}

void ForEachAtOnce(size_t count, const std::function<void(size_t)>& work) {
  constexpr size_t kMostThreads = 16;
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(count, kMostThreads));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < count; i = next++) work(i);
    });
  }
}

}  // namespace plimsoll::cli
