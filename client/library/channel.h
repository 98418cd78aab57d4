#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "client/library/client_options.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace plimsoll {
class ReloadingTls;
}  // namespace plimsoll

namespace plimsoll::client {

// A gRPC channel that follows its TLS files. For any number of threads.
class Channel {
 public:
  // `address` is HOST or HOST:PORT. Only bad options or TLS files fail here; the connection is made
  // by the first call, and remade as needed.
  static absl::StatusOr<std::shared_ptr<Channel>> Open(const std::string& address,
                                                       const ClientOptions& options);

  // Ask for each call. Calls under way keep the channel that they started on.
  std::shared_ptr<grpc::Channel> Current();

 private:
  Channel(std::string target, ClientOptions options, std::shared_ptr<ReloadingTls> tls);

  const std::string target_;
  const ClientOptions options_;
  const std::shared_ptr<ReloadingTls> tls_;
  std::mutex mutex_;
  std::shared_ptr<const TlsMaterial> material_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace plimsoll::client
