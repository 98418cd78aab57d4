#pragma once

#include <atomic>
#include <functional>
#include <set>
#include <string>

#include "proto/health/health.grpc.pb.h"
#include "support/grpc_unstable.h"

namespace plimsoll::server {

// grpc.health.v1. gRPC's built-in one says SERVING from the moment it listens, before any sync.
class HealthService final : public internal::ServiceOfBytes {
 public:
  HealthService(std::set<std::string> services, std::function<bool()> is_ready);

  // Each holds a thread.
  static constexpr int kMostWatches = 256;

  // Reports NOT_SERVING from now on, and ends the watches, which would hold up a drain.
  void Close() { closed_ = true; }

 private:
  grpc::Status Check(grpc::ServerContext& context, grpc::ByteBuffer bytes, grpc::ByteBuffer& reply);
  grpc::Status Watch(grpc::ServerContext& context, grpc::ByteBuffer bytes, Writer& writer);
  grpc::health::v1::HealthCheckResponse::ServingStatus StatusOf(const std::string& service) const;

  const std::set<std::string> services_;
  const std::function<bool()> is_ready_;
  std::atomic<bool> closed_ = false;
  std::atomic<int> watches_ = 0;
};

}  // namespace plimsoll::server
