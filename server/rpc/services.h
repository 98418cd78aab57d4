// The gRPC face of the handlers. Only rpc_server.cc includes this, since it is slow to compile.
#pragma once

#include "proto/karmada/service.grpc.pb.h"
#include "proto/plimsoll/v1/estimator.grpc.pb.h"
#include "server/handlers/fit.h"
#include "server/handlers/karmada.h"
#include "server/handlers/templates.h"
#include "server/options.h"
#include "server/rpc/call.h"

namespace plimsoll::server {

using KarmadaEstimator = ::github::com::karmada_io::karmada::pkg::estimator::service::Estimator;

class KarmadaService final : public KarmadaEstimator::Service {
 public:
  KarmadaService(const Options& options, const Clusters& clusters, const Templates& templates,
                 prometheus::Registry& registry)
      : handlers_(clusters, options.feature_gates.Enabled("SchedulingOvercommitProtection")),
        templates_(templates),
        timeout_(options.call_timeout),
        replicas_(registry, "MaxAvailableReplicas"),
        sets_(registry, "MaxAvailableComponentSets"),
        unschedulable_(registry, "GetUnschedulableReplicas") {}

  grpc::Status MaxAvailableReplicas(grpc::ServerContext* context,
                                    const karmada::MaxAvailableReplicasRequest* request,
                                    karmada::MaxAvailableReplicasResponse* response) override {
    const Call call(*context, replicas_, timeout_);
    const absl::StatusOr<int32_t> count =
        handlers_.MaxAvailableReplicas(*request, call, templates_.Find(call.Object()).get());
    response->set_maxreplicas(count.value_or(0));
    return call.Finish(count.status(), response->maxreplicas());
  }

  grpc::Status MaxAvailableComponentSets(
      grpc::ServerContext* context, const karmada::MaxAvailableComponentSetsRequest* request,
      karmada::MaxAvailableComponentSetsResponse* response) override {
    const Call call(*context, sets_, timeout_);
    const absl::StatusOr<int32_t> count = handlers_.MaxAvailableComponentSets(*request, call);
    response->set_maxsets(count.value_or(0));
    return call.Finish(count.status(), response->maxsets());
  }

  grpc::Status GetUnschedulableReplicas(grpc::ServerContext* context,
                                        const karmada::UnschedulableReplicasRequest* request,
                                        karmada::UnschedulableReplicasResponse* response) override {
    const Call call(*context, unschedulable_, timeout_);
    const absl::StatusOr<int32_t> count = handlers_.GetUnschedulableReplicas(*request, absl::Now());
    response->set_unschedulablereplicas(count.value_or(0));
    return call.Finish(count.status(), response->unschedulablereplicas());
  }

 private:
  const KarmadaHandlers handlers_;
  const Templates& templates_;
  const absl::Duration timeout_;
  const CallMetrics replicas_;
  const CallMetrics sets_;
  const CallMetrics unschedulable_;
};

class PlimsollService final : public v1::Estimator::Service {
 public:
  PlimsollService(const Options& options, const Clusters& clusters, prometheus::Registry& registry)
      : clusters_(clusters), timeout_(options.call_timeout), fit_(registry, "Fit") {}

  grpc::Status Fit(grpc::ServerContext* context, const v1::FitRequest* request,
                   v1::FitResponse* response) override {
    const Call call(*context, fit_, timeout_);
    absl::StatusOr<v1::FitResponse> answer = server::Fit(clusters_, *request, call);
    if (answer.ok()) response->Swap(&*answer);
    return call.Finish(answer.status(), response->replicas());
  }

 private:
  const Clusters& clusters_;
  const absl::Duration timeout_;
  const CallMetrics fit_;
};

}  // namespace plimsoll::server
