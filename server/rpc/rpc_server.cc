#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/security/server_credentials.h>

#include "estimator_core/base/errors.h"
#include "server/rpc/health_service.h"
#include "server/rpc/listen.h"
#include "server/rpc/services.h"
#include "support/grpc_logs.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFor(const Options& options) {
  if (options.tls.certificate.empty()) {
    Log(Severity::kWarning,
        "serving gRPC in plaintext to anyone who can connect; set --grpc-auth-cert-file, "
        "--grpc-auth-key-file and --grpc-client-ca-file for mutual TLS");
    return grpc::InsecureServerCredentials();
  }
  PLIMSOLL_ASSIGN_OR_RETURN(const TlsMaterial material, LoadTlsFiles(options.tls));
  const bool checks_clients = !material.ca.empty() && !options.skip_client_verification;
  if (!checks_clients) {
    Log(Severity::kWarning, "serving gRPC over TLS without checking client certificates");
  }
  grpc::SslServerCredentialsOptions ssl(
      checks_clients ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                     : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  ssl.pem_root_certs = material.ca;
  ssl.pem_key_cert_pairs.push_back({material.key, material.certificate});
  return grpc::SslServerCredentials(ssl);
}

class RunningServer final : public RpcServer {
 public:
  RunningServer(const Options& options, const Clusters& clusters, const Templates& templates,
                Metrics& metrics)
      : karmada_(options, clusters, templates, metrics),
        plimsoll_(options, clusters, metrics),
        health_({KarmadaEstimator::service_full_name(), v1::Estimator::service_full_name()},
                [&clusters] { return clusters.Readiness().ok(); }),
        drain_time_(options.call_timeout + absl::Seconds(1)) {}

  ~RunningServer() override {
    health_.Close();
    if (server_) server_->Shutdown(absl::ToChronoTime(absl::Now() + drain_time_));
  }

  absl::Status Listen(const Options& options) {
    PLIMSOLL_ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(options));
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, options.parallelism);
    builder.RegisterService(&karmada_).RegisterService(&plimsoll_).RegisterService(&health_);
    PLIMSOLL_ASSIGN_OR_RETURN(server_, ListenOn({options.grpc_bind_address, options.server_port},
                                                credentials, "gRPC", builder));
    return absl::OkStatus();
  }

 private:
  KarmadaService karmada_;
  PlimsollService plimsoll_;
  HealthService health_;
  absl::Duration drain_time_;
  std::unique_ptr<grpc::Server> server_;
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
