#pragma once

#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "estimator_core/model/reason.h"
#include "estimator_core/snapshot/snapshot.h"

namespace plimsoll::scaling {

// What the PodDisruptionBudgets still allow a plan.
class Budgets {
 public:
  // With `in_turns`, one node may need more evictions than a budget that is otherwise unused
  // allows: its pods then wait for each other's replacements.
  Budgets(const Snapshot& snapshot, bool in_turns) : snapshot_(snapshot), in_turns_(in_turns) {}

  bool Cover(const StoredPod& pod) { return !Of(pod).empty(); }
  std::optional<Reason> WhyNot(const std::vector<const StoredPod*>& evicted);
  void Spend(const std::vector<const StoredPod*>& evicted);

  using Matching = absl::InlinedVector<const DisruptionBudget*, 1>;
  // The budgets that select the pod. Valid until the next call.
  const Matching& Of(const StoredPod& pod);

 private:
  const Snapshot& snapshot_;
  const bool in_turns_;
  absl::flat_hash_map<std::string, std::vector<LabelBits>> bits_by_namespace_;
  absl::flat_hash_map<const PodProfile*, Matching> matching_;
  absl::flat_hash_map<const DisruptionBudget*, int32_t> spent_;
};

}  // namespace plimsoll::scaling
