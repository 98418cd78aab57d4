// A ReadWriteOncePod claim serves one pod, and a ReadWriteOnce claim the pods of one node.
// kube-scheduler checks only the first, but a pod on a second node would never start.

#include <algorithm>

#include "estimator_core/rules/scheduling/claims.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

void LimitUsersOf(RuleContext& context, const AdmittedPod& pod, const Claim& claim,
                  Constraints& out) {
  const bool one_pod = claim.sharing == Sharing::kOnePod;
  DomainRule& rule = out.rules.emplace_back(
      one_pod ? DomainRule::Type::kAvoid : DomainRule::Type::kJoin,
      AboutClaim(claim, one_pod ? ", which is ReadWriteOncePod"
                                : ", which is ReadWriteOnce and so on one node"),
      one_pod ? context.AsOne() : context.ByNode());
  const auto uses_it = [&](const PodProfile& other) {
    return other.name_space == pod.profile.name_space &&
           std::ranges::count(other.claims, claim.name) > 0;
  };
  if (const PodGroups* groups = context.snapshot().pods.by_namespace.Find(pod.profile.name_space)) {
    groups->ForEach([&](const PodGroup& group) {
      if (uses_it(*group.profile)) context.Count(group, rule);
    });
  }
  context.CountNewPods(uses_it, rule);
  if (!one_pod) {
    rule.may_start = out.stricter_than_scheduler = true;
    rule.open = rule.counted_pods == 0;
    return;
  }
  NodeSet awaited = context.index().None();
  for (const auto& [nominee, slot] : context.NomineesAhead(pod.priority)) {
    if (uses_it(nominee->profile)) awaited.Insert(slot);
  }
  out.Bar(AboutClaim(claim, ", which a nominated pod is to use"), std::move(awaited));
}

void LimitUsersOfClaims(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  for (const std::string& name : pod.spec.shared_claims) {
    const Claim* claim = FindClaim(context, pod, name);
    const auto coming = std::ranges::find(pod.spec.new_claims, name, &Claim::name);
    if (claim == nullptr && coming != pod.spec.new_claims.end()) claim = &*coming;
    if (claim != nullptr && claim->sharing != Sharing::kManyNodes && !context.HasStopped())
      LimitUsersOf(context, pod, *claim, out);
  }
}

}  // namespace

SchedulingRule ClaimSharingRule() {
  return {.constrain = LimitUsersOfClaims, .eviction_lifts = true};
}

}  // namespace plimsoll::internal
