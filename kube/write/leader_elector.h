#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "kube/api/json_client.h"
#include "kube/write/election_options.h"

namespace plimsoll::kube {

// Stands for leader on a Lease, by the same rules as client-go, from a thread of its own. After it
// loses the Lease it stands again. No clock is compared with another machine's.
class LeaderElector {
 public:
  LeaderElector(Connection connection, ElectionOptions options);
  // Gives the Lease up, so end the leader's work first.
  ~LeaderElector();

  // False from the renew deadline on, before any other process may take over. From any thread.
  bool IsLeader() const { return Clock::now() < leads_until_.load(); }

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);
  absl::Status AcquireOrRenew();
  // Notes when the Lease last changed, and says whether that is too recent to take it.
  bool IsHeldByAnother(const ApiJson& spec);
  absl::Status Release();

  const ElectionOptions options_;
  const std::string identity_;
  const std::string leases_path_;
  const std::string lease_path_;
  // Its own, so that no other request delays a renewal.
  JsonClient api_;
  // It has tried to write the Lease, which may have worked even if there was no reply.
  bool has_claimed_ = false;
  ApiJson observed_;
  Clock::time_point observed_at_;
  std::atomic<Clock::time_point> leads_until_ = Clock::time_point::min();
  std::jthread thread_;
};

}  // namespace plimsoll::kube
