#pragma once

#include "estimator_core/estimate/fit/fit.h"
#include "estimator_core/packing/ruled_class.h"
#include "estimator_core/rules/scheduling/scene.h"
#include "estimator_core/rules/table.h"
#include "estimator_core/trial/trial.h"

namespace plimsoll {

// One workload after every scheduling rule has had its say.
struct Prepared {
  RuledClass ruled;
  std::vector<std::pair<Reason, int32_t>> excluded_nodes;
  // Set if no node is left for it.
  std::optional<Reason> impossible;
  bool stricter_than_scheduler = false;
};

// Adds the attach limits that the pod needs to `room`, as resources.
inline Prepared Prepare(Scene& scene, const AdmittedPod& pod, bool claims_may_follow, Room& room) {
  class OneClass : public internal::Trial {
   public:
    OneClass(Scene& context, const AdmittedPod& only, const Room& start)
        : Trial(start, &context, std::max<size_t>(context.new_pods().size(), 1)) {
      internal::Constraints constraints = ConstraintsOn(context, only);
      for (DomainRule& rule : constraints.rules)
        rule.counts_class.resize(std::max<size_t>(rule.counts_class.size(), 1));
      SetConstraints(0, std::move(constraints));
      AddClass(ClassFor(0, PodFootprint(only.shape.requests), context.present(), {}));
      AddSupplies();
    }
    using Trial::Narrow;
  };

  scene.claims_may_follow = claims_may_follow;
  scene.lowest_priority = pod.priority;
  for (const AdmittedPod& each : scene.new_pods())
    scene.lowest_priority = std::min(scene.lowest_priority, each.priority);
  OneClass trial(scene, pod, room);
  const internal::Candidates found = trial.Narrow(
      {}, scene.new_pods().size() <= 1, [](const DomainRule& rule) { return rule.IsDynamic(); },
      internal::NeverStop);
  room = trial.RoomSeenBy({&found, 1});
  Prepared prepared{
      {found.pods}, found.excluded_nodes, found.impossible, trial.IsStricterThanScheduler(0)};
  for (const DomainRule* rule : found.rules) prepared.ruled.rules.push_back(*rule);
  return prepared;
}

}  // namespace plimsoll
