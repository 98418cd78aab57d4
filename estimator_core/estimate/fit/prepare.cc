#include "estimator_core/estimate/fit/prepare.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "estimator_core/rules/scheduling/filters.h"
#include "estimator_core/rules/scheduling/shortage.h"
#include "estimator_core/rules/set_aside.h"

namespace plimsoll {
namespace {

// The nodes that the rule will never allow, whatever new pods are placed.
NodeSet NeverAllowed(const Scene& scene, const DomainRule& rule) {
  const size_t classes_counted = std::ranges::count(rule.counts_class, true);
  const bool may_relent = classes_counted > 0 &&
                          (rule.type == DomainRule::Type::kSpread ||
                           (rule.type == DomainRule::Type::kJoin && scene.new_pods().size() > 1));
  NodeSet nodes = scene.index().None();
  scene.present().ForEach([&](Slot slot) {
    if (may_relent ? rule.topology->domain_of[slot] == Topology::kNone : !rule.Allows(slot))
      nodes.Insert(slot);
  });
  return nodes;
}

}  // namespace

Prepared Prepare(Scene& scene, const AdmittedPod& pod, bool claims_may_follow, Room& room) {
  Conditions conditions;
  AddLocalFilters(scene, pod, claims_may_follow, conditions);
  std::map<std::string, Column> attachable = AddAttachLimits(scene, pod, conditions);
  AddTopologyFilters(scene, pod, conditions);

  Prepared prepared{.ruled = {.pods = {PodFootprint(pod.shape.requests), scene.present()}},
                    .impossible = conditions.impossible,
                    .stricter_than_scheduler = conditions.stricter_than_scheduler};
  PodClass& pods = prepared.ruled.pods;
  for (auto& [driver, column] : attachable) {
    const std::string resource = absl::StrCat(kVolumesOf, driver);
    // Another workload of the set may have taken room for its shared volumes.
    const absl::Span<const int64_t> earlier = room.Free(resource);
    for (size_t slot = 0; slot < earlier.size(); ++slot)
      column[slot] = std::min(column[slot], earlier[slot]);
    room.AddResource(resource, std::move(column));
    pods.footprint.emplace_back(resource, conditions.attachments[driver]);
  }
  std::ranges::sort(pods.footprint);

  prepared.reachable = scene.present();
  for (const Conditions::Barrier& barrier : conditions.barriers)
    prepared.reachable.Remove(barrier.nodes);
  for (DomainRule& rule : conditions.rules) {
    if (scene.HasStopped()) break;
    conditions.Bar(rule.reason, NeverAllowed(scene, rule));
    if (rule.IsDynamic()) prepared.ruled.rules.push_back(std::move(rule));
  }
  size_t left = pods.eligible.Count();
  if (left == 0) prepared.impossible = Reason{"noNodes", "", "there are no nodes"};
  for (const auto& [reason, nodes] : conditions.barriers) {
    pods.eligible.Remove(nodes);
    const size_t excluded = left - pods.eligible.Count();
    if (excluded == 0) continue;
    prepared.excluded_nodes.emplace_back(reason, excluded);
    left -= excluded;
    if (left == 0 && !prepared.impossible) prepared.impossible = reason;
  }
  internal::NoteSetAsideOn(scene.snapshot(), pods.eligible, scene.not_modelled());
  return prepared;
}

}  // namespace plimsoll
