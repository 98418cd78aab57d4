#include "server/rpc/health_service.h"

#include <utility>

#include "absl/time/clock.h"
#include "server/rpc/gate.h"

namespace plimsoll::server {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

HealthService::HealthService(std::set<std::string> services, std::function<bool()> is_ready)
    : services_(std::move(services)), is_ready_(std::move(is_ready)) {}

grpc::Status HealthService::Check(grpc::ServerContext* /*context*/,
                                  const HealthCheckRequest* request,
                                  HealthCheckResponse* response) {
  response->set_status(StatusOf(request->service()));
  if (response->status() != HealthCheckResponse::SERVICE_UNKNOWN) return grpc::Status::OK;
  return {grpc::StatusCode::NOT_FOUND, "no such service"};
}

grpc::Status HealthService::Watch(grpc::ServerContext* context, const HealthCheckRequest* request,
                                  grpc::ServerWriter<HealthCheckResponse>* writer) {
  const Gate::Pass pass = Gate::Take(watches_, kMostWatches);
  if (!pass) return {grpc::StatusCode::RESOURCE_EXHAUSTED, "too many watches are under way"};
  HealthCheckResponse sent;
  while (!context->IsCancelled()) {
    const bool is_last = closed_;
    if (const auto status = StatusOf(request->service()); status != sent.status()) {
      sent.set_status(status);
      writer->Write(sent);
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
