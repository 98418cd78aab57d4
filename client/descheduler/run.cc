#include "client/descheduler/run.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "client/descheduler/descheduler.h"
#include "client/descheduler/karmada_watch.h"
#include "estimator_core/base/errors.h"
#include "kube/write/leader_elector.h"
#include "support/daemon/http_endpoints.h"
#include "support/daemon/leader_gauge.h"
#include "support/daemon/signals.h"
#include "support/daemon/sleep.h"
#include "support/grpc_logs.h"
#include "support/log.h"
#include "support/version.h"

namespace plimsoll::descheduler {
namespace {

// How soon a change of leader or the first sync is noticed.
constexpr absl::Duration kTick = absl::Milliseconds(100);

// Returns the pause before the next round.
absl::Duration RunRound(const Options& options, const KarmadaWatch& watch, Descheduler& descheduler,
                        Metrics& metrics, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  const auto bindings = watch.Bindings();
  if (!descheduler.RunRound(bindings, watch.Clusters(), stop)) return kTick;
  metrics.bindings.Set(static_cast<double>(bindings.size()));
  metrics.round_seconds.Observe(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  metrics.rounds.Increment();
  return std::max(options.interval, kTick);
}

}  // namespace

absl::Status Run(const Options& options) {
  Log(Severity::kInfo, "starting plimsoll-descheduler", {{"version", Version()}});
  if (options.ignores_certificate) {
    Log(Severity::kWarning,
        "calling estimators in plaintext; TLS needs --scheduler-estimator-ca-file or "
        "--insecure-skip-estimator-verify");
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const kube::Connection connection,
                            kube::ConnectionIn(options.api.kubeconfig));
  HoldStopSignals();
  // A failed call's status says the same as gRPC's logs.
  RouteGrpcLogs(/*min_verbosity=*/1);

  Metrics metrics;
  const KarmadaWatch watch(options, connection, metrics);
  HttpEndpoints endpoints({&metrics.registry}, [&] {
    return watch.HasSynced() ? absl::OkStatus() : absl::UnavailableError("not synced yet");
  });
  PLIMSOLL_RETURN_IF_ERROR(endpoints.Listen(options.endpoints));

  std::optional<kube::LeaderElector> elector;
  if (options.election.enabled) elector.emplace(connection, options.election);
  const auto leads = [&] { return !elector || elector->IsLeader(); };
  Descheduler descheduler(options, connection, leads, metrics);
  // Declared last, so that it has ended before the Lease is released.
  const std::jthread rounds([&](const std::stop_token& stop) {
    for (absl::Duration pause; SleepUnlessStopped(stop, pause);)
      pause = leads() && watch.HasSynced() ? RunRound(options, watch, descheduler, metrics, stop)
                                           : kTick;
  });

  ReportLeadUntilStopped(metrics.leader, leads);
  return absl::OkStatus();
}

}  // namespace plimsoll::descheduler
