#include "client/autoscaler/run.h"

#include <chrono>
#include <optional>
#include <thread>

#include "absl/time/clock.h"
#include "client/autoscaler/autoscaler.h"
#include "client/autoscaler/providers/external_grpc.h"
#include "client/autoscaler/providers/listed_groups.h"
#include "client/autoscaler/provisioning/provisioner.h"
#include "client/autoscaler/watch/node_watch.h"
#include "estimator_core/base/errors.h"
#include "kube/write/leader_elector.h"
#include "support/daemon/http_endpoints.h"
#include "support/daemon/leader_gauge.h"
#include "support/daemon/signals.h"
#include "support/daemon/sleep.h"
#include "support/grpc_logs.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll::autoscaler {
namespace {

// How soon a change of leader or the first sync is noticed.
constexpr absl::Duration kTick = absl::Milliseconds(50);
constexpr absl::Duration kRequestTimeout = absl::Seconds(30);

// The date, but unmoved if the system's clock is set, which would otherwise ripen every timer.
absl::Time SteadyNow() {
  static const auto kStart = std::pair(absl::Now(), std::chrono::steady_clock::now());
  return kStart.first + absl::FromChrono(std::chrono::steady_clock::now() - kStart.second);
}

absl::StatusOr<std::unique_ptr<Provider>> NewProvider(const Options& options,
                                                      const std::function<bool()>& may_write) {
  const ProviderOptions& provider = options.provider;
  if (provider.name == kNoProvider) return nullptr;
  if (provider.UsesListedGroups()) {
    PLIMSOLL_ASSIGN_OR_RETURN(kube::NodeGroups groups, provider.ListedGroups());
    return NewListedGroups(std::move(groups));
  }
  if (provider.name == kExternalGrpc) {
    PLIMSOLL_ASSIGN_OR_RETURN(const auto config, LoadExternalGrpcConfig(provider.cloud_config));
    return NewExternalGrpc(config, options.Defaults(), may_write);
  }
  const absl::StatusOr<kube::Connection> management =
      kube::ConnectionIn(provider.ManagementCluster(options.api.kubeconfig));
  if (!management.ok()) return WithContext("--cloud-config", management.status());
  return NewClusterApi(std::make_unique<kube::JsonClient>(*management, options.api.Limiter(),
                                                          kRequestTimeout, may_write),
                       provider.filters);
}

// Returns when the Lease is lost, or a stop is requested.
void Lead(const Autoscaler::Parts& parts, const NodeWatch& nodes, Liveness& liveness,
          const std::function<bool()>& leads, const std::stop_token& stop) {
  Autoscaler autoscaler(parts);
  const absl::Duration interval = parts.options.scan_interval;
  absl::Time next_round = SteadyNow();
  absl::Time last_round = next_round;
  absl::Time next_step = next_round;
  liveness.NoteActivity(next_round, /*is_success=*/false);
  while (leads() && SleepUnlessStopped(stop, kTick)) {
    if (parts.provisioner != nullptr && parts.provisioner->HasNewShortage())
      next_round = std::min(next_round, last_round + absl::Seconds(1));
    if (const absl::Time now = SteadyNow(); now >= next_round && nodes.HasSynced()) {
      const bool is_success = autoscaler.RunRound(nodes.Current(), now).ok();
      last_round = SteadyNow();
      next_round = last_round + interval;
      liveness.NoteActivity(SteadyNow(), is_success);
      parts.metrics.round_seconds.Observe(absl::ToDoubleSeconds(SteadyNow() - now));
    }
    if (autoscaler.remover().IsBusy() && SteadyNow() >= next_step) {
      autoscaler.remover().Step(SteadyNow());
      next_step = SteadyNow() + std::min(interval, absl::Seconds(1));
    }
  }
  // Otherwise the next leader undoes them.
  if (leads()) autoscaler.remover().Abort(SteadyNow());
  liveness.StandBy();
  parts.metrics.ClearRound();
}

// The same with no provider.
void LeadRequests(Provisioner& provisioner, Liveness& liveness, const std::function<bool()>& leads,
                  const std::stop_token& stop) {
  while (leads() && SleepUnlessStopped(stop, kTick))
    liveness.NoteActivity(SteadyNow(), provisioner.Health().ok());
  liveness.StandBy();
}

}  // namespace

absl::Status Run(const Options& options) {
  Log(Severity::kInfo, "starting plimsoll-autoscaler", {{"version", Version()}});
  for (const std::string& flag : options.flags_without_effect)
    Log(Severity::kWarning, "this flag has no effect here", {{"flag", flag}});
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::Connection connection,
                            kube::ConnectionIn(options.api.kubeconfig));
  HoldStopSignals();
  // A failed call's status says the same as gRPC's logs.
  RouteGrpcLogs(/*min_verbosity=*/1);

  std::optional<kube::LeaderElector> elector;
  const std::function<bool()> leads = [&] { return !elector || elector->IsLeader(); };
  const auto may_write = [&] { return !options.dry_run && leads(); };
  PLIMSOLL_ASSIGN_OR_RETURN(const auto provider, NewProvider(options, may_write));
  PLIMSOLL_ASSIGN_OR_RETURN(const auto estimator,
                            client::Connect(options.estimator_address, options.estimator));
  kube::JsonClient api(connection, options.api.Limiter(), kRequestTimeout, may_write);
  Metrics metrics(options.plan.max_nodes_total);
  std::optional<NodeWatch> nodes;
  if (provider) nodes.emplace(connection, options.api.Limiter(), metrics.on_set_aside);
  Liveness liveness(options.liveness);
  HttpEndpoints endpoints({&metrics},
                          [&] { return nodes ? nodes->Current().status() : absl::OkStatus(); });
  endpoints.AddProbe("/health-check", [&] { return liveness.Check(SteadyNow()); });
  PLIMSOLL_RETURN_IF_ERROR(
      endpoints.Listen(EndpointOptions::AllAt(options.address, options.profiling)));

  if (options.election.enabled) elector.emplace(connection, options.election);
  // Declared last, so that it has ended before the Lease is released.
  const std::jthread loop([&](const std::stop_token& stop) {
    while (SleepUnlessStopped(stop, kTick)) {
      if (!leads()) continue;
      // It lists the requests only now, and so sees every grant of the last leader.
      const auto provisioner = options.provisioning.enabled
                                   ? std::make_unique<Provisioner>(Provisioner::Parts{
                                         options, connection, *estimator, metrics, leads})
                                   : nullptr;
      if (provider) {
        Lead({options, api, *provider, *estimator, metrics, provisioner.get()}, *nodes, liveness,
             leads, stop);
      } else {
        LeadRequests(*provisioner, liveness, leads, stop);
      }
    }
  });

  ReportLeadUntilStopped(metrics.leader, leads);
  return absl::OkStatus();
}

}  // namespace plimsoll::autoscaler
