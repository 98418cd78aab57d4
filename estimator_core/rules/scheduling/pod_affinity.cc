#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

// Only a pod that matches all the terms counts for any of them. While there is none, a pod that
// matches them itself may start anywhere.
void JoinMatchingPods(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  const std::vector<PodAffinityTerm>& terms = pod.spec.affinity;
  if (terms.empty()) return;
  const std::string& home = pod.profile.name_space;
  const auto matches_all = [&](const PodProfile& other) {
    return std::ranges::all_of(
        terms, [&](const auto& term) { return context.Matches(term, home, other); });
  };

  std::vector<DomainRule> rules;
  for (const PodAffinityTerm& term : terms) {
    rules.emplace_back(DomainRule::Type::kJoin,
                       Reason{"podAffinity", term.topology_key,
                              absl::StrCat("pod affinity over ", term.topology_key)},
                       context.ByLabel(term.topology_key));
    context.CountNewPods(matches_all, rules.back());
  }
  if (terms.size() > 1) {
    // A matching pod on a node with any of the terms' keys ends the free start for all of them.
    NodeSet labelled = context.index().None();
    for (const PodAffinityTerm& term : terms)
      labelled.Add(context.index().Labelled(term.topology_key).all);
    labelled.KeepOnly(context.present());
    for (DomainRule& rule : rules) rule.counted_nodes = labelled;
  }
  context.ForEachGroupMatching(terms.front(), home, [&](const PodGroup& group) {
    if (!matches_all(*group.profile)) return;
    for (DomainRule& rule : rules) context.Count(group, rule);
  });

  const bool may_start = matches_all(pod.profile);
  for (DomainRule& rule : rules) {
    rule.may_start = may_start;
    rule.open = may_start && rule.counted_pods == 0;
    out.rules.push_back(std::move(rule));
  }
}

}  // namespace

// Evicting pods cannot bring a matching pod into a domain.
SchedulingRule PodAffinityRule() { return {.constrain = JoinMatchingPods}; }

}  // namespace plimsoll::internal
