#include "server/run.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <atomic>
#include <deque>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "estimator_core/base/errors.h"
#include "kube/convert/workloads.h"
#include "kube/files/snapshot_file.h"
#include "server/feeds.h"
#include "server/rpc/rpc_server.h"
#include "support/daemon/http_endpoints.h"
#include "support/daemon/signals.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll::server {
namespace {

// A file that cannot be read will not mend itself, so it stops start-up. An API server that cannot
// be reached may, so it does not.
absl::Status Watch(const Options& options, const kube::KubeconfigOptions& kubeconfig,
                   absl::Span<const Kind> kinds, kube::ObjectSink& sink, Feed& feed,
                   kube::HttpLoop& loop, std::deque<kube::Mirror>& mirrors) {
  PLIMSOLL_ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadKubeconfig(kubeconfig));
  PLIMSOLL_RETURN_IF_ERROR(kube::ReadCredentials(connection.user).status());
  mirrors.emplace_back(loop, std::move(connection),
                       kube::RateLimiter(options.kube_api_qps, options.kube_api_burst), kinds, sink,
                       feed);
  return absl::OkStatus();
}

absl::Status Load(const Options& options, ClusterFeed& feed, const SnapshotCell& cell) {
  PLIMSOLL_RETURN_IF_ERROR(
      kube::ReadDump(options.snapshot_file, options.KindsToRead(), feed.sink()));
  feed.OnCurrent();
  for (const std::string& gap : kube::GapsIn(*cell.Get())) Log(Severity::kWarning, gap);
  return absl::OkStatus();
}

}  // namespace

absl::Status Run(const Options& options) {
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
  SnapshotCell& cell = clusters.Add(options.cluster_name);
  ClusterFeed feed(options.cluster_name, cell, registry);
  if (!options.snapshot_file.empty()) PLIMSOLL_RETURN_IF_ERROR(Load(options, feed, cell));

  // After the load, which a signal may cut short, and before the first thread.
  HoldStopSignals();
  Templates templates;
  std::optional<TemplatesFeed> templates_feed;
  kube::HttpLoop loop;
  std::deque<kube::Mirror> mirrors;
  const absl::Cleanup stop_loop = [&loop] { loop.Stop(); };
  if (!options.templates_kubeconfig.empty()) {
    PLIMSOLL_RETURN_IF_ERROR(WithContext(
        "--templates-kubeconfig",
        Watch(options, {.path = options.templates_kubeconfig}, kube::kWorkloadKinds, templates,
              templates_feed.emplace(options.cluster_name, registry), loop, mirrors)));
  }
  if (options.snapshot_file.empty()) {
    PLIMSOLL_RETURN_IF_ERROR(Watch(options, options.kubeconfig, options.KindsToRead(), feed.sink(),
                                   feed, loop, mirrors));
  }

  // Before the probes, so that a ready estimator always takes calls.
  PLIMSOLL_ASSIGN_OR_RETURN(auto rpc_server,
                            RpcServer::Start(options, clusters, templates, registry));
  std::atomic<bool> draining = false;
  HttpEndpoints endpoints({&registry}, [&] {
    if (draining) return absl::UnavailableError("stopping");
    const bool ready = clusters.AllSynced() && (!templates_feed || templates_feed->settled());
    return ready ? absl::OkStatus() : absl::UnavailableError("not synced yet");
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
