#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>

#include "estimator_core/base/errors.h"
#include "server/rpc/health_service.h"
#include "server/rpc/listener.h"
#include "server/rpc/services.h"
#include "server/rpc/tls_credentials.h"
#include "support/grpc_logs.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

// For health checks, and for saying no.
constexpr int kSpareThreads = 64;
constexpr size_t kMostBufferedBytes = size_t{512} << 20;

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFor(const Options& options) {
  if (options.tls.certificate.empty()) {
    Log(Severity::kWarning,
        "serving gRPC in plaintext to anyone who can connect; set --grpc-auth-cert-file, "
        "--grpc-auth-key-file and --grpc-client-ca-file for mutual TLS");
    return grpc::InsecureServerCredentials();
  }
  TlsFiles files = options.tls;
  if (options.skip_client_verification) files.ca.clear();
  if (files.ca.empty())
    Log(Severity::kWarning, "serving gRPC over TLS without checking client certificates");
  return ReloadingCredentials(files, options.allowed_client_names);
}

class RunningServer final : public RpcServer {
 public:
  RunningServer(const Options& options, const Clusters& clusters, const Templates& templates,
                Metrics& metrics)
      : gate_(options.call_limits),
        calls_{clusters, metrics, gate_, options.call_timeout},
        karmada_(options, calls_, templates),
        plimsoll_(calls_),
        health_({KarmadaEstimator::service_full_name(), v1::Estimator::service_full_name()},
                [&clusters] { return clusters.Readiness().ok(); }) {}

  ~RunningServer() override { health_.Close(); }

  absl::Status Listen(const Options& options) {
    PLIMSOLL_ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(options));
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, options.parallelism);
    // Behind the gate's limits, for calls that have not reached it: gRPC refuses or resets those.
    builder.SetResourceQuota(grpc::ResourceQuota()
                                 .SetMaxThreads(options.call_limits.MostCalls() +
                                                options.parallelism + HealthService::kMostWatches +
                                                kSpareThreads)
                                 .Resize(kMostBufferedBytes));
    builder.RegisterService(&karmada_).RegisterService(&plimsoll_).RegisterService(&health_);
    PLIMSOLL_ASSIGN_OR_RETURN(
        listener_, Listener::Start({options.grpc_bind_address, options.server_port}, credentials,
                                   builder, {"gRPC", options.call_timeout + absl::Seconds(1)}));
    return absl::OkStatus();
  }

 private:
  Gate gate_;
  const CallSetting calls_;
  KarmadaService karmada_;
  PlimsollService plimsoll_;
  HealthService health_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const Options& options,
                                                            const Clusters& clusters,
                                                            const Templates& templates,
                                                            Metrics& metrics) {
  RouteGrpcLogs(/*min_verbosity=*/0);
  auto server = std::make_unique<RunningServer>(options, clusters, templates, metrics);
  PLIMSOLL_RETURN_IF_ERROR(server->Listen(options));
  return server;
}

}  // namespace plimsoll::server
