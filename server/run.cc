#include "server/run.h"

#include <atomic>
#include <future>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"
#include "kube/files/snapshot_file.h"
#include "kube/hpa/read_live.h"
#include "server/follow/feeds.h"
#include "server/follow/fleet.h"
#include "server/rpc/rpc_server.h"
#include "support/daemon/file_limit.h"
#include "support/daemon/http_endpoints.h"
#include "support/daemon/signals.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll::server {
namespace {

constexpr absl::Duration kRescanInterval = absl::Seconds(2);

absl::StatusOr<kube::ClusterFiles> ClustersToFollow(const Options& options) {
  if (!options.snapshot_file.empty()) return kube::ClusterFiles();
  if (options.clusters_dir.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(kube::Connection connection,
                              kube::ConnectionIn(options.api.kubeconfig));
    return kube::ClusterFiles{{options.cluster_name, {.connection = std::move(connection)}}};
  }
  absl::StatusOr<kube::ClusterFiles> files = kube::LoadKubeconfigDir(options.clusters_dir);
  if (!files.ok()) return WithContext("--clusters-dir", files.status());
  if (files->empty()) Log(Severity::kWarning, "--clusters-dir holds no kubeconfig yet");
  return files;
}

void Follow(const kube::ClusterFiles& files, Fleet& fleet, kube::EventLoop& loop) {
  const auto done = std::make_shared<std::promise<void>>();
  loop.After(absl::ZeroDuration(), [&, done] {
    fleet.Follow(files);
    done->set_value();
  });
  done->get_future().wait();
}

// Returns the name of the signal that ends it.
const char* RescanUntilStopped(const std::string& dir, Fleet& fleet, kube::EventLoop& loop) {
  absl::Status last;
  while (true) {
    if (const char* signal = WaitForStopSignal(kRescanInterval)) return signal;
    if (dir.empty()) continue;
    const absl::StatusOr<kube::ClusterFiles> files = kube::LoadKubeconfigDir(dir);
    if (files.ok()) {
      Follow(*files, fleet, loop);
    } else if (files.status() != last) {
      Log(Severity::kWarning, "keeping the clusters as they are",
          {{"err", files.status().message()}});
    }
    last = files.status();
  }
}

absl::Status LoadDump(const Options& options, Clusters& clusters, Metrics& metrics) {
  ClusterFeed feed(options.cluster_name, clusters, metrics.AddCluster(options.cluster_name));
  PLIMSOLL_RETURN_IF_ERROR(
      kube::ReadDump(options.snapshot_file, options.KindsToRead(), feed.sink()));
  feed.OnCurrent();
  clusters.SetHpaReader(
      options.cluster_name,
      [path = options.snapshot_file](const kube::HpaScope& /*scope*/, ShouldStop should_stop) {
        return kube::ReadHpasFromFile(path, should_stop);
      });
  for (const std::string& gap : kube::GapsIn(**clusters.Pin(options.cluster_name), kAllKinds))
    Log(Severity::kWarning, gap);
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(const Options& options) {
  const bool is_fleet = !options.clusters_dir.empty();
  Log(Severity::kInfo, "starting plimsoll-estimator",
      {{"version", Version()},
       is_fleet ? LogField{"clustersDir", options.clusters_dir}
                : LogField{"cluster", options.cluster_name}});
  RaiseOpenFileLimit();
  Metrics metrics(/*calls_carry_cluster=*/is_fleet);
  Clusters clusters;
  if (!options.snapshot_file.empty())
    PLIMSOLL_RETURN_IF_ERROR(LoadDump(options, clusters, metrics));

  // After the load, which a signal may cut short, and before the first thread.
  HoldStopSignals();
  kube::EventLoop loop;
  Templates templates;
  std::optional<TemplatesFeed> templates_feed;
  std::optional<kube::Mirror> templates_mirror;
  Fleet fleet(options, loop, clusters, metrics);
  const absl::Cleanup stop_loop = [&loop] { loop.Stop(); };
  if (!options.templates_kubeconfig.empty()) {
    const auto connection = kube::ConnectionIn({.path = options.templates_kubeconfig});
    if (!connection.ok()) return WithContext("--templates-kubeconfig", connection.status());
    templates_mirror.emplace(loop, *connection, options.api.Limiter(), kube::kWorkloadKinds,
                             templates,
                             templates_feed.emplace(options.cluster_name, metrics.of_process()));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::ClusterFiles files, ClustersToFollow(options));
  Follow(files, fleet, loop);

  // Before the probes, so that a ready estimator always takes calls.
  PLIMSOLL_ASSIGN_OR_RETURN(auto rpc_server,
                            RpcServer::Start(options, clusters, templates, metrics));
  std::unique_ptr<RpcServer> expander_server;
  if (!options.expander.bind_address.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(expander_server,
                              RpcServer::StartExpander(options, clusters, metrics));
  }
  std::atomic<bool> draining = false;
  HttpEndpoints endpoints({&metrics}, [&] {
    if (draining) return absl::UnavailableError("stopping");
    if (templates_feed && !templates_feed->settled())
      return absl::UnavailableError("not synced yet");
    return clusters.Readiness();
  });
  PLIMSOLL_RETURN_IF_ERROR(endpoints.Listen(options.endpoints));

  const char* signal = RescanUntilStopped(options.clusters_dir, fleet, loop);
  draining = true;
  Log(Severity::kInfo, "finishing the calls under way", {{"signal", signal}});
  rpc_server.reset();
  expander_server.reset();
  return absl::OkStatus();
}

}  // namespace plimsoll::server
