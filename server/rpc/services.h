// The gRPC face of the handlers. Only rpc_server.cc includes this, since it is slow to compile.
#pragma once

#include "proto/karmada/service.grpc.pb.h"
#include "proto/plimsoll/v1/estimator.grpc.pb.h"
#include "server/handlers/called_object.h"
#include "server/handlers/karmada.h"
#include "server/handlers/templates.h"
#include "server/options.h"
#include "server/rpc/gated_service.h"
#include "server/shared_handlers/fit.h"
#include "server/shared_handlers/hpa.h"
#include "server/shared_handlers/provision.h"
#include "server/shared_handlers/scaling.h"
#include "server/shared_handlers/survey.h"
#include "server/shared_handlers/what_if.h"

namespace plimsoll::server {

using KarmadaEstimator = ::github::com::karmada_io::karmada::pkg::estimator::service::Estimator;

class KarmadaService final : public GatedService {
 public:
  KarmadaService(const Options& options, const CallSetting& setting, const Templates& templates)
      : GatedService(KarmadaEstimator::service_full_name(), setting),
        handlers_(setting.clusters,
                  options.feature_gates.Enabled("SchedulingOvercommitProtection")),
        templates_(templates),
        heeds_quotas_(options.feature_gates.Enabled("ResourceQuotaEstimate")) {
    Serve("MaxAvailableReplicas", &KarmadaService::MaxAvailableReplicas);
    Serve("MaxAvailableComponentSets", &KarmadaService::MaxAvailableComponentSets);
    Serve("GetUnschedulableReplicas", &KarmadaService::GetUnschedulableReplicas);
  }

 private:
  grpc::Status MaxAvailableReplicas(const grpc::ServerContext& context,
                                    const karmada::MaxAvailableReplicasRequest& request,
                                    karmada::MaxAvailableReplicasResponse& response) {
    const Call call(setting_, context, Rpc::kReplicas, request.cluster());
    const absl::StatusOr<int32_t> count = call.Run([&] {
      return handlers_.MaxAvailableReplicas(request, call, templates_.Find(call.Object()).get(),
                                            NamespaceOf(call));
    });
    response.set_maxreplicas(count.value_or(0));
    return call.Finish(count.status(), response.maxreplicas());
  }

  grpc::Status MaxAvailableComponentSets(const grpc::ServerContext& context,
                                         const karmada::MaxAvailableComponentSetsRequest& request,
                                         karmada::MaxAvailableComponentSetsResponse& response) {
    const Call call(setting_, context, Rpc::kComponentSets, request.cluster());
    const absl::StatusOr<int32_t> count = call.Run(
        [&] { return handlers_.MaxAvailableComponentSets(request, call, NamespaceOf(call)); });
    response.set_maxsets(count.value_or(0));
    return call.Finish(count.status(), response.maxsets());
  }

  grpc::Status GetUnschedulableReplicas(const grpc::ServerContext& context,
                                        const karmada::UnschedulableReplicasRequest& request,
                                        karmada::UnschedulableReplicasResponse& response) {
    const Call call(setting_, context, Rpc::kUnschedulable, request.cluster());
    const absl::StatusOr<int32_t> count =
        call.Run([&] { return handlers_.GetUnschedulableReplicas(request, absl::Now()); });
    response.set_unschedulablereplicas(count.value_or(0));
    return call.Finish(count.status(), response.unschedulablereplicas());
  }

  absl::string_view NamespaceOf(const Call& call) const {
    return heeds_quotas_ ? ParseCalledObject(call.Object()).name_space : "";
  }

  const KarmadaHandlers handlers_;
  const Templates& templates_;
  const bool heeds_quotas_;
};

class PlimsollService final : public GatedService {
 public:
  explicit PlimsollService(const CallSetting& setting)
      : GatedService(v1::Estimator::service_full_name(), setting) {
    Serve("Fit", &PlimsollService::Fit);
    Serve("ListUnschedulable", &PlimsollService::ListUnschedulable);
    Serve("ExplainHpas", &PlimsollService::ExplainHpas);
    Serve("PlanScaleUp", &PlimsollService::PlanScaleUp);
    Serve("PlanScaleDown", &PlimsollService::PlanScaleDown);
    Serve("PlanConsolidation", &PlimsollService::PlanConsolidation);
    Serve("ListNodeGroups", &PlimsollService::ListNodeGroups);
    Serve("Provision", &PlimsollService::Provision);
    Serve("AwaitChange", &PlimsollService::AwaitChange);
    Serve("Survive", &PlimsollService::Survive);
    Serve("Rollout", &PlimsollService::Rollout);
    Serve("Survey", &PlimsollService::Survey);
    Serve("ListClusters", &PlimsollService::ListClusters);
  }

 private:
  grpc::Status Fit(const grpc::ServerContext& context, const v1::FitRequest& request,
                   v1::FitResponse& response) {
    const Call call(setting_, context, Rpc::kFit, setting_.clusters.OrSole(request.cluster()));
    const absl::Status status =
        call.RunInto(response, [&] { return server::Fit(setting_.clusters, request, call); });
    return call.Finish(status, response.replicas());
  }

