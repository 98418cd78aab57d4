#pragma once

#include <chrono>
#include <string>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/metrics/metrics.h"
#include "server/rpc/gate.h"
#include "server/shared_handlers/clusters.h"

namespace grpc {
class ServerContext;
class Status;
}  // namespace grpc

namespace plimsoll::server {

// What all calls share. The references must outlive the server.
struct CallSetting {
  const Clusters& clusters;
  Metrics& metrics;
  Gate& gate;
  absl::Duration timeout;
};

grpc::Status ToGrpc(const absl::Status& status);

// What every RPC has in common: a place at the gate, a deadline, a log line and its metrics.
class Call {
 public:
  Call(const CallSetting& setting, const grpc::ServerContext& context, Rpc rpc,
       const std::string& cluster);

  // A ShouldStop. It also stops a call that its client has given up, or that has turned out long
  // while there are too many such. A long call waits here for its turn on the processor.
  bool operator()() const;

  // The result of `handler`, or RESOURCE_EXHAUSTED.
  auto Run(auto handler) const -> decltype(handler()) {
    if (refusal_.ok()) {
      auto answer = handler();
      if (refusal_.ok()) return answer;
    }
    return refusal_;
  }

  // The same for one of our own RPCs, whose reply tells the age of what it rests on.
  template <typename Response>
  absl::Status RunInto(Response& response, auto handler) const {
    absl::StatusOr<Response> answer = Run(handler);
    if (!answer.ok()) return answer.status();
    response.Swap(&*answer);
    *response.mutable_freshness() = setting_.clusters.FreshnessOf(cluster_);
    return absl::OkStatus();
  }

  // `count` is the answer, for the log.
  grpc::Status Finish(const absl::Status& status, int32_t count) const;

  // The workload that Karmada is asking about, as "kind=Deployment, name=NAMESPACE/NAME", or "".
  absl::string_view Object() const;

 private:
  absl::Duration Elapsed() const {
    return absl::FromChrono(std::chrono::steady_clock::now() - start_);
  }
  void EnterAsLong() const;
  // For a call that has taken a while. It costs system calls.
  bool ShouldGiveWay() const;
  // The processor time of the calling thread since it last asked, or 0 the first time.
  absl::Duration CpuSinceLastLook() const;

  const CallSetting& setting_;
  const grpc::ServerContext& context_;
  const Rpc rpc_;
  const std::string cluster_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Gate::Pass pass_;

  mutable absl::Duration allowed_;
  mutable absl::Duration next_look_;
  // A call that splits its work looks from several threads, one at a time.
  mutable absl::flat_hash_map<std::thread::id, absl::Duration> cpu_at_last_look_;
  mutable absl::Duration cpu_used_;
  mutable Gate::Pass long_pass_;
  mutable absl::Status refusal_;
};

}  // namespace plimsoll::server
