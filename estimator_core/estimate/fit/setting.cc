#include "estimator_core/estimate/fit/setting.h"

#include <algorithm>
#include <map>
#include <utility>

#include "estimator_core/estimate/capacity.h"
#include "estimator_core/rules/scheduling/node_affinity.h"

namespace plimsoll {

Scene SceneFor(const Snapshot& snapshot, const FitQuestion& question, ShouldStop should_stop) {
  NodeSet present = snapshot.nodes->All();
  present.Remove(
      NodesMatchingAffinity(*snapshot.nodes, {.affinity = question.without_nodes}, should_stop));
  std::vector<AdmittedPod> pods;
  pods.reserve(question.workloads.size());
  for (const FitWorkload& each : question.workloads)
    pods.push_back(Admit(snapshot, each.name_space, each.pod));
  return {snapshot, std::move(present), std::move(pods)};
}

std::vector<QuotaRoom> QuotasFor(const Scene& scene, const FitQuestion& question) {
  std::map<std::string, std::vector<Component>> by_namespace;
  for (size_t i = 0; i < question.workloads.size(); ++i) {
    by_namespace[question.workloads[i].name_space].push_back(
        {scene.new_pods()[i].shape, question.workloads[i].replicas});
  }
  std::vector<QuotaRoom> quotas;
  for (const auto& [name_space, components] : by_namespace) {
    std::ranges::move(QuotaRooms(scene.snapshot(), {name_space, components}, question.assumed),
                      std::back_inserter(quotas));
  }
  return quotas;
}

Room RoomFor(const Scene& scene, const FitQuestion& question, ShouldStop should_stop) {
  Room room(scene.snapshot());
  const int32_t lowest =
      std::ranges::min_element(scene.new_pods(), {}, &AdmittedPod::priority)->priority;
  for (const auto& [pod, slot] : scene.NomineesAhead(lowest)) room.Reserve(pod->footprint, slot);
  PlaceAssumed(scene.snapshot(), question.assumed, room, should_stop);
  return room;
}

}  // namespace plimsoll
