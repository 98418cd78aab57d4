#include "estimator_core/search/why_unschedulable.h"

#include <algorithm>

#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

// A class stands for pods with different claims, and its reasons name those of its first pod.
void NameOwnClaim(Trial& trial, size_t group, Reason& reason) {
  const std::vector<std::string>& claims = trial.group(group).unshared_claims;
  const AdmittedPod& pod = trial.PodOf(trial.ClassOf(group));
  if (reason.rule != "volume" || std::ranges::count(claims, reason.subject) > 0 ||
      std::ranges::count(pod.profile.claims, reason.subject) > 0) {
    return;
  }
  Constraints own;
  for (const std::string& claim : claims) ConstrainByClaim(trial.context(), pod, claim, own);
  const auto widest = std::ranges::max_element(own.barriers, {},
                                               [](const auto& each) { return each.nodes.Count(); });
  if (own.impossible) {
    reason = *own.impossible;
  } else if (widest != own.barriers.end()) {
    reason = widest->reason;
  }
}

Reason OnAnyNode(Trial& trial, ClassId id) {
  const std::vector<DomainRule>& rules = trial.RulesOf(id);
  std::vector<int> blocked(rules.size());
  std::vector<Slot> nodes;
  trial.context().present().ForEach([&](Slot slot) {
    if (trial.IsClosed(slot) || slot >= trial.added().first_template()) return;
    nodes.push_back(slot);
    const DomainRule* rule = trial.HasRoom(trial[id], slot) ? RuleAgainst(rules, slot) : nullptr;
    if (rule != nullptr) ++blocked[rule - rules.data()];
  });
  const auto most = std::ranges::max_element(blocked);
  return most != blocked.end() && *most > 0 ? rules[most - blocked.begin()].reason
                                            : trial.WhyNoRoom(id, nodes);
}

}  // namespace

Reason WhyUnschedulable(Trial& trial, size_t group, std::optional<Slot> only_node) {
  const ClassId id = trial.ClassOf(group);
  Reason reason =
      only_node ? trial.WhyNot(id, *only_node).value_or(Reason()) : OnAnyNode(trial, id);
  NameOwnClaim(trial, group, reason);
  return reason;
}

}  // namespace plimsoll::internal
