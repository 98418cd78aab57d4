#include "server/rpc/health_service.h"

#include <utility>

#include "absl/time/clock.h"
#include "server/rpc/call.h"
#include "server/rpc/gate.h"
#include "server/rpc/messages.h"

namespace plimsoll::server {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

namespace {

grpc::Status ReadHealthRequest(grpc::ServerContext& context, grpc::ByteBuffer& bytes,
                               HealthCheckRequest& request) {
  constexpr size_t kLargest = 4096;
  if (const absl::Status status = Inflate(kLargest, context, bytes); !status.ok())
    return ToGrpc(status);
  return ToGrpc(Decode(bytes, request));
}

}  // namespace

HealthService::HealthService(std::set<std::string> services, std::function<bool()> is_ready)
    : services_(std::move(services)), is_ready_(std::move(is_ready)) {
  AddUnary("/grpc.health.v1.Health/Check", std::bind_front(&HealthService::Check, this));
  AddStreaming("/grpc.health.v1.Health/Watch", std::bind_front(&HealthService::Watch, this));
}

grpc::Status HealthService::Check(grpc::ServerContext& context, grpc::ByteBuffer bytes,
                                  grpc::ByteBuffer& reply) {
  HealthCheckRequest request;
  if (grpc::Status read = ReadHealthRequest(context, bytes, request); !read.ok()) return read;
  HealthCheckResponse response;
  response.set_status(StatusOf(request.service()));
  reply = Encode(response);
  if (response.status() != HealthCheckResponse::SERVICE_UNKNOWN) return grpc::Status::OK;
  return {grpc::StatusCode::NOT_FOUND, "no such service"};
}

grpc::Status HealthService::Watch(grpc::ServerContext& context, grpc::ByteBuffer bytes,
                                  Writer& writer) {
  HealthCheckRequest request;
  if (grpc::Status read = ReadHealthRequest(context, bytes, request); !read.ok()) return read;
  const Gate::Pass pass = Gate::Take(watches_, kMostWatches);
  if (!pass) return {grpc::StatusCode::RESOURCE_EXHAUSTED, "too many watches are under way"};
  HealthCheckResponse sent;
  while (!context.IsCancelled()) {
    const bool is_last = closed_;
    if (const auto status = StatusOf(request.service()); status != sent.status()) {
      sent.set_status(status);
      writer.Write(Encode(sent));
    }
    if (is_last) break;
    absl::SleepFor(absl::Milliseconds(100));
  }
  return {grpc::StatusCode::UNAVAILABLE, "the server is stopping"};
}

HealthCheckResponse::ServingStatus HealthService::StatusOf(const std::string& service) const {
  if (!service.empty() && !services_.contains(service)) return HealthCheckResponse::SERVICE_UNKNOWN;
  return !closed_ && is_ready_() ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
}

}  // namespace plimsoll::server
