#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/table.h"

namespace plimsoll::internal {
namespace {

// A nominated pod keeps others off its own node only.
void BarNominees(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  NodeSet barred = context.index().None();
  for (const Nominee& nominee : context.NomineesAhead(pod.priority)) {
    for (const auto& [writer, other] : {std::pair(&pod.profile, &nominee.pod->profile),
                                        std::pair(&nominee.pod->profile, &pod.profile)}) {
      for (const PodAffinityTerm& term : writer->anti_affinity) {
        if (context.Matches(term, writer->name_space, *other) &&
            context.ByLabel(term.topology_key).domain_of[nominee.slot] != Topology::kNone) {
          barred.Insert(nominee.slot);
        }
      }
    }
  }
  out.Bar({"podAntiAffinity", "", "anti-affinity with a nominated pod"}, std::move(barred));
}

// True if a bound pod has a term that keeps the pod out of some domain.
bool AddOthersTerms(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  std::map<std::string, DomainRule> by_key;
  // Calls add(rule) once for each topology in which a term of `other` is about the pod.
  const auto for_each_term = [&](const PodProfile& other,
                                 absl::FunctionRef<void(DomainRule&)> add) {
    absl::InlinedVector<absl::string_view, 2> seen;
    for (const PodAffinityTerm& term : other.anti_affinity) {
      const std::string& key = term.topology_key;
      // A key that no node has keeps the pod off none, and any tenant can write thousands of them.
      if (!context.Matches(term, other.name_space, pod.profile) ||
          context.index().Labelled(key).all.empty() ||
          std::ranges::count(seen, absl::string_view(key)) > 0) {
        continue;
      }
      seen.emplace_back(key);
      DomainRule& rule =
          by_key
              .try_emplace(key, DomainRule::Type::kAvoid,
                           Reason{"podAntiAffinity", key,
                                  absl::StrCat("other pods' anti-affinity over ", key)},
                           context.ByLabel(key))
              .first->second;
      rule.counts_class.resize(context.new_pods().size());
      add(rule);
    }
  };
  for (const std::string& reach : std::set<std::string>{"", pod.profile.name_space}) {
    if (const PodGroups* groups = context.snapshot().pods.anti_affinity_by_namespace.Find(reach)) {
      groups->ForEach([&](const PodGroup& group) {
        for_each_term(*group.profile, [&](DomainRule& rule) { context.Count(group, rule); });
      });
    }
    for (const size_t i : context.NewPodsWithAntiAffinity(reach)) {
      // The rules from the pod's own terms already keep it away from other pods of its class.
      if (&context.new_pods()[i] == &pod && !context.moves_bound_pods) continue;
      for_each_term(context.new_pods()[i].profile,
                    [&](DomainRule& rule) { rule.counts_class[i] = true; });
    }
  }
  bool any_bound = false;
  for (auto& [key, rule] : by_key) {
    any_bound |= rule.counted_pods > 0;
    if (context.NewPodsWithAntiAffinity("").empty())
      rule.may_count = &context.NewPodsWithAntiAffinity(pod.profile.name_space);
    out.rules.push_back(std::move(rule));
  }
  return any_bound;
}

void AvoidMatchingPods(RuleContext& context, const AdmittedPod& pod, Constraints& out) {
  const std::string& home = pod.profile.name_space;
  for (const PodAffinityTerm& term : pod.profile.anti_affinity) {
    DomainRule rule(DomainRule::Type::kAvoid,
                    {"podAntiAffinity", term.topology_key,
                     absl::StrCat("pod anti-affinity over ", term.topology_key)},
                    context.ByLabel(term.topology_key));
    context.ForEachGroupMatching(term, home,
                                 [&](const PodGroup& group) { context.Count(group, rule); });
    const auto matches = [&](const PodProfile& other) {
      return context.Matches(term, home, other);
    };
    term.namespace_selector || !term.namespaces.empty()
        ? context.CountNewPods(matches, rule)
        : context.CountNewPodsIn(home, matches, rule);
    out.rules.push_back(std::move(rule));
  }
  const bool bound_pods_object = AddOthersTerms(context, pod, out);
  // kube-scheduler skips this filter, nominated pods and all, if nothing else calls for it.
  if (bound_pods_object || !pod.spec.affinity.empty() || !pod.spec.anti_affinity.empty())
    BarNominees(context, pod, out);
}

}  // namespace

SchedulingRule PodAntiAffinityRule() {
  return {.constrain = AvoidMatchingPods, .eviction_lifts = true};
}

}  // namespace plimsoll::internal
