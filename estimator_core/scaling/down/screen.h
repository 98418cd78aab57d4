#pragma once

#include <optional>
#include <set>
#include <vector>

#include "estimator_core/rules/admission/replacements.h"
#include "estimator_core/rules/context.h"
#include "estimator_core/scaling/down/budgets.h"
#include "estimator_core/scaling/down/local_volumes.h"
#include "estimator_core/scaling/down/scale_down.h"
#include "estimator_core/scaling/down/utilization.h"

namespace plimsoll::internal {

// The rules that keep a node, whatever becomes of the others. A scale-down and a consolidation both
// go by them.
class NodeScreen {
 public:
  struct Result {
    // It has a reason if the node must stay.
    scaling::ScaleDownPlan::Verdict verdict;
    // The pods that need another node, the largest first.
    std::vector<const StoredPod*> evicted;
  };
  // Says why the cluster needs a node, if it does. It is asked before the node's pods are.
  using WhyNeeded =
      absl::FunctionRef<std::optional<Reason>(const scaling::ScaleDownPlan::Verdict&)>;

  // FAILED_PRECONDITION if budgets cannot be read, and otherwise the members of the groups.
  static absl::StatusOr<std::vector<std::vector<scaling::Member>>> MembersFor(
      const Snapshot& snapshot, const scaling::ScaleDownQuestion& question, ShouldStop should_stop);

  // The references must outlive it.
  NodeScreen(const Snapshot& snapshot, const scaling::ScaleDownQuestion& question,
             const std::vector<std::vector<scaling::Member>>& members);

  Result Screen(Slot slot, bool heeds_utilization, WhyNeeded why_needed);
  bool TakesPods(const StoredNode& node) const;
  bool IsEvicted(const StoredPod& pod) const;
  // The pods that kube-scheduler will give room before any evicted pod asks for it, in order of
  // name.
  std::vector<const StuckPod*> PendingPods() const;
  scaling::Budgets& budgets() { return budgets_; }
  // What needs a node once the pod is evicted. It lives as long as this.
  const StoredPod& ReplacementOf(const StoredPod& pod) { return replacements_.Of(pod); }

  // What a plan that moves these pods leaves out, sorted.
  std::vector<std::string> NotModelled(const RuleContext& context,
                                       const std::vector<const StoredPod*>& moved) const;

 private:
  std::optional<Reason> WhyNodeStays(Slot slot, const scaling::ScaleDownPlan::Verdict& verdict,
                                     const scaling::Utilization* utilization) const;
  std::optional<Reason> WhyPodsStay(Slot slot, Result& result);

  const Snapshot& snapshot_;
  const scaling::ScaleDownQuestion& question_;
  scaling::Budgets budgets_;
  scaling::DrainChecker drain_{snapshot_, question_.drain, budgets_};
  const LocalVolumes volumes_{snapshot_};
  Replacements replacements_{snapshot_};
  std::vector<const scaling::NodeGroup*> group_of_;
  std::vector<bool> is_starting_;
  std::set<std::string> awaiting_pods_;
  // The RequestKey of one request that holds room there.
  absl::flat_hash_map<Slot, std::string> held_for_;
  // For the devices in use before any pod moves.
  RuleContext as_it_is_;
};

}  // namespace plimsoll::internal
