#pragma once

#include <grpcpp/server_context.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/rpc/call_metrics.h"
#include "support/log.h"

namespace plimsoll::server {

// What every RPC has in common: a deadline, a log line and its metrics.
class Call {
 public:
  Call(const grpc::ServerContext& context, const CallMetrics& metrics, absl::Duration timeout)
      : context_(context),
        metrics_(metrics),
        allowed_(std::min(timeout, absl::FromChrono(context.deadline()) - absl::Now())) {}

  // A ShouldStop.
  bool operator()() const { return Elapsed() >= allowed_; }

  // `count` is the answer, for the log.
  grpc::Status Finish(const absl::Status& status, int32_t count) const {
    const absl::Duration took = Elapsed();
    metrics_.Record(status.ok(), took);
    if (!status.ok()) {
      Log(Severity::kWarning, "call failed",
          {{"method", metrics_.method()}, {"object", Object()}, {"err", status.message()}});
      return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
    }
    if (LogVerbosityIsAtLeast(2)) {
      Log(Severity::kInfo, "call answered",
          {{"method", metrics_.method()},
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

  const grpc::ServerContext& context_;
  const CallMetrics& metrics_;
  const absl::Duration allowed_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace plimsoll::server
