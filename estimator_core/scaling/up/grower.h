#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "estimator_core/scaling/totals.h"
#include "estimator_core/scaling/up/expanders.h"
#include "estimator_core/scaling/up/first_fit.h"
#include "estimator_core/scaling/up/pools.h"

namespace plimsoll::scaling {

// The most nodes that one plan adds or counts as upcoming.
inline constexpr int32_t kMostNewNodes = 20'000;

struct GrowthPolicy {
  std::vector<Expander> expanders = {Expander::kLeastWaste};
  // Without it, and without the random expander, the first of equally good groups wins.
  std::optional<uint64_t> seed;
  bool balances = false;
  std::vector<std::string> balancing_ignores;
};

// Places batches on a board, and adds the nodes that this takes.
class Grower {
 public:
  struct Demand {
    size_t batch;
    int64_t pods;
  };

  // `demands` are in the order to place them. The references must outlive this.
  Grower(Board& board, const std::vector<Pool>& pools, const GrowthPolicy& policy, Totals totals,
         std::vector<Slot> existing_nodes, const std::vector<Demand>& demands,
         ShouldStop should_stop);

  void Run();

  // With all the nodes there from the start, the rules allow each placement in its turn.
  const std::vector<Placed>& log() const { return log_; }
  // Slots below it are of existing and upcoming nodes. One above may have got no pod.
  Slot first_added() const { return first_added_; }
  // As the expanders first saw them, the best first.
  const std::vector<Option>& first_options() const { return first_options_; }

  Reason WhyNotOnNodes(size_t batch);
  Reason WhyNotOnNew(size_t batch, size_t pool);

 private:
  struct Task {
    size_t batch;
    int64_t left;
    FirstFit search;
    // It has affinity, so another task's pods may open nodes to it.
    bool follows_others;
  };

  int64_t Fill(Task& task);
  void FillNodes();
  void ExpectZones();
  void Grow();
  void PlaceAgain();
  // True if a rule counted the daemons of a node that it dropped.
  bool DropUnusedNodes();

  std::vector<Option> Options(const std::vector<bool>& is_spent);
  std::optional<Option> OptionFor(size_t pool, const std::vector<int64_t>& least);
  std::vector<size_t> Ranked(std::vector<Option> options);
  // Returns how many pods it placed.
  int64_t GrowFor(Task& task, const std::vector<size_t>& team, const std::vector<size_t>& helpers);
  std::optional<size_t> Choose(const Batch& batch, const std::vector<size_t>& team,
                               const std::vector<size_t>& helpers);
  int32_t Headroom(size_t pool) const;
  const LiveRule* ObstacleOnNew(const Batch& batch, size_t pool);
  void AddNode(size_t pool);

  Board& board_;
  const std::vector<Pool>& pools_;
  const GrowthPolicy& policy_;
  Totals totals_;
  ShouldStop should_stop_;
  std::mt19937_64 random_;
  std::vector<Slot> nodes_;
  std::vector<int32_t> sizes_;
  std::vector<Task> tasks_;
  std::vector<Placed> log_;
  Slot first_added_ = 0;
  std::vector<Option> first_options_;
};

}  // namespace plimsoll::scaling
