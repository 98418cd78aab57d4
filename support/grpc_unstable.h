// All that Plimsoll needs of gRPC beyond its stable interfaces. Look here first after an upgrade.
// It compiles against gRPC 1.51 and 1.83.
#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "support/tls_files.h"

struct grpc_server_credentials;

namespace plimsoll::internal {

// A service whose methods take and give bytes. A generated one would decode a request before it
// could be refused for its size, and the stable generic ones may not block.
class ServiceOfBytes : public grpc::Service {
 protected:
  using Writer = grpc::ServerWriter<grpc::ByteBuffer>;
  template <typename Reply>
  using Handler = std::function<grpc::Status(grpc::ServerContext&, grpc::ByteBuffer, Reply&)>;

  // `path` is /SERVICE/METHOD.
  void AddUnary(std::string path, Handler<grpc::ByteBuffer> handler);
  void AddStreaming(std::string path, Handler<Writer> handler);

 private:
  // gRPC keeps only pointers to them.
  std::deque<std::string> paths_;
};

// Returns a function that gives the server, once it runs, a connection that was accepted on the
// socket `listening`.
std::function<void(int listening, int connection)> TakeConnections(
    grpc::ServerBuilder& builder, const std::shared_ptr<grpc::ServerCredentials>& credentials);

// Keeps out reflection, which registers itself with every server of the process.
void DropPlugins(grpc::ServerBuilder& builder);

// Takes over credentials that were made with gRPC's C interface.
std::shared_ptr<grpc::ServerCredentials> WrapCredentials(grpc_server_credentials* credentials);

// For a client that accepts any server's certificate.
std::shared_ptr<grpc::ChannelCredentials> UnverifiedTls(const TlsMaterial& material);

}  // namespace plimsoll::internal
