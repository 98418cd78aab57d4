#include "server/rpc/call.h"

#include <grpcpp/server_context.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "support/log.h"

namespace plimsoll::server {
namespace {

constexpr absl::Duration kLookInterval = absl::Milliseconds(5);
// Of the processor's time, so that a cheap call on a busy machine is not taken for a long one.
constexpr absl::Duration kLongCall = absl::Milliseconds(25);

absl::Duration ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return absl::DurationFromTimespec(time);
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

Call::Call(const CallSetting& setting, const grpc::ServerContext& context, Rpc rpc,
           const std::string& cluster)
    : setting_(setting),
      context_(context),
      rpc_(rpc),
      cluster_(setting.clusters.Resolve(cluster)),
      pass_(setting.gate.Enter(rpc)),
      allowed_(std::min(setting.timeout, absl::FromChrono(context.deadline()) - absl::Now())),
      next_look_(kLookInterval) {
  if (!pass_) {
    refusal_ = absl::ResourceExhaustedError(
        absl::StrCat("too many calls of ", NameOf(rpc), " are under way (--max-calls)"));
  } else if (Gate::IsLong(rpc)) {
    EnterAsLong();
  } else if (rpc != Rpc::kAwaitChange) {
    setting.gate.pacer().NoteShortCall(start_);
  }
}

void Call::EnterAsLong() const {
  long_pass_ = setting_.gate.EnterAsLong();
  if (!long_pass_)
    refusal_ = absl::ResourceExhaustedError("too many long calls are under way (--max-long-calls)");
}

bool Call::operator()() const {
  const absl::Duration elapsed = Elapsed();
  if (elapsed >= next_look_) {
    if (elapsed < allowed_ && ShouldGiveWay()) allowed_ = absl::ZeroDuration();
    next_look_ = Elapsed() + kLookInterval;
  }
  return elapsed >= allowed_;
}

absl::Duration Call::CpuSinceLastLook() const {
  const absl::Duration now = ThreadCpuTime();
  return now -
         std::exchange(cpu_at_last_look_.try_emplace(std::this_thread::get_id(), now).first->second,
                       now);
}

bool Call::ShouldGiveWay() const {
  const absl::Duration used = CpuSinceLastLook();
  cpu_used_ += used;
  if (long_pass_) {
    const absl::Duration wait = absl::FromChrono(setting_.gate.pacer().WaitAfter(
        absl::ToChronoNanoseconds(used), std::chrono::steady_clock::now()));
    absl::SleepFor(std::min(wait, allowed_ - Elapsed()));
  } else if (refusal_.ok() && cpu_used_ >= kLongCall) {
    EnterAsLong();
  }
  return !refusal_.ok() || context_.IsCancelled();
}

grpc::Status Call::Finish(const absl::Status& status, int32_t count) const {
  const absl::Duration took = Elapsed();
  setting_.metrics.RecordCall(cluster_, rpc_, status.ok(), took);
  if (!refusal_.ok()) setting_.metrics.RecordRefusal();
  // A line for each refusal would add to the load.
  const bool is_logged = LogVerbosityIsAtLeast(2) || (!status.ok() && refusal_.ok());
  if (is_logged && status.ok()) {
    Log(Severity::kInfo, "call answered",
        {{"method", NameOf(rpc_)},
         {"cluster", cluster_},
         {"object", Object()},
         {"count", absl::StrCat(count)},
         {"took", absl::FormatDuration(took)}});
  } else if (is_logged) {
    Log(Severity::kWarning, "call failed",
        {{"method", NameOf(rpc_)},
         {"cluster", cluster_},
         {"object", Object()},
         {"err", status.message()}});
  }
  return ToGrpc(status);
}

absl::string_view Call::Object() const {
  const auto entry = context_.client_metadata().find("object");
  if (entry == context_.client_metadata().end()) return {};
  return {entry->second.data(), entry->second.size()};
}

}  // namespace plimsoll::server
