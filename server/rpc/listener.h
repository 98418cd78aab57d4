#pragma once

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <functional>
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
  struct Setting {
    // It logs "serving WHAT" with its address.
    const char* what;
    // On destruction, for the calls under way to end.
    absl::Duration drain_time;
    // New connections are closed once the process has this share of its file descriptors open, so
    // that the rest are left for probes, watches, TLS files and listeners with a greater share.
    double share_of_files = 0.75;
    // For each connection. A client keeps further calls waiting.
    int most_streams = 1024;
  };

  static absl::StatusOr<std::unique_ptr<Listener>> Start(
      HostPort address, const std::shared_ptr<grpc::ServerCredentials>& credentials,
      grpc::ServerBuilder& builder, const Setting& setting);
  ~Listener();

 private:
  Listener(int socket, const Setting& setting) : socket_(socket), setting_(setting) {}
  void Accept(const std::stop_token& stop) const;

  const int socket_;
  const Setting setting_;
  std::function<void(int listening, int connection)> hand_over_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread thread_;
};

}  // namespace plimsoll::server
