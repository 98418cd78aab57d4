// Bounds the calls under way, so that a flood of one kind cannot crowd out the others.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "server/metrics/call_metrics.h"

namespace plimsoll::server {

struct CallLimits {
  int of_each_rpc = 128;
  int long_calls = 8;

  int MostCalls() const { return of_each_rpc * static_cast<int>(kRpcNames.size()); }
};

// For any number of threads. Nobody waits at it.
class Gate {
  struct Leave {
    void operator()(std::atomic<int>* count) const { --*count; }
  };

 public:
  // Holds a place until it is destroyed. Null if there was none.
  using Pass = std::unique_ptr<std::atomic<int>, Leave>;

  explicit Gate(const CallLimits& limits) : limits_(limits) {}

  // An RPC that is long by nature needs both.
  Pass Enter(Rpc rpc) { return Take(calls_.at(static_cast<size_t>(rpc)), limits_.of_each_rpc); }
  Pass EnterAsLong() { return Take(long_calls_, limits_.long_calls); }
  static bool IsLong(Rpc rpc) {
    return rpc == Rpc::kExplainHpas || rpc == Rpc::kPlanScaleUp || rpc == Rpc::kPlanScaleDown ||
           rpc == Rpc::kBestOptions;
  }

 private:
  static Pass Take(std::atomic<int>& count, int limit) {
    const bool has_room = ++count <= limit;
    Pass pass(&count);
    return has_room ? std::move(pass) : nullptr;
  }

  const CallLimits limits_;
  std::array<std::atomic<int>, kRpcNames.size()> calls_{};
  std::atomic<int> long_calls_ = 0;
};

}  // namespace plimsoll::server
