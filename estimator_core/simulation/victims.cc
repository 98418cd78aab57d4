#include "estimator_core/simulation/victims.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "estimator_core/rules/missing.h"

namespace plimsoll::internal {

Victims VictimsIn(Simulation& finished) {
  Victims victims;
  Population& population = finished.population();
  absl::flat_hash_map<size_t, size_t> positions;
  for (const Replica& replica : finished.replicas()) {
    if (!replica.was_preempted || replica.original->identity->terminating) continue;
    const auto [position, is_new] =
        positions.try_emplace(replica.workload, victims.workloads.size());
    if (is_new) victims.workloads.push_back({population.owners()[replica.workload].name});
    Victims::OfWorkload& workload = victims.workloads[position->second];
    ++victims.pods;
    ++workload.pods;
    // A release may have replaced it by a pod of its own.
    if (replica.is_ready || (replica.state == Replica::State::kGone && replica.fate == nullptr)) {
      ++victims.replaced;
      ++workload.replaced;
    } else if (workload.reason.rule.empty() || workload.reason.rule == "orderedReady") {
      workload.reason = finished.WhyNotReady(replica);
    }
  }
  std::ranges::sort(victims.workloads, {}, [](const Victims::OfWorkload& each) {
    return std::tuple_cat(std::tuple(each.replaced - each.pods, -each.pods),
                          std::tie(each.name.name_space, each.name.name, each.name.kind));
  });
  for (const auto& [number, pods] : finished.BrokenBudgets()) {
    const DisruptionBudget& budget = population.budgets()[number];
    victims.broken_budgets.push_back(
        {budget.name_space, budget.name, budget.disruptions_allowed, pods});
  }
  std::ranges::sort(victims.broken_budgets, {},
                    [](const auto& each) { return std::tie(each.name_space, each.name); });
  return victims;
}

bool IsFullyModelled(Simulation& finished, std::set<std::string>& not_modelled) {
  Trial& trial = finished.trial();
  const Snapshot& snapshot = finished.population().snapshot();
  std::vector<std::string> names = trial.context().not_modelled();
  NoteSetAsideOn(snapshot, trial.context().present(), names);
  bool is_stricter = false;
  absl::flat_hash_set<std::pair<ClassId, size_t>> seen;
  // The first replicas are the pods that were pending before.
  for (const Replica& replica :
       absl::MakeConstSpan(finished.replicas()).subspan(finished.population().pending().size())) {
    const bool was_left_alone = replica.state == Replica::State::kBound &&
                                replica.pod < finished.population().bound().size();
    if (was_left_alone || replica.state == Replica::State::kGone ||
        !trial.group(replica.group).is_placed)
      continue;
    const ClassId id = trial.ClassOf(replica.group);
    if (!seen.insert({id, replica.workload}).second) continue;
    const AdmittedPod& pod = trial.PodOf(id);
    is_stricter |= trial.IsStricterThanScheduler(id);
    names.insert(names.end(), pod.spec.not_modelled.begin(), pod.spec.not_modelled.end());
    if (!finished.population().ChargesOf(replica.group).empty() &&
        finished.population().owners().LacksPodsIn(pod.profile.name_space))
      names.push_back(absl::StrCat("the pods that controllers in namespace ",
                                   Quoted(pod.profile.name_space),
                                   " lack, which would compete for its quota"));
    if (replica.original == nullptr) continue;
    const StoredSpec& spec = *replica.original->spec;
    names.push_back(finished.population().owners()[replica.workload].not_modelled);
    names.push_back(UnplannableIn(snapshot, spec));
    if (!spec.ephemeral_volumes.empty())
      names.emplace_back("where the ephemeral volumes of replacements can be made");
    NoteIfHidden(snapshot, Kind::kResourceQuota, names);
    NoteSetAside(snapshot, Kind::kResourceQuota, pod.profile.name_space, "", names);
  }
  if (!seen.empty() && snapshot.nominated_pods.size() > 0)
    names.emplace_back(
        "the preemptions that are under way (nominated pods and their victims both hold room)");
  std::erase(names, "");
  not_modelled.insert(names.begin(), names.end());
  return names.empty() && !is_stricter;
}

}  // namespace plimsoll::internal
