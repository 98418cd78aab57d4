#pragma once

#include <grpcpp/server_context.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/handlers/clusters.h"
#include "server/metrics/metrics.h"
#include "support/log.h"

namespace plimsoll::server {

// What all calls share. The references must outlive the server.
struct CallSetting {
  const Clusters& clusters;
  Metrics& metrics;
  absl::Duration timeout;
};

// What every RPC has in common: a deadline, a log line and its metrics.
class Call {
 public:
  Call(const CallSetting& setting, const grpc::ServerContext& context, Rpc rpc,
       const std::string& cluster)
      : setting_(setting),
        context_(context),
        rpc_(rpc),
        cluster_(setting.clusters.Resolve(cluster)),
        allowed_(std::min(setting.timeout, absl::FromChrono(context.deadline()) - absl::Now())) {}

  // A ShouldStop.
  bool operator()() const { return Elapsed() >= allowed_; }

  // Moves one of our own answers into the reply, with the age of what it rests on.
  template <typename Response>
  absl::Status Deliver(absl::StatusOr<Response> answer, Response& response) const {
    if (!answer.ok()) return answer.status();
    response.Swap(&*answer);
    *response.mutable_freshness() = setting_.clusters.FreshnessOf(cluster_);
    return absl::OkStatus();
  }

  // `count` is the answer, for the log.
  grpc::Status Finish(const absl::Status& status, int32_t count) const {
    const absl::Duration took = Elapsed();
    setting_.metrics.RecordCall(cluster_, rpc_, status.ok(), took);
    if (!status.ok()) {
      Log(Severity::kWarning, "call failed",
          {{"method", NameOf(rpc_)},
           {"cluster", cluster_},
           {"object", Object()},
           {"err", status.message()}});
      return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
    }
    if (LogVerbosityIsAtLeast(2)) {
      Log(Severity::kInfo, "call answered",
          {{"method", NameOf(rpc_)},
           {"cluster", cluster_},
           {"object", Object()},
           {"count", absl::StrCat(count)},
           {"took", absl::FormatDuration(took)}});
    }
    return grpc::Status::OK;
  }

  // The workload that Karmada is asking about, as "kind=Deployment, name=NAMESPACE/NAME", or "".
  absl::string_view Object() const {
    const auto entry = context_.client_metadata().find("object");
    if (entry == context_.client_metadata().end()) return {};
    return {entry->second.data(), entry->second.size()};
  }

 private:
  absl::Duration Elapsed() const {
    return absl::FromChrono(std::chrono::steady_clock::now() - start_);
  }

  const CallSetting& setting_;
  const grpc::ServerContext& context_;
  const Rpc rpc_;
  const std::string cluster_;
  const absl::Duration allowed_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace plimsoll::server
