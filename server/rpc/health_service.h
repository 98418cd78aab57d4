#pragma once

#include <atomic>
#include <functional>
#include <set>
#include <string>

#include "proto/health/health.grpc.pb.h"

namespace plimsoll::server {

// grpc.health.v1. gRPC's built-in one says SERVING from the moment it listens, before any sync.
class HealthService final : public grpc::Service {
 public:
  HealthService(std::set<std::string> services, std::function<bool()> is_ready);

  // Each holds a thread.
  static constexpr int kMostWatches = 256;

  // Reports NOT_SERVING from now on, and ends the watches, which would hold up a drain.
  void Close() { closed_ = true; }

 private:
  // They take bytes, which may be compressed.
  grpc::Status Check(grpc::ServerContext* context, const grpc::ByteBuffer* bytes,
                     grpc::health::v1::HealthCheckResponse* response);
  grpc::Status Watch(grpc::ServerContext* context, const grpc::ByteBuffer* bytes,
                     grpc::ServerWriter<grpc::health::v1::HealthCheckResponse>* writer);
  grpc::health::v1::HealthCheckResponse::ServingStatus StatusOf(const std::string& service) const;

  const std::set<std::string> services_;
  const std::function<bool()> is_ready_;
  std::atomic<bool> closed_ = false;
  std::atomic<int> watches_ = 0;
};

}  // namespace plimsoll::server
