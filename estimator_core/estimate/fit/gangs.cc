#include "estimator_core/estimate/fit/gangs.h"

#include "estimator_core/search/gangs.h"

namespace plimsoll::internal {

Filling FillWithGangs(Trial& trial, absl::Span<const Candidates> classes,
                      const FitQuestion& question, int32_t limit, ShouldStop should_stop) {
  if (limit == 0) return {.exact = true};
  std::vector<Wanted> wanted;
  for (const Candidates& each : classes) wanted.push_back({each.id, each.pods.replicas});
  GangTree set = GangsOf(trial, wanted);
  set.topology_keys = question.within;
  std::vector<Slot> nodes;
  trial.context().present().ForEach([&](Slot slot) { nodes.push_back(slot); });

  std::vector<Placement> log;
  GangPlacer placer(trial, log, should_stop);
  Filling filling{.sets = static_cast<int32_t>(
                      placer.Place(set, std::min(limit, question.most_to_place), nodes)),
                  .per_node = std::vector<int32_t>(trial.room().slots())};
  for (const Placement& placed : log)
    filling.per_node[placed.slot] += static_cast<int32_t>(placed.count);
  // Equal pods fill each domain to the same count in any order. An exclusive group's domain is
  // where kube-scheduler puts its first pod, with no look at the rest.
  filling.exact = classes.size() == 1 && classes[0].rules.empty() &&
                  !trial[classes[0].id].shares_devices && !set.HasExclusive();
  if (filling.sets == limit) return filling;
  if (filling.sets == question.most_to_place) {
    filling.exact = false;
    filling.stopped_by = Reason{"countLimit", "", "where counting stopped; more may fit"};
    return filling;
  }
  GangPlacer::Miss miss = placer.WhyNot(set, nodes);
  filling.stopped_by = std::move(miss.reason);
  filling.closest_domain = std::move(miss.closest);
  return filling;
}

}  // namespace plimsoll::internal
