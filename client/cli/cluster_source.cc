#include "client/cli/cluster_source.h"

#include <array>
#include <utility>

#include "client/cli/terminal.h"
#include "estimator_core/base/errors.h"
#include "kube/files/snapshot_file.h"
#include "kube/watch/fetch_snapshot.h"
#include "server/handlers/fit.h"
#include "support/grpc_logs.h"

namespace plimsoll::cli {
namespace {

constexpr std::array kKindsForFit = {Kind::kNode, Kind::kPod, Kind::kResourceQuota};

class LocalEstimator final : public client::Estimator {
 public:
  LocalEstimator(const std::string& name, std::shared_ptr<const Snapshot> snapshot) {
    clusters_.Add(name.empty() ? "local" : name).Set(std::move(snapshot));
  }

  absl::StatusOr<v1::FitResponse> Fit(const v1::FitRequest& request) override {
    return server::Fit(clusters_, request, [] { return false; });
  }

 private:
  server::Clusters clusters_;
};

}  // namespace

void ClusterSource::AddFlags(FlagSet& flags) {
  flags.Section("Which cluster (by default the kubeconfig's current one)");
  flags.Add("--kubeconfig", kubeconfig.path, "Default: KUBECONFIG, then ~/.kube/config");
  flags.Add("--context", kubeconfig.context, "The kubeconfig context, if not the current one");
  flags.Add("--snapshot", snapshot_file, "A `kubectl get -o yaml` or `-o json` dump");
  flags.Add("--estimator-address", estimator_address,
            "A running plimsoll-estimator, as HOST[:PORT]");
  flags.Section("With --estimator-address");
  flags.Add("--cluster-name", cluster_name, "The cluster to ask about, if it serves several");
  client.AddFlags(flags);
}

void ClusterSource::Validate(Problems& problems) const {
  const bool names_kubeconfig = !kubeconfig.path.empty() || !kubeconfig.context.empty();
  if (int{names_kubeconfig} + int{!snapshot_file.empty()} + int{!estimator_address.empty()} > 1) {
    problems.emplace_back(
        "choose one cluster: --estimator-address, --snapshot, or --kubeconfig and --context");
  }
  client.Validate(problems);
}

absl::StatusOr<ClusterSource::Opened> ClusterSource::Open() const {
  Opened opened;
  if (!estimator_address.empty()) {
    // A failed call's status says the same as gRPC's logs.
    RouteGrpcLogs(/*min_verbosity=*/1);
    PLIMSOLL_ASSIGN_OR_RETURN(opened.estimator, client::Connect(estimator_address, client));
    return opened;
  }

  std::shared_ptr<const Snapshot> snapshot;
  if (!snapshot_file.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(snapshot, kube::LoadSnapshotFile(snapshot_file, kKindsForFit));
    for (const std::string& gap : kube::GapsIn(*snapshot)) Warn(gap);
  } else {
    PLIMSOLL_ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadKubeconfig(kubeconfig));
    if (!connection.name_space.empty()) opened.default_namespace = connection.name_space;
    PLIMSOLL_ASSIGN_OR_RETURN(snapshot, kube::FetchSnapshot(std::move(connection), kKindsForFit));
  }
  opened.estimator = std::make_unique<LocalEstimator>(cluster_name, std::move(snapshot));
  return opened;
}

}  // namespace plimsoll::cli
