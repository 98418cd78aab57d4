// Bounds the calls under way, so that a flood of one kind cannot crowd out the others.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "server/metrics/call_metrics.h"
#include "server/rpc/pacer.h"
#include "support/cores.h"

namespace plimsoll::server {

struct CallLimits {
  int of_each_rpc = 128;
  int long_calls = 8;

  int MostCalls() const { return of_each_rpc * static_cast<int>(kRpcNames.size()); }
};

// For any number of threads. Nobody waits at it.
class Gate {
  struct Leave {
    int amount;
    void operator()(std::atomic<int>* count) const { *count -= amount; }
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
           rpc == Rpc::kBestOptions || rpc == Rpc::kSurvive || rpc == Rpc::kRollout ||
           rpc == Rpc::kPlanConsolidation || rpc == Rpc::kListNodeGroups || rpc == Rpc::kSurvey;
  }

  // Before a request is decoded, which may take sixty times its size. Requests of each size have
  // their own allowance, so that a few huge ones cannot keep out those of real use.
  Pass EnterWithBytes(size_t bytes) {
    const size_t size = bytes <= (size_t{4} << 10) ? 0 : bytes <= (size_t{256} << 10) ? 1 : 2;
    return Take(bytes_.at(size), kMostBytesOfASize, static_cast<int>(bytes));
  }

  internal::Pacer& pacer() { return pacer_; }

  static Pass Take(std::atomic<int>& count, int limit, int amount = 1) {
    int before = count;
    do {
      if (before + amount > limit) return nullptr;
    } while (!count.compare_exchange_weak(before, before + amount));
    return {&count, Leave{amount}};
  }

 private:
  static constexpr int kMostBytesOfASize = 6 << 20;

  const CallLimits limits_;
  std::array<std::atomic<int>, kRpcNames.size()> calls_{};
  std::atomic<int> long_calls_ = 0;
  std::array<std::atomic<int>, 3> bytes_{};
  internal::Pacer pacer_{internal::UsableCores()};
};

}  // namespace plimsoll::server