  grpc::Status ListUnschedulable(const grpc::ServerContext& context,
                                 const v1::ListUnschedulableRequest& request,
                                 v1::ListUnschedulableResponse& response) {
    const Call call(setting_, context, Rpc::kListUnschedulable,
                    setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(response, [&] {
      return internal::AnswerUnschedulable(setting_.clusters, request, absl::Now(), call);
    });
    return call.Finish(status, response.replicas());
  }

  grpc::Status ExplainHpas(const grpc::ServerContext& context,
                           const v1::ExplainHpasRequest& request,
                           v1::ExplainHpasResponse& response) {
    const Call call(patient_, context, Rpc::kExplainHpas,
                    setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(
        response, [&] { return server::ExplainHpas(setting_.clusters, request, call); });
    return call.Finish(status, response.items_size());
  }

  grpc::Status PlanScaleUp(const grpc::ServerContext& context,
                           const v1::PlanScaleUpRequest& request,
                           v1::PlanScaleUpResponse& response) {
    const Call call(request.hpa_max() || request.cheapest() ? patient_ : setting_, context,
                    Rpc::kPlanScaleUp, setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(response, [&] {
      return server::PlanScaleUp(setting_.clusters, request, absl::Now(), call);
    });
    return call.Finish(status, response.increases_size());
  }

  grpc::Status PlanScaleDown(const grpc::ServerContext& context,
                             const v1::PlanScaleDownRequest& request,
                             v1::PlanScaleDownResponse& response) {
    const Call call(setting_, context, Rpc::kPlanScaleDown,
                    setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(response, [&] {
      return server::PlanScaleDown(setting_.clusters, request, absl::Now(), call);
    });
    return call.Finish(status, response.removals_size());
  }

  grpc::Status PlanConsolidation(const grpc::ServerContext& context,
                                 const v1::PlanConsolidationRequest& request,
                                 v1::PlanConsolidationResponse& response) {
    const Call call(patient_, context, Rpc::kPlanConsolidation,
                    setting_.clusters.OrSole(request.rules().cluster()));
    const absl::Status status = call.RunInto(response, [&] {
      return internal::AnswerConsolidation(setting_.clusters, request, absl::Now(), call);
    });
    return call.Finish(status, response.steps_size());
  }

  grpc::Status ListNodeGroups(const grpc::ServerContext& context,
                              const v1::ListNodeGroupsRequest& request,
                              v1::ListNodeGroupsResponse& response) {
    const Call call(setting_, context, Rpc::kListNodeGroups,
                    setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(
        response, [&] { return internal::AnswerNodeGroups(setting_.clusters, request, call); });
    return call.Finish(status, response.node_groups_size());
  }

  grpc::Status Provision(const grpc::ServerContext& context, const v1::ProvisionRequest& request,
                         v1::ProvisionResponse& response) {
    const Call call(patient_, context, Rpc::kProvision,
                    setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(
        response, [&] { return internal::AnswerProvision(setting_.clusters, request, call); });
    return call.Finish(status, response.verdicts_size());
  }

  // It is in no metric, since the time that it waits says nothing of the estimator.
  grpc::Status AwaitChange(const grpc::ServerContext& context,
                           const v1::AwaitChangeRequest& request,
                           v1::AwaitChangeResponse& response) {
    const Call call(setting_, context, Rpc::kAwaitChange,
                    setting_.clusters.OrSole(request.cluster()));
    const absl::StatusOr<v1::AwaitChangeResponse> answer =
        call.Run([&] { return internal::AwaitChange(setting_.clusters, request, call); });
    if (answer.ok()) response = *answer;
    return ToGrpc(answer.status());
  }

  grpc::Status Survive(const grpc::ServerContext& context, const v1::SurviveRequest& request,
                       v1::SurviveResponse& response) {
    const Call call(patient_, context, Rpc::kSurvive, setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(response, [&] {
      return internal::AnswerSurvive(setting_.clusters, request, absl::Now(), call);
    });
    return call.Finish(status, response.losses().empty() ? 0 : response.losses(0).stranded_pods());
  }

  grpc::Status Rollout(const grpc::ServerContext& context, const v1::RolloutRequest& request,
                       v1::RolloutResponse& response) {
    const Call call(patient_, context, Rpc::kRollout, setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(
        response, [&] { return internal::AnswerRollout(setting_.clusters, request, call); });
    return call.Finish(status, response.workloads_size());
  }

  grpc::Status Survey(const grpc::ServerContext& context, const v1::SurveyRequest& request,
                      v1::SurveyResponse& response) {
    const Call call(patient_, context, Rpc::kSurvey, setting_.clusters.OrSole(request.cluster()));
    const absl::Status status = call.RunInto(
        response, [&] { return internal::AnswerSurvey(setting_.clusters, request, call); });
    return call.Finish(status, response.workloads_size());
  }

  grpc::Status ListClusters(const grpc::ServerContext& /*context*/,
                            const v1::ListClustersRequest& /*request*/,
                            v1::ListClustersResponse& response) {
    response = setting_.clusters.List();
    return grpc::Status::OK;
  }

  // For the calls that wait for the API server, that try every node in turn, or that search for a
  // time.
  const CallSetting patient_{setting_.clusters, setting_.metrics, setting_.gate,
                             std::max(setting_.timeout, absl::Minutes(2))};
};

}  // namespace plimsoll::server
