#include "estimator_core/estimate/fit/daemons.h"

#include <algorithm>

#include "estimator_core/rules/scheduling/eligible_nodes.h"

namespace plimsoll::internal {

Daemons::Daemons(const Snapshot& snapshot, FitQuestion& question)
    : snapshot_(snapshot), question_(question), charged_(question.assumed) {
  std::vector<FitWorkload> all = std::exchange(question.workloads, {});
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].daemon_set) {
      sets_.push_back({i, std::move(all[i])});
    } else {
      question.workloads.push_back(std::move(all[i]));
    }
  }
}

SortedPods Daemons::Pods() {
  PodList list;
  for (const FitWorkload& each : question_.workloads)
    list.Add(Admit(snapshot_, each.name_space, each.pod));
  for (const Set& set : sets_)
    list.Add(Admit(snapshot_, set.workload.name_space, set.workload.pod));
  snapshot_.nodes->present.ForEach([&](Slot slot) {
    for (const StoredPod& pod : snapshot_.PodsOn(slot)) {
      const std::optional<Owner>& owner = pod.spec->controller;
      if (pod.spec->role != StoredSpec::Role::kDaemon || !owner || owner->group != "apps") continue;
      for (Set& set : sets_) {
        if (owner->name == set.workload.daemon_set &&
            pod.identity->name_space == set.workload.name_space)
          set.running[slot] = list.Add(pod);
      }
    }
  });
  return std::move(list).Sort(snapshot_, /*are_bound=*/true);
}

std::vector<DaemonReport> Daemons::Place(Trial& trial) {
  std::map<Slot, std::vector<size_t>> running;
  for (const Set& set : sets_) {
    for (const auto& [slot, group] : set.running) {
      if (trial.context().present().Contains(slot)) running[slot].push_back(group);
    }
  }
  for (const auto& [slot, groups] : running) {
    const PodId first = trial.TrackPods(slot, groups);
    for (size_t i = 0; i < groups.size(); ++i) trial.Evict(first + i);
  }
  std::vector<DaemonReport> reports;
  reports.reserve(sets_.size());
  for (const Set& set : sets_)
    reports.push_back(Place(trial, question_.workloads.size() + reports.size(), set));
  return reports;
}

DaemonReport Daemons::Place(Trial& trial, ClassId id, const Set& set) {
  const AdmittedPod& pod = trial.PodOf(id);
  const std::string& name_space = set.workload.name_space;
  NodeSet nodes = EligibleNodes(*snapshot_.nodes, pod.spec.constraints);
  nodes.KeepOnly(trial.context().present());
  if (!pod.spec.node_name.empty()) nodes.KeepOnly(trial.context().NodeNamed(pod.spec.node_name));

  std::optional<QuotaRoom> quota;
  for (QuotaRoom& each : QuotaRooms(snapshot_, {name_space, {{pod.shape}}}, charged_)) {
    if (!quota || each.sets < quota->sets) quota = std::move(each);
  }
  DaemonReport report{set.position, static_cast<int32_t>(nodes.Count())};
  int64_t added = 0;
  nodes.ForEach([&](Slot slot) {
    const bool is_added = !set.running.contains(slot);
    const std::optional<Reason> obstacle =
        is_added && quota && added >= quota->sets ? ReasonFor(*quota) : trial.WhyNot(id, slot);
    if (obstacle) {
      report.without_room.emplace_back(trial.NodeAt(slot).name, *obstacle);
      return;
    }
    trial.Place(id, slot, 1);
    added += is_added ? 1 : 0;
  });
  std::ranges::sort(report.without_room, {}, &std::pair<std::string, Reason>::first);
  charged_.push_back({name_space, {{pod.shape, added}}});
  if (quota && !set.running.empty()) {
    trial.context().not_modelled().emplace_back(
        "what quotas are charged for a change to a DaemonSet's running pods");
  }
  return report;
}

}  // namespace plimsoll::internal
