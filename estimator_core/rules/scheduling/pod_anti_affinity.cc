#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/scheduling/filters.h"

namespace plimsoll {
namespace {

// A nominated pod keeps others off its own node only.
void BarNominees(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  NodeSet barred = scene.index().None();
  for (const Nominee& nominee : scene.NomineesAhead(pod.priority)) {
    for (const auto& [writer, other] : {std::pair(&pod.profile, &nominee.pod->profile),
                                        std::pair(&nominee.pod->profile, &pod.profile)}) {
      for (const PodAffinityTerm& term : writer->anti_affinity) {
        if (scene.Matches(term, writer->name_space, *other) &&
            scene.ByLabel(term.topology_key).domain_of[nominee.slot] != Topology::kNone) {
          barred.Insert(nominee.slot);
        }
      }
    }
  }
  conditions.Bar({"podAntiAffinity", "", "anti-affinity with a nominated pod"}, std::move(barred));
}

// True if a bound pod has a term that keeps the pod out of some domain.
bool AddOthersTerms(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  std::map<std::string, DomainRule> by_key;
  // Calls add(rule) once for each topology in which a term of `other` is about the pod.
  const auto for_each_term = [&](const PodProfile& other,
                                 absl::FunctionRef<void(DomainRule&)> add) {
    absl::InlinedVector<absl::string_view, 2> seen;
    for (const PodAffinityTerm& term : other.anti_affinity) {
      const std::string& key = term.topology_key;
      // A key that no node has keeps the pod off none, and any tenant can write thousands of them.
      if (!scene.Matches(term, other.name_space, pod.profile) ||
          scene.index().Labelled(key).all.empty() ||
          std::ranges::count(seen, absl::string_view(key)) > 0) {
        continue;
      }
      seen.emplace_back(key);
      DomainRule& rule =
          by_key
              .try_emplace(key, DomainRule::Type::kAvoid,
                           Reason{"podAntiAffinity", key,
                                  absl::StrCat("other pods' anti-affinity over ", key)},
                           scene.ByLabel(key))
              .first->second;
      rule.counts_class.resize(scene.new_pods().size());
      add(rule);
    }
  };
  scene.snapshot().pods.with_anti_affinity.ForEach([&](const PodGroup& group) {
    for_each_term(*group.profile, [&](DomainRule& rule) { scene.Count(group, rule); });
  });
  for (const size_t i : scene.new_pods_with_anti_affinity()) {
    // Between a pod and its like, its own terms say the same.
    if (&scene.new_pods()[i] == &pod && !scene.moves_bound_pods) continue;
    for_each_term(scene.new_pods()[i].profile,
                  [&](DomainRule& rule) { rule.counts_class[i] = true; });
  }
  bool any_bound = false;
  for (auto& [key, rule] : by_key) {
    any_bound =
        any_bound || std::ranges::any_of(rule.counts, [](int64_t count) { return count > 0; });
    conditions.rules.push_back(std::move(rule));
  }
  return any_bound;
}

}  // namespace

void AddPodAntiAffinity(Scene& scene, const AdmittedPod& pod, Conditions& conditions) {
  const std::string& home = pod.profile.name_space;
  for (const PodAffinityTerm& term : pod.profile.anti_affinity) {
    DomainRule rule(DomainRule::Type::kAvoid,
                    {"podAntiAffinity", term.topology_key,
                     absl::StrCat("pod anti-affinity over ", term.topology_key)},
                    scene.ByLabel(term.topology_key));
    scene.ForEachGroupMatching(term, home,
                               [&](const PodGroup& group) { scene.Count(group, rule); });
    scene.CountNewPods([&](const PodProfile& other) { return scene.Matches(term, home, other); },
                       rule);
    conditions.rules.push_back(std::move(rule));
  }
  const bool bound_pods_object = AddOthersTerms(scene, pod, conditions);
  // kube-scheduler skips this filter, nominated pods and all, if nothing else calls for it.
  if (bound_pods_object || !pod.spec.affinity.empty() || !pod.spec.anti_affinity.empty())
    BarNominees(scene, pod, conditions);
}

}  // namespace plimsoll
