#pragma once

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "support/flags/host_port.h"
#include "support/log.h"

namespace plimsoll::server {

// Starts the builder's server, and logs "serving WHAT" with its address.
inline absl::StatusOr<std::unique_ptr<grpc::Server>> ListenOn(
    HostPort address, const std::shared_ptr<grpc::ServerCredentials>& credentials,
    absl::string_view what, grpc::ServerBuilder& builder) {
  // gRPC takes "::" for IPv4 as well, also on a machine without IPv6.
  if (address.host.empty()) address.host = "::";
  const std::string wanted = address.ToString();
  builder.AddListeningPort(wanted, credentials, &address.port);
  // Or a second process could share the port unnoticed.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve ", what, " on ", wanted,
                     ": the port is taken, or the host is not this machine"));
  }
  Log(Severity::kInfo, absl::StrCat("serving ", what), {{"address", address.ToString()}});
  return server;
}

}  // namespace plimsoll::server
