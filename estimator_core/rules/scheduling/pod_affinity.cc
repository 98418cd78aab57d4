#include <algorithm>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/scheduling/filters.h"

namespace plimsoll {

// Only a pod that matches all the terms counts for any of them. While there is none, a pod that
// matches them itself may start anywhere.
void AddPodAffinity(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  const std::vector<PodAffinityTerm>& terms = pod.spec.affinity;
  if (terms.empty()) return;
  const std::string& home = pod.profile.name_space;
  const auto matches_all = [&](const PodProfile& other) {
    return std::ranges::all_of(terms,
                               [&](const auto& term) { return scene.Matches(term, home, other); });
  };

  std::vector<DomainRule> rules;
  for (const PodAffinityTerm& term : terms) {
    rules.emplace_back(DomainRule::Type::kJoin,
                       Reason{"podAffinity", term.topology_key,
                              absl::StrCat("pod affinity over ", term.topology_key)},
                       scene.ByLabel(term.topology_key));
    scene.CountNewPods(matches_all, rules.back());
  }
  scene.ForEachGroupMatching(terms.front(), home, [&](const PodGroup& group) {
    if (!matches_all(*group.profile)) return;
    for (DomainRule& rule : rules) scene.Count(group, rule);
  });

  const bool open =
      matches_all(pod.profile) && std::ranges::all_of(rules, [](const DomainRule& rule) {
        return std::ranges::all_of(rule.counts, [](int64_t count) { return count == 0; });
      });
  for (DomainRule& rule : rules) {
    rule.open = open;
    conditions.rules.push_back(std::move(rule));
  }
}

}  // namespace plimsoll
