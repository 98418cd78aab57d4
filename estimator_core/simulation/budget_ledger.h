#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "estimator_core/scaling/down/budgets.h"

namespace plimsoll::internal {

// Follows what PodDisruptionBudgets allow while their pods go and come back.
class BudgetLedger {
 public:
  // The ledger's numbers for some budgets.
  using Numbers = absl::InlinedVector<uint32_t, 2>;

  // `snapshot` must outlive the ledger.
  explicit BudgetLedger(const Snapshot& snapshot)
      : matcher_(snapshot, /*in_turns=*/false),
        has_any_(!snapshot.All<DisruptionBudget>().empty()) {}

  bool has_any() const { return has_any_; }
  Numbers Selecting(const StoredPod& pod) {
    Numbers numbers;
    for (const DisruptionBudget* budget : matcher_.Of(pod)) {
      const auto [entry, is_new] = numbers_.try_emplace(budget, entries_.size());
      if (is_new) entries_.push_back({budget});
      numbers.push_back(entry->second);
    }
    return numbers;
  }
  const DisruptionBudget& operator[](uint32_t number) const { return *entries_[number].budget; }

  // Negative once preemption has taken more than the budget allows.
  int64_t Left(uint32_t number) const {
    return entries_[number].budget->disruptions_allowed - entries_[number].down;
  }
  // `pods` is 1 for a pod that stops serving, and -1 for its replacement.
  void Disrupt(const Numbers& budgets, int pods) {
    for (const uint32_t number : budgets) entries_[number].down += pods;
  }

 private:
  struct Entry {
    const DisruptionBudget* budget;
    int64_t down = 0;
  };

  scaling::Budgets matcher_;
  const bool has_any_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<const DisruptionBudget*, uint32_t> numbers_;
};

}  // namespace plimsoll::internal
