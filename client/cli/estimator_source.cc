#include "client/cli/estimator_source.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/terminal.h"
#include "kube/files/snapshot_file.h"
#include "kube/watch/state_sink.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/hpa.h"
#include "server/shared_handlers/scaling.h"
#include "server/shared_handlers/survey.h"
#include "server/shared_handlers/what_if.h"
#include "support/grpc_logs.h"

namespace plimsoll::cli {
namespace {

constexpr auto kNever = [] { return false; };

void WarnOfSetAside(const Snapshot& snapshot, const std::string& cluster) {
  const size_t count = snapshot.set_aside->size();
  if (count == 0) return;
  Warn(absl::StrCat(cluster, cluster.empty() ? "" : ": ", "set aside ",
                    snapshot.set_aside->begin()->second.Describe(),
                    count == 1 ? "" : absl::StrCat(", and ", count - 1, " more such")));
}

class LocalEstimator final : public client::Estimator {
 public:
  // The autoscalers serve one call.
  LocalEstimator(const std::string& name, std::shared_ptr<const Snapshot> snapshot, Extras extras)
      : hpas_(std::move(extras.hpas)) {
    if (!extras.why_no_hpas.ok()) hpas_ = extras.why_no_hpas;
    clusters_.Publish(name.empty() ? "local" : name, std::move(snapshot));
    clusters_.SetHpaReader(clusters_.OrSole(""),
                           [this](const kube::HpaScope& /*scope*/, ShouldStop /*should_stop*/) {
                             return std::exchange(hpas_, kube::HpaObjects());
                           });
    clusters_.SetDeployedReader(clusters_.OrSole(""), internal::ReaderOf(extras.deployed));
  }

  absl::StatusOr<v1::FitResponse> Fit(const v1::FitRequest& request) override {
    return server::Fit(clusters_, request, kNever);
  }
  absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
      const v1::ListUnschedulableRequest& request) override {
    return internal::AnswerUnschedulable(clusters_, request, absl::Now(), kNever);
  }
  absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(
      const v1::ExplainHpasRequest& request) override {
    return server::ExplainHpas(clusters_, request, kNever);
  }
  absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(
      const v1::PlanScaleUpRequest& request) override {
    return server::PlanScaleUp(clusters_, request, absl::Now(), kNever);
  }
  absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(
      const v1::PlanScaleDownRequest& request) override {
    return server::PlanScaleDown(clusters_, request, absl::Now(), kNever);
  }
  absl::StatusOr<v1::PlanConsolidationResponse> PlanConsolidation(
      const v1::PlanConsolidationRequest& request) override {
    return internal::AnswerConsolidation(clusters_, request, absl::Now(), kNever);
  }
  absl::StatusOr<v1::ListNodeGroupsResponse> ListNodeGroups(
      const v1::ListNodeGroupsRequest& request) override {
    return internal::AnswerNodeGroups(clusters_, request, kNever);
  }
  absl::StatusOr<v1::SurviveResponse> Survive(const v1::SurviveRequest& request) override {
    return internal::AnswerSurvive(clusters_, request, absl::Now(), kNever);
  }
  absl::StatusOr<v1::RolloutResponse> Rollout(const v1::RolloutRequest& request) override {
    return internal::AnswerRollout(clusters_, request, kNever);
  }
  absl::StatusOr<v1::SurveyResponse> Survey(const v1::SurveyRequest& request) override {
    return internal::AnswerSurvey(clusters_, request, kNever);
  }
  absl::StatusOr<v1::ListClustersResponse> ListClusters() override { return clusters_.List(); }

 private:
  absl::StatusOr<kube::HpaObjects> hpas_;
  server::Clusters clusters_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<client::Estimator>> OpenLocally(
    const std::string& name, bool needs_nodes,
    absl::FunctionRef<absl::Status(kube::ObjectSink&, Extras&)> read) {
  kube::StateSink sink;
  Extras extras;
  PLIMSOLL_RETURN_IF_ERROR(read(sink, extras));
  std::shared_ptr<const Snapshot> snapshot = sink.Publish();
  for (const std::string& gap : kube::GapsIn(*snapshot, needs_nodes))
    Warn(name.empty() ? gap : absl::StrCat(name, ": ", gap));
  WarnOfSetAside(*snapshot, name);
  return std::make_unique<LocalEstimator>(name, std::move(snapshot), std::move(extras));
}

void EstimatorSource::AddFlags(FlagSet& flags) {
  flags.Section("Asking a running estimator instead");
  flags.Add("--estimator-address", address, "HOST or HOST:PORT");
  flags.Add("--cluster-name", cluster_name, "The cluster to ask about, if it serves several");
  client.AddFlags(flags);
}

absl::StatusOr<std::unique_ptr<client::Estimator>> EstimatorSource::Open(
    const ClusterSource& cluster, const Needs& needs) const {
  if (!address.empty()) {
    // A failed call's status says the same as gRPC's logs.
    RouteGrpcLogs(/*min_verbosity=*/1);
    return client::Connect(address, client);
  }
  return OpenLocally(cluster_name, needs.needs_nodes, [&](kube::ObjectSink& sink, Extras& extras) {
    return cluster.Read(needs, sink, extras);
  });
}

void EstimatorSource::ValidateAsOnlySource(const ClusterSource& cluster, Problems& problems) const {
  cluster.Validate(problems);
  client.Validate(problems);
  if (!address.empty() && (cluster.NamesKubeconfig() || !cluster.snapshot_files.empty())) {
    problems.emplace_back(
        "choose one cluster: --estimator-address, --snapshot, or --kubeconfig and --context");
  }
}

absl::StatusOr<std::string> EstimatorSource::NamespaceOr(const std::string& given,
                                                         const ClusterSource& cluster) const {
  if (!given.empty()) return given;
  return address.empty() ? cluster.DefaultNamespace() : "default";
}

}  // namespace plimsoll::cli
