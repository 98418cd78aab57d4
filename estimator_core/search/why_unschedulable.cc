#include "estimator_core/search/why_unschedulable.h"

#include <algorithm>

#include "estimator_core/rules/table.h"

namespace plimsoll::internal {

Reason WithOwnClaim(Trial& trial, size_t group, Reason reason) {
  const std::vector<std::string>& claims = trial.group(group).unshared_claims;
  const AdmittedPod& pod = trial.PodOf(trial.ClassOf(group));
  if (reason.rule != "volume" || std::ranges::count(claims, reason.subject) > 0 ||
      std::ranges::count(pod.profile.claims, reason.subject) > 0) {
    return reason;
  }
  Constraints own;
  for (const std::string& claim : claims) ConstrainByClaim(trial.context(), pod, claim, own);
  const auto widest = std::ranges::max_element(own.barriers, {},
                                               [](const auto& each) { return each.nodes.Count(); });
  return own.impossible.value_or(widest != own.barriers.end() ? widest->reason : reason);
}

Reason WhyUnschedulable(Trial& trial, ClassId id) {
  const std::vector<DomainRule>& rules = trial.RulesOf(id);
  NodeSet nodes = trial.OpenNodesFor(id);
  if (!rules.empty() && trial.room().Count({trial[id].footprint, nodes}) > 0) {
    std::vector<int> blocked(rules.size());
    nodes.ForEach([&](Slot slot) {
      const DomainRule* rule = trial.HasRoom(trial[id], slot) ? RuleAgainst(rules, slot) : nullptr;
      if (rule != nullptr) ++blocked[rule - rules.data()];
    });
    const auto most = std::ranges::max_element(blocked);
    if (*most > 0) return rules[most - blocked.begin()].reason;
  }
  // The commonest shortage shows on a few hundred nodes as well as on thousands.
  constexpr size_t kBlocksLookedAt = 8;
  const bool has_open_nodes = nodes.Count() > 0;
  if (!has_open_nodes) {
    nodes = trial.context().snapshot().nodes->All();
    nodes.Grow(trial.context().index().slots);
    nodes.KeepOnly(trial.context().present());
    nodes.ForEach([&](Slot slot) {
      if (trial.IsClosed(slot)) nodes.Erase(slot);
    });
  }
  nodes.Thin(kBlocksLookedAt);
  const Obstacles obstacles =
      has_open_nodes ? FindObstacles({trial[id].footprint, nodes}, {}, trial.room()) : Obstacles();
  if (!obstacles.resources.empty()) return trial.room().ShortageOf(obstacles.resources.front());
  std::vector<Slot> sample;
  nodes.ForEach([&](Slot slot) { sample.push_back(slot); });
  return trial.WhyNoRoom(id, sample);
}

}  // namespace plimsoll::internal
