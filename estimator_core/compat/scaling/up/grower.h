#pragma once

#include "estimator_core/scaling/up/first_fit.h"
#include "estimator_core/scaling/up/node_adder.h"
#include "estimator_core/scaling/up/pools.h"

namespace plimsoll::scaling {

// See internal::NodeAdder.
class Grower {
 public:
  struct Demand {
    size_t batch;
    int64_t pods;
  };

  Grower(Board& board, const std::vector<Pool>& pools, const GrowthPolicy& policy, Totals totals,
         std::vector<Slot> existing_nodes, const std::vector<Demand>& demands,
         ShouldStop should_stop) {
    for (const Pool& pool : pools) pools_.push_back(pool.AsNodePool());
    std::vector<internal::Wanted> wanted;
    wanted.reserve(demands.size());
    for (const auto& [batch, pods] : demands) wanted.push_back({batch, pods});
    adder_.emplace(board, pools_, policy, std::move(totals), std::move(existing_nodes), wanted,
                   should_stop);
  }

  void Run() {
    adder_->Run();
    log_.clear();
    for (const auto& [batch, slot, count] : adder_->log()) log_.push_back({batch, slot, count});
  }

  const std::vector<Placed>& log() const { return log_; }
  Slot first_added() const { return adder_->first_added(); }
  const std::vector<Option>& first_options() const { return adder_->first_options(); }
  Reason WhyNotOnNodes(size_t batch) { return adder_->WhyNotOnNodes(batch); }
  Reason WhyNotOnNew(size_t batch, size_t pool) { return adder_->WhyNotOnNew(batch, pool); }

 private:
  std::vector<internal::NodePool> pools_;
  std::optional<internal::NodeAdder> adder_;
  std::vector<Placed> log_;
};

}  // namespace plimsoll::scaling
