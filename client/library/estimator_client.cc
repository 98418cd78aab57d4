#include "client/library/estimator_client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "proto/plimsoll/v1/estimator.grpc.pb.h"
#include "support/flags/host_port.h"

namespace plimsoll::client {
namespace {

std::shared_ptr<grpc::ChannelCredentials> UnverifiedTls(const TlsMaterial& material) {
  grpc::experimental::TlsChannelCredentialsOptions tls;
  tls.set_verify_server_certs(false);
  tls.set_check_call_host(false);
  tls.set_certificate_verifier(std::make_shared<grpc::experimental::NoOpCertificateVerifier>());
  if (!material.certificate.empty()) {
    tls.set_certificate_provider(
        std::make_shared<grpc::experimental::StaticDataCertificateProvider>(
            std::vector<grpc::experimental::IdentityKeyCertPair>{
                {material.key, material.certificate}}));
    tls.watch_identity_key_cert_pairs();
  }
  return grpc::experimental::TlsCredentials(tls);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsFor(
    const ClientOptions& options) {
  if (!options.UsesTls()) return grpc::InsecureChannelCredentials();
  PLIMSOLL_ASSIGN_OR_RETURN(const TlsMaterial material, LoadTlsFiles(options.tls));
  if (options.skip_server_verification) return UnverifiedTls(material);
  return grpc::SslCredentials({.pem_root_certs = material.ca,
                               .pem_private_key = material.key,
                               .pem_cert_chain = material.certificate});
}

absl::StatusOr<HostPort> WithPort(const std::string& address, int default_port) {
  const bool lacks_port =
      !absl::StrContains(address, ':') || IsIpAddress(address) || absl::EndsWith(address, "]");
  return HostPort::Parse(lacks_port ? absl::StrCat(address, ":", default_port) : address);
}

class RemoteEstimator final : public Estimator {
 public:
  RemoteEstimator(const std::shared_ptr<grpc::Channel>& channel, absl::Duration timeout)
      : stub_(channel), timeout_(timeout) {}

  absl::StatusOr<v1::FitResponse> Fit(const v1::FitRequest& request) override {
    return Call(&v1::Estimator::Stub::Fit, request);
  }
  absl::StatusOr<v1::ListUnschedulableResponse> ListUnschedulable(
      const v1::ListUnschedulableRequest& request) override {
    return Call(&v1::Estimator::Stub::ListUnschedulable, request);
  }
  absl::StatusOr<v1::ExplainHpasResponse> ExplainHpas(
      const v1::ExplainHpasRequest& request) override {
    return Call(&v1::Estimator::Stub::ExplainHpas, request);
  }
  absl::StatusOr<v1::PlanScaleUpResponse> PlanScaleUp(
      const v1::PlanScaleUpRequest& request) override {
    return Call(&v1::Estimator::Stub::PlanScaleUp, request);
  }
  absl::StatusOr<v1::PlanScaleDownResponse> PlanScaleDown(
      const v1::PlanScaleDownRequest& request) override {
    return Call(&v1::Estimator::Stub::PlanScaleDown, request);
  }
  absl::StatusOr<v1::ListClustersResponse> ListClusters() override {
    return Call(&v1::Estimator::Stub::ListClusters, v1::ListClustersRequest());
  }

 private:
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (v1::Estimator::Stub::*method)(grpc::ClientContext*,
                                                                            const Request&,
                                                                            Response*),
                                const Request& request) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout_));
    Response response;
    const grpc::Status status = (stub_.*method)(&context, request, &response);
    if (status.ok()) return response;
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  }

  v1::Estimator::Stub stub_;
  absl::Duration timeout_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const ClientOptions& options) {
  Problems problems;
  options.Validate(problems);
  if (!problems.empty()) return absl::InvalidArgumentError(absl::StrJoin(problems, "; "));
  PLIMSOLL_ASSIGN_OR_RETURN(HostPort target, WithPort(address, options.port));
  if (target.host.empty()) target.host = "localhost";
  PLIMSOLL_ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(options));
  grpc::ChannelArguments arguments;
  // A few thousand autoscalers' explanations pass gRPC's default of 4 MiB.
  arguments.SetMaxReceiveMessageSize(64 << 20);
  return grpc::CreateCustomChannel("dns:///" + target.ToString(), credentials, arguments);
}

absl::StatusOr<std::unique_ptr<Estimator>> Connect(const std::string& address,
                                                   const ClientOptions& options) {
  PLIMSOLL_ASSIGN_OR_RETURN(const auto channel, OpenChannel(address, options));
  return std::make_unique<RemoteEstimator>(channel, options.timeout);
}

}  // namespace plimsoll::client
