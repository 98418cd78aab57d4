#include "server/run.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <atomic>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "estimator_core/base/errors.h"
#include "kube/files/snapshot_file.h"
#include "kube/watch/live_cluster.h"
#include "server/cluster_feed.h"
#include "server/rpc/rpc_server.h"
#include "support/daemon/http_endpoints.h"
#include "support/daemon/signals.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll::server {
namespace {

// A file that cannot be read will not mend itself, so it stops start-up. An API server that cannot
// be reached may, so it does not.
absl::Status Watch(const Options& options, kube::HttpLoop& loop, ClusterFeed& feed,
                   std::optional<kube::LiveCluster>& cluster) {
  PLIMSOLL_ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadKubeconfig(options.kubeconfig));
  PLIMSOLL_RETURN_IF_ERROR(kube::ReadCredentials(connection.user).status());
  cluster.emplace(loop, std::move(connection),
                  kube::RateLimiter(options.kube_api_qps, options.kube_api_burst),
                  options.KindsToRead(), feed);
  return absl::OkStatus();
}

absl::Status Load(const Options& options, ClusterFeed& feed) {
  PLIMSOLL_ASSIGN_OR_RETURN(auto snapshot,
                            kube::LoadSnapshotFile(options.snapshot_file, options.KindsToRead()));
  for (const std::string& gap : kube::GapsIn(*snapshot)) Log(Severity::kWarning, gap);
  feed.OnSnapshot(std::move(snapshot));
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(const Options& options) {
  HoldStopSignals();
  Log(Severity::kInfo, "starting plimsoll-estimator",
      {{"version", Version()}, {"cluster", options.cluster_name}});
  if (options.enable_pprof) {
    Log(Severity::kWarning, "--enable-pprof has no effect: no profiles are served");
  }

  prometheus::Registry registry;
  prometheus::BuildGauge()
      .Name("plimsoll_build_info")
      .Help("Always 1; the label gives the version")
      .Register(registry)
      .Add({{"version", Version()}})
      .Set(1);

  Clusters clusters;
  ClusterFeed feed(options.cluster_name, clusters.Add(options.cluster_name), registry);
  kube::HttpLoop loop;
  std::optional<kube::LiveCluster> live;
  const absl::Cleanup stop_loop = [&loop] { loop.Stop(); };
  PLIMSOLL_RETURN_IF_ERROR(options.snapshot_file.empty() ? Watch(options, loop, feed, live)
                                                         : Load(options, feed));

  // Before the probes, so that a ready estimator always takes calls.
  PLIMSOLL_ASSIGN_OR_RETURN(auto rpc_server, RpcServer::Start(options, clusters, registry));
  std::atomic<bool> draining = false;
  HttpEndpoints endpoints({&registry}, [&] {
    if (draining) return absl::UnavailableError("stopping");
    return clusters.AllSynced() ? absl::OkStatus() : absl::UnavailableError("not synced yet");
  });
  PLIMSOLL_RETURN_IF_ERROR(
      endpoints.Listen(options.endpoints.metrics(), options.endpoints.probes()));

  const char* signal = WaitForStopSignal();
  draining = true;
  Log(Severity::kInfo, "finishing the calls under way", {{"signal", signal}});
  rpc_server.reset();
  return absl::OkStatus();
}

}  // namespace plimsoll::server
