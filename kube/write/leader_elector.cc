#include "kube/write/leader_elector.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "estimator_core/base/errors.h"
#include "support/daemon/sleep.h"
#include "support/log.h"

namespace plimsoll::kube {
namespace {

std::string NewIdentity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::random_device random;
  return absl::StrCat(host.data(), "_", absl::Hex(random(), absl::kZeroPad8),
                      absl::Hex(random(), absl::kZeroPad8));
}

std::string MicroTimeNow() {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::Now(), absl::UTCTimeZone());
}

// client-go sees no change in a renewal within the same second as the last, so it may start its
// count up to a second early.
int64_t SecondsToClaim(const ElectionOptions& options) {
  const absl::Duration claim =
      std::max(options.lease_duration, options.renew_deadline + absl::Seconds(1));
  return absl::ToInt64Seconds(absl::Ceil(claim, absl::Seconds(1)));
}

}  // namespace

LeaderElector::LeaderElector(Connection connection, ElectionOptions options)
    : options_(std::move(options)),
      identity_(NewIdentity()),
      leases_path_(CollectionPath("coordination.k8s.io/v1", options_.name_space, "leases")),
      lease_path_(leases_path_ + "/" + PathSegment(options_.name)),
      api_(std::move(connection), RateLimiter(0, 0),
           std::max(options_.renew_deadline / 2, absl::Seconds(1))),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

LeaderElector::~LeaderElector() {
  thread_.request_stop();
  thread_.join();
  leads_until_ = Clock::time_point::min();
  if (!has_claimed_) return;
  if (const absl::Status status = Release(); !status.ok())
    Log(Severity::kWarning, "cannot release the lease", {{"err", status.message()}});
}

void LeaderElector::Run(const std::stop_token& stop) {
  const std::string lease = absl::StrCat(options_.name_space, "/", options_.name);
  Log(Severity::kInfo, "standing for leader", {{"lease", lease}, {"identity", identity_}});
  std::minstd_rand random(std::random_device{}());
  bool was_leader = false;
  absl::Status last;
  do {
    const absl::Status status = AcquireOrRenew();
    // A conflict only means that another process was quicker.
    if (!status.ok() && !absl::IsAborted(status) && status.code() != last.code())
      Log(Severity::kWarning, "cannot use the lease",
          {{"lease", lease}, {"err", status.message()}});
    last = status;
    if (const bool leads = IsLeader(); leads != std::exchange(was_leader, leads)) {
      Log(leads ? Severity::kInfo : Severity::kWarning,
          leads ? "became the leader" : "no longer the leader", {{"lease", lease}});
    }
  } while (SleepUnlessStopped(
      stop,
      options_.retry_period * (was_leader ? 1 : std::uniform_real_distribution(1.0, 1.2)(random))));
}

absl::Status LeaderElector::AcquireOrRenew() {
  absl::StatusOr<ApiJson> lease = api_.Get(lease_path_);
  const bool exists = !absl::IsNotFound(lease.status());
  if (!exists) {
    lease = ApiJson{{"apiVersion", "coordination.k8s.io/v1"},
                    {"kind", "Lease"},
                    {"metadata", {{"name", options_.name}}}};
  }
  PLIMSOLL_RETURN_IF_ERROR(lease.status());
  ApiJson& spec = (*lease)["spec"];
  if (!spec.is_object()) spec = ApiJson::object();
  if (IsHeldByAnother(spec)) {
    leads_until_ = Clock::time_point::min();
    return absl::OkStatus();
  }

  const Clock::time_point renewed_at = Clock::now();
  spec["renewTime"] = MicroTimeNow();
  spec["leaseDurationSeconds"] = SecondsToClaim(options_);
  if (TextAt(spec, {"holderIdentity"}) != identity_) {
    spec["holderIdentity"] = identity_;
    spec["acquireTime"] = spec["renewTime"];
    spec["leaseTransitions"] =
        exists ? CountAt<int64_t>(spec, {"leaseTransitions"}).value_or(0) + 1 : 0;
  }
  has_claimed_ = true;
  PLIMSOLL_RETURN_IF_ERROR(
      (exists ? api_.Update(lease_path_, *lease) : api_.Create(leases_path_, *lease)).status());
  observed_ = spec;
  leads_until_ = renewed_at + absl::ToChronoNanoseconds(options_.renew_deadline);
  return absl::OkStatus();
}

bool LeaderElector::IsHeldByAnother(const ApiJson& spec) {
  // The holder of a Lease that was deleted may not know yet, so its last claim stands.
  if (spec != observed_ && !spec.empty()) {
    observed_ = spec;
    observed_at_ = Clock::now();
  }
  const std::string holder = TextAt(observed_, {"holderIdentity"});
  const std::chrono::seconds claimed(CountAt(observed_, {"leaseDurationSeconds"}).value_or(0));
  return !holder.empty() && holder != identity_ && Clock::now() < observed_at_ + claimed;
}

absl::Status LeaderElector::Release() {
  PLIMSOLL_ASSIGN_OR_RETURN(ApiJson lease, api_.Get(lease_path_));
  if (TextAt(lease, {"spec", "holderIdentity"}) != identity_) return absl::OkStatus();
  lease["spec"].update(
      {{"holderIdentity", ""}, {"leaseDurationSeconds", 1}, {"renewTime", MicroTimeNow()}});
  PLIMSOLL_RETURN_IF_ERROR(api_.Update(lease_path_, lease).status());
  Log(Severity::kInfo, "released the lease");
  return absl::OkStatus();
}

}  // namespace plimsoll::kube
