#pragma once

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "support/flags/host_port.h"

namespace plimsoll::server {

// A running gRPC server and its port. It accepts the connections itself, since gRPC sets no limit
// on them, and stops listening for good if it once runs out of file descriptors.
class Listener {
 public:
  // Starts the builder's server, and logs "serving WHAT" with its address. On destruction, the
  // calls under way get `drain_time` to end.
  static absl::StatusOr<std::unique_ptr<Listener>> Start(
      HostPort address, const std::shared_ptr<grpc::ServerCredentials>& credentials,
      absl::string_view what, grpc::ServerBuilder& builder, absl::Duration drain_time);
  ~Listener();

 private:
  Listener(int socket, absl::Duration drain_time) : socket_(socket), drain_time_(drain_time) {}
  void Accept(const std::stop_token& stop) const;

  const int socket_;
  const absl::Duration drain_time_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread thread_;
};

}  // namespace plimsoll::server
