#include "support/grpc_unstable.h"

#include <grpc/grpc_security.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/version_info.h>

#include <utility>

namespace plimsoll::internal {
namespace {

class NoPlugins final : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

class WrappedCredentials final : public grpc::ServerCredentials {
#if GRPC_CPP_VERSION_MINOR >= 64
 public:
  explicit WrappedCredentials(grpc_server_credentials* credentials)
      : ServerCredentials(credentials) {}
#else
 public:
  explicit WrappedCredentials(grpc_server_credentials* credentials) : credentials_(credentials) {}
  ~WrappedCredentials() override { grpc_server_credentials_release(credentials_); }

 private:
  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    return grpc_server_add_http2_port(server, address.c_str(), credentials_);
  }

  grpc_server_credentials* const credentials_;
#endif
};

template <typename Handler>
auto WithPointers(Handler handler) {
  return [handler = std::move(handler)](ServiceOfBytes* /*service*/, grpc::ServerContext* context,
                                        const grpc::ByteBuffer* request, auto* reply) {
    return handler(*context, *request, *reply);
  };
}

}  // namespace

void ServiceOfBytes::AddUnary(std::string path, Handler<grpc::ByteBuffer> handler) {
  AddMethod(new grpc::internal::RpcServiceMethod(
      paths_.emplace_back(std::move(path)).c_str(), grpc::internal::RpcMethod::NORMAL_RPC,
      new grpc::internal::RpcMethodHandler<ServiceOfBytes, grpc::ByteBuffer, grpc::ByteBuffer>(
          WithPointers(std::move(handler)), this)));
}

void ServiceOfBytes::AddStreaming(std::string path, Handler<Writer> handler) {
  AddMethod(new grpc::internal::RpcServiceMethod(
      paths_.emplace_back(std::move(path)).c_str(), grpc::internal::RpcMethod::SERVER_STREAMING,
      new grpc::internal::ServerStreamingHandler<ServiceOfBytes, grpc::ByteBuffer,
                                                 grpc::ByteBuffer>(WithPointers(std::move(handler)),
                                                                   this)));
}

std::function<void(int, int)> TakeConnections(
    grpc::ServerBuilder& builder, const std::shared_ptr<grpc::ServerCredentials>& credentials) {
  using Acceptor = grpc::experimental::ExternalConnectionAcceptor;
  const std::shared_ptr<Acceptor> acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
  return [acceptor](int listening, int connection) {
    Acceptor::NewConnectionParameters parameters;
    parameters.listener_fd = listening;
    parameters.fd = connection;
    acceptor->HandleNewConnection(&parameters);
  };
}

void DropPlugins(grpc::ServerBuilder& builder) { builder.SetOption(std::make_unique<NoPlugins>()); }

std::shared_ptr<grpc::ServerCredentials> WrapCredentials(grpc_server_credentials* credentials) {
  return std::make_shared<WrappedCredentials>(credentials);
}

std::shared_ptr<grpc::ChannelCredentials> UnverifiedTls(const TlsMaterial& material) {
  namespace tls = grpc::experimental;
  tls::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  if (material.certificate.empty()) return tls::TlsCredentials(options);
#if GRPC_CPP_VERSION_MINOR >= 83
  const auto identity = std::make_shared<tls::InMemoryCertificateProvider>();
  // The files were checked when they were read.
  identity
      ->UpdateIdentityKeyCertPair(
          std::vector<tls::IdentityKeyOrSignerCertPair>{{material.key, material.certificate}})
      .IgnoreError();
  options.set_identity_certificate_provider(identity);
#else
  options.set_certificate_provider(std::make_shared<tls::StaticDataCertificateProvider>(
      std::vector<tls::IdentityKeyCertPair>{{material.key, material.certificate}}));
  options.watch_identity_key_cert_pairs();
#endif
  return tls::TlsCredentials(options);
}

}  // namespace plimsoll::internal
