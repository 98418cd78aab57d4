#include "server/run.h"

#include <atomic>
#include <cstdlib>
#include <future>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "estimator_core/base/errors.h"
#include "kube/files/snapshot_file.h"
#include "kube/hpa/dumped.h"
#include "kube/hpa/read_live.h"
#include "kube/release/deployed.h"
#include "server/follow/feeds.h"
#include "server/follow/fleet.h"
#include "server/metrics/headroom.h"
#include "server/rpc/rpc_server.h"
#include "support/daemon/file_limit.h"
#include "support/daemon/http_endpoints.h"
#include "support/daemon/set_aside_report.h"
#include "support/daemon/signals.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll::server {
namespace {

constexpr absl::Duration kRescanInterval = absl::Seconds(2);

enum class Stage : uint8_t { kStarting, kServing, kDraining };

absl::StatusOr<kube::ClusterFiles> ClustersToFollow(const Options& options) {
  if (!options.snapshot_files.empty()) return kube::ClusterFiles();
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
  const auto deployed = std::make_shared<internal::Deployed>();
  const auto add_deployed = [&](const kube::Manifest& manifest) {
    deployed->Add(manifest);
    return absl::OkStatus();
  };
  PLIMSOLL_ASSIGN_OR_RETURN(
      std::vector<std::string> warnings,
      kube::ReadDump(options.snapshot_files, options.KindsToRead(), feed.sink(), add_deployed));
  clusters.SetDeployedReader(options.cluster_name, internal::ReaderOf(deployed));
  feed.OnCurrent();
  clusters.SetHpaReader(options.cluster_name,
                        [hpas = std::make_shared<internal::DumpedHpas>(options.snapshot_files)](
                            const kube::HpaScope& /*scope*/, ShouldStop should_stop) {
                          return hpas->Get(should_stop);
                        });
  // A cluster with no nodes is of use to one who plans its first.
  const std::shared_ptr<const Snapshot> loaded = *clusters.Pin(options.cluster_name);
  if (!loaded->Lists(Kind::kNode)) warnings.emplace_back("the snapshot holds no nodes");
  std::ranges::move(kube::GapsIn(*loaded, /*needs_nodes=*/false), std::back_inserter(warnings));
  for (const std::string& warning : warnings)
    Log(Severity::kWarning, "about the snapshot", {{"what", warning}});
  return absl::OkStatus();
}

// A large dump takes longer than a kubelet waits for a probe, so `serve_probes` is called once the
// load has taken a moment. A stop signal ends the process, since a read may block without end and
// there is nothing to finish yet.
absl::Status LoadWhileServingProbes(const std::function<absl::Status()>& load,
                                    const std::function<absl::Status()>& serve_probes) {
  constexpr int kStepsBeforeProbes = 25;
  std::future<absl::Status> loaded = std::async(std::launch::async, load);
  for (int step = 0; loaded.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready;
       ++step) {
    if (const char* signal = WaitForStopSignal(absl::ZeroDuration())) {
      Log(Severity::kInfo, "stopping before the snapshot is loaded", {{"signal", signal}});
      std::_Exit(0);
    }
    if (const absl::Status status = step == kStepsBeforeProbes ? serve_probes() : absl::OkStatus();
        !status.ok()) {
      Log(Severity::kError, "cannot start", {{"err", status.message()}});
      std::_Exit(1);
    }
  }
  return loaded.get();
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
  HoldStopSignals();

  internal::HeadroomGauges headroom(clusters, options.call_timeout);
  if (!options.headroom_file.empty())
    PLIMSOLL_RETURN_IF_ERROR(WithContext("--headroom", headroom.Start(options.headroom_file)));

  std::optional<TemplatesFeed> templates_feed;
  std::atomic<Stage> stage = Stage::kStarting;
  HttpEndpoints endpoints({&metrics, &headroom}, [&] {
    if (stage == Stage::kDraining) return absl::UnavailableError("stopping");
    if (stage == Stage::kStarting || (templates_feed && !templates_feed->settled()))
      return absl::UnavailableError("not synced yet");
    return clusters.Readiness();
  });
  bool serves_probes = false;
  const auto serve_probes = [&] {
    return std::exchange(serves_probes, true) ? absl::OkStatus()
                                              : endpoints.Listen(options.endpoints);
  };
  if (!options.snapshot_files.empty()) {
    PLIMSOLL_RETURN_IF_ERROR(
        LoadWhileServingProbes([&] { return LoadDump(options, clusters, metrics); }, serve_probes));
  }

  kube::EventLoop loop;
  Templates templates(ReportSetAside(metrics.of_process(), "templates"));
  std::optional<kube::Mirror> templates_mirror;
  Fleet fleet(options, loop, clusters, metrics);
  const absl::Cleanup stop_loop = [&loop] { loop.Stop(); };
  if (!options.templates_kubeconfig.empty()) {
    const auto connection = kube::ConnectionIn({.path = options.templates_kubeconfig});
    if (!connection.ok()) return WithContext("--templates-kubeconfig", connection.status());
    templates_mirror.emplace(loop, *connection, options.api.Limiter(), Templates::kKinds, templates,
                             templates_feed.emplace(options.cluster_name, metrics.of_process()));
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::ClusterFiles files, ClustersToFollow(options));
  Follow(files, fleet, loop);

  // Before it is ready, so that a ready estimator always takes calls.
  PLIMSOLL_ASSIGN_OR_RETURN(auto rpc_server,
                            RpcServer::Start(options, clusters, templates, metrics));
  std::unique_ptr<RpcServer> expander_server;
  if (!options.expander.bind_address.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(expander_server,
                              RpcServer::StartExpander(options, clusters, metrics));
  }
  stage = Stage::kServing;
  PLIMSOLL_RETURN_IF_ERROR(serve_probes());

  const char* signal = RescanUntilStopped(options.clusters_dir, fleet, loop);
  stage = Stage::kDraining;
  Log(Severity::kInfo, "finishing the calls under way", {{"signal", signal}});
  rpc_server.reset();
  expander_server.reset();
  return absl::OkStatus();
}

}  // namespace plimsoll::server
